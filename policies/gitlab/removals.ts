import { check, dictOf, flags, forbid, has, isSet, listOf, msg, not, passes, when } from "vapsmith";
import type { Checks, Fixture, List, Rule, Str, Unknown } from "vapsmith";
import { chartRule } from "./chart-rule.ts";
import { isOn } from "./helm-values.ts";
import { instance, type Settings } from "./samples.ts";
import { sidekiqPods } from "./sidekiq.ts";

const SOURCE = "templates/_removals.tpl";

/** The chart refuses these keys whatever they hold. An empty remedy means that nothing takes the key's place. */
type Moves = Readonly<Record<string, string>>;

const refuseKeys = (parent: Unknown, moves: Moves): Checks =>
  dictOf(moves).each((remedy, key) => forbid(has(parent.get(key)), msg`is no longer a setting; ${remedy}`));

const movedTo = (place: string): string => `is no longer a setting; use ${place}`;

const within = (parent: Unknown, ...names: string[]): List<Unknown> =>
  listOf(...names).map((name: Str) => parent.get(name));

const RAILS_CHARTS = ["webservice", "sidekiq", "toolbox"];
const SCALED_CHARTS = ["gitlab-pages", "gitlab-shell", "kas", "sidekiq", "webservice"];
const CHARTS_WITH_INIT = [
  ...RAILS_CHARTS,
  "geo-logcursor",
  "gitaly",
  "gitlab-exporter",
  "gitlab-shell",
  "mailroom",
  "migrations",
];
const SIDEKIQ_MOVES = { cluster: "remove it", updateStrategy: "use deployment.strategy" };
const QUEUE_REMEDY = "is no longer a setting; use global.appConfig.sidekiq.routingRules";

/** A fixture for each setting, which is flagged at its own path. */
function eachFlagged(settings: Settings, version?: string): [Fixture, ...Fixture[]] {
  return Object.entries(settings).map(([path, value]) =>
    flags(path, instance({ [path]: value }, version), `values.${path}: `),
  ) as [Fixture, ...Fixture[]];
}

