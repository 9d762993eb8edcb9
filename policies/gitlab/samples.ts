import { edit } from "vapsmith";

/** Values by their dotted paths under `spec.chart.values`. */
export type Settings = Readonly<Record<string, unknown>>;

export const connection = { secret: "object-store", key: "connection" };

/** What chart 10 no longer bundles. */
const EXTERNAL_SERVICES: Settings = {
  "global.psql": { host: "db.example.com", password: { secret: "db" } },
  "global.redis.host": "redis.example.com",
  "global.appConfig.object_store": { enabled: true, connection },
  "registry.storage.secret": "registry-store",
};

/** An instance that is valid but for `settings`. */
export function instance(settings: Settings = {}, version = "8.3.0"): object {
  const base = {
    apiVersion: "apps.gitlab.com/v1beta1",
    kind: "GitLab",
    metadata: { name: "gitlab" },
    spec: { chart: { version, values: { global: { hosts: { domain: "example.com" } } } } },
  };
  const layers = parseInt(version) >= 10 ? [EXTERNAL_SERVICES, settings] : [settings];
  return layers.reduce<object>((object, layer) => edit(object, underValues(layer)), base);
}

const underValues = (settings: Settings): Settings =>
  Object.fromEntries(Object.entries(settings).map(([path, value]) => [`spec.chart.values.${path}`, value]));