export const removalRules: readonly Rule[] = [
  chartRule({
    id: "gl-removed-local-settings",
    description: "No setting is used that has moved or gone, most of them from a subchart to `global`.",
    source: SOURCE,
    check: (chart) => {
      const { values, global, app, gitlab, registry } = chart;
      return [
        when(
          chart.before("10.0"),
          listOf(values, registry)
            .concat(within(gitlab, ...RAILS_CHARTS))
            .each((parent) => forbid(has(parent.get("minio", "enabled")), movedTo("global.minio.enabled"))),
        ),
        listOf("enabled", "serviceName").each((key) =>
          forbid(has(gitlab.get("gitaly", key)), msg`is no longer a setting; use global.gitaly.${key}`),
        ),
        listOf("omniauth", "ldap").each((key) =>
          forbid(has(gitlab.get("webservice", key)), msg`is no longer a setting; use global.appConfig.${key}`),
        ),
        refuseKeys(gitlab.get("sidekiq"), { ...SIDEKIQ_MOVES, cron_jobs: "use global.appConfig.cron_jobs" }),
        sidekiqPods(chart).each((pod) => refuseKeys(pod, SIDEKIQ_MOVES)),
        refuseKeys(registry, { minReplicas: "use hpa.minReplicas", maxReplicas: "use hpa.maxReplicas" }),
        forbid(isSet(registry.get("httpSecret")), movedTo("a Secret, named in global.registry.httpSecret")),
        forbid(isSet(registry.get("updateStrategy")), movedTo("deployment.strategy")),
        forbid(has(global.get("psql", "pool")), "is no longer a setting; remove it"),
        forbid(has(values.get("certmanager", "createCustomResource")), "is no longer a setting; remove it"),
        within(values, "certmanager-issuer", "shared-secrets").each((parent) =>
          forbid(has(parent.get("image")), movedTo("global.kubectl.image")),
        ),
        within(app.get("extra"), "piwikUrl", "piwikSiteId").each((setting) =>
          forbid(isSet(setting), movedTo("matomoUrl and matomoSiteId")),
        ),
      ];
    },
    fixtures: [
      ...eachFlagged({
        "minio.enabled": false,
        "registry.minio.enabled": true,
        "gitlab.toolbox.minio.enabled": true,
        "gitlab.gitaly.enabled": true,
        "gitlab.gitaly.serviceName": "gitaly",
        "gitlab.webservice.omniauth": { enabled: true },
        "gitlab.webservice.ldap": {},
        "gitlab.sidekiq.cron_jobs": {},
        "gitlab.sidekiq.cluster": true,
        "gitlab.sidekiq.updateStrategy": { type: "Recreate" },
        "gitlab.sidekiq.pods[0].cluster": false,
        "registry.minReplicas": 1,
        "registry.httpSecret": "plain",
        "registry.updateStrategy": { type: "Recreate" },
        "global.psql.pool": 10,
        "certmanager.createCustomResource": true,
        "shared-secrets.image": { tag: "1" },
        "global.appConfig.extra.piwikUrl": "https://piwik.example.com",
      }),
      passes("the new places", instance({ "registry.hpa.minReplicas": 1, "gitlab.sidekiq.pods": [{ name: "all" }] })),
      passes("empty where the chart allows it", instance({ registry: { httpSecret: "", updateStrategy: {} } })),
      passes("MinIO in chart 10, which has none", instance({ "minio.enabled": false }, "10.0.0")),
    ],
  }),
  chartRule({
    id: "gl-removed-forms",
    description: "LDAP passwords, init images, registry storage and the web server have their present form.",
    source: SOURCE,
    check: ({ values, app, gitlab, registry }) => [
      app
        .get("ldap", "servers")
        .asDict()
        .each((server) =>
          forbid(server.get("password").isString(), "cannot be text; name a Secret with secret and key"),
        ),
      [within(gitlab, ...CHARTS_WITH_INIT), within(values, "minio", "registry")].map((charts) =>
        charts.each((own) => forbid(own.get("init", "image").isString(), "cannot be text; give repository and tag")),
      ),
      registry
        .get("storage")
        .asDict()
        .each((value, key) =>
          when(
            has(value),
            check(key.in(["secret", "key", "extraKey", "redirect"]), "belongs in the Secret that storage.secret names"),
          ),
        ),
      forbid(gitlab.get("webservice", "webServer").eq("unicorn"), 'Unicorn is gone; use "puma"'),
    ],
    fixtures: [
      ...eachFlagged({
        "global.appConfig.ldap.servers.main.password": "plain",
        "gitlab.migrations.init.image": "busybox",
        "registry.init.image": "busybox",
        "registry.storage.s3": { bucket: "registry" },
        "gitlab.webservice.webServer": "unicorn",
      }),
      passes(
        "the present forms",
        instance({
          "global.appConfig.ldap.servers.main.password": { secret: "ldap", key: "password" },
          "gitlab.migrations.init.image": { repository: "busybox" },
          "registry.storage": { secret: "registry-store", key: "config", s3: null, redirect: { disable: true } },
          "gitlab.webservice.webServer": "puma",
        }),
      ),
    ],
  }),
  chartRule({
    id: "gl-removed-redis-enabled",
    description: "The bundled Redis is switched by `redis.install`.",
    source: SOURCE,
    before: "8.4",
    check: ({ values }) =>
      within(values, "redis", "redis-ha").each((redis) => forbid(has(redis.get("enabled")), movedTo("redis.install"))),
    fixtures: [
      ...eachFlagged({ "redis.enabled": false, "redis-ha.enabled": true }),
      passes("the new switch", instance({ "redis.install": true })),
    ],
  }),
  chartRule({
    id: "gl-removed-pull-policy",
    description: "`global.imagePullPolicy` is not set.",
    source: SOURCE,
    since: "5.2",
    // Its successor is no remedy: the operator overrides global.image.pullPolicy.
    check: ({ global }) => forbid(isSet(global.get("imagePullPolicy")), "is no longer a setting; remove it"),
    fixtures: [
      ...eachFlagged({ "global.imagePullPolicy": "Always" }),
      passes("empty", instance({ "global.imagePullPolicy": "" })),
    ],
  }),
  chartRule({
    id: "gl-removed-task-runner",
    description: "The task runner is configured under its new name, `toolbox`.",
    source: SOURCE,
    since: "5.5",
    check: ({ gitlab }) => forbid(isSet(gitlab.get("task-runner")), movedTo("gitlab.toolbox")),
    fixtures: [
      ...eachFlagged({ "gitlab.task-runner": { replicas: 1 } }),
      passes("empty", instance({ "gitlab.task-runner": {} })),
    ],
  }),
  chartRule({
    id: "gl-removed-hpa-keys",
    description: "Autoscalers use `cpu.targetAverageValue` and `behavior`, not their older keys.",
    source: SOURCE,
    since: "6.2",
    check: ({ gitlab, registry }) => [
      within(gitlab, ...SCALED_CHARTS).each((own) =>
        forbid(has(own.get("hpa", "targetAverageValue")), movedTo("hpa.cpu.targetAverageValue")),
      ),
      within(gitlab, ...SCALED_CHARTS, "mailroom").each((own) =>
        forbid(has(own.get("hpa", "behaviour")), movedTo("hpa.behavior")),
      ),
      forbid(has(registry.get("hpa", "behaviour")), movedTo("hpa.behavior")),
    ],
    fixtures: [
      ...eachFlagged({
        "gitlab.webservice.hpa.targetAverageValue": "400m",
        "gitlab.mailroom.hpa.behaviour": {},
        "registry.hpa.behaviour": {},
      }),
      passes("the new keys", instance({ "gitlab.kas.hpa": { cpu: { targetAverageValue: "100m" }, behavior: {} } })),
    ],
  }),
  chartRule({
    id: "gl-removed-grafana",
    description: "The bundled Grafana, which is gone, is not turned on.",
    source: SOURCE,
    since: "7.0",
    check: ({ global }) =>
      forbid(isOn(global.get("grafana", "enabled")), "is true, but the chart no longer bundles this service"),
    fixtures: [
      ...eachFlagged({ "global.grafana.enabled": true }),
      passes("turned off", instance({ "global.grafana.enabled": false })),
    ],
  }),
  chartRule({
    id: "gl-removed-in-8",
    description: "BusyBox, the TLS settings of KAS's private API and Sidekiq's queue selectors are not set.",
    source: SOURCE,
    since: "8.0",
    check: (chart) => {
      const sidekiq = chart.gitlab.get("sidekiq");
      const selector = sidekiq.get("queueSelector");
      return [
        forbid(has(chart.global.get("busybox")), movedTo("global.gitlabBase")),
        forbid(has(chart.gitlab.get("kas", "privateApi", "tls")), movedTo("global.kas.tls")),
        forbid(isOn(selector).or(has(selector).and(chart.since("8.1"))), QUEUE_REMEDY),
        forbid(has(sidekiq.get("negateQueues")), QUEUE_REMEDY),
        sidekiqPods(chart).each((pod) =>
          within(pod, "queueSelector", "negateQueues").each((setting) => forbid(has(setting), QUEUE_REMEDY)),
        ),
      ];
    },
    fixtures: [
      ...eachFlagged(
        {
          "global.busybox": { image: { tag: "latest" } },
          "gitlab.kas.privateApi.tls": { enabled: true },
          "gitlab.sidekiq.queueSelector": true,
          "gitlab.sidekiq.negateQueues": "mailers",
          "gitlab.sidekiq.pods[0].negateQueues": "mailers",
        },
        "8.0.0",
      ),
      flags("a selector that is off", instance({ "gitlab.sidekiq.queueSelector": false }, "8.1.0"), "queueSelector: "),
      passes("a selector that is off in chart 8.0", instance({ "gitlab.sidekiq.queueSelector": false }, "8.0.0")),
      passes("plain queues", instance({ "gitlab.sidekiq.pods": [{ name: "all", queues: "default" }] })),
    ],
  }),
  chartRule({
    id: "gl-extra-volumes-text",
    description: "A subchart's extra volumes and mounts are YAML in a string, which the chart renders as a template.",
    severity: "warn",
    source: "charts/gitlab/templates/_helpers.tpl",
    check: ({ gitlab }) =>
      gitlab
        .asDict()
        .each((own) =>
          within(own, "extraVolumes", "extraVolumeMounts").each((setting) =>
            forbid(isSet(setting).and(not(setting.isString())), "is expected as text; put | after the colon"),
          ),
        ),
    fixtures: [
      ...eachFlagged({ "gitlab.webservice.extraVolumes": [{ name: "cache", emptyDir: {} }] }),
      passes("text", instance({ "gitlab.webservice.extraVolumes": "- name: cache\n  emptyDir: {}\n" })),
      passes("an empty list", instance({ "gitlab.webservice.extraVolumeMounts": [] })),
    ],
  }),
];
