import { check, dictOf, flags, forbid, has, listOf, msg, passes, when } from "vapsmith";
import { isSet, not, type Bool, type Check, type Fixture, type Rule, type Str } from "vapsmith";
import { chartRule, FIRST_UNREAD } from "./chart-rule.ts";
import type { Chart } from "./chart.ts";
import { instance, type Settings } from "./samples.ts";
import { INIT_IMAGES, LOCAL_MINIO, OLD_HPA_BEHAVIOURS, OLD_HPA_TARGETS, type Setting } from "./settings.ts";
import { sidekiqPods } from "./sidekiq.ts";

const SOURCE = "templates/_removals.tpl";
const GONE = "is no longer a setting";
const ROUTING = "use global.appConfig.sidekiq.routingRules";

type Remedies = Readonly<Partial<Record<Setting, string>>>;

/** The chart refuses most removed settings for being there, and some only for being set. */
const refuseEach = (chart: Chart, isUsed: (path: Str) => Bool, remedies: Remedies): Check =>
  dictOf(remedies).each((remedy, path) => chart.forbid(path, isUsed(path), msg`${GONE}; ${remedy}`));

const refuseInPods = (chart: Chart, remedies: Readonly<Record<string, string>>): Check =>
  sidekiqPods(chart).each((pod) =>
    dictOf(remedies).each((remedy, key) => forbid(has(pod.get(key)), msg`${GONE}; ${remedy}`)),
  );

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
    check: (chart) => [
      // The toolbox has that name from chart 5.5.
      when(
        chart.since("5.5").and(chart.before("10.0")),
        chart.refuse(LOCAL_MINIO, `${GONE}; use global.minio.enabled`),
      ),
      refuseEach(chart, (path) => chart.has(path), {
        "certmanager-issuer.image": "use global.kubectl.image",
        "certmanager.createCustomResource": "remove it",
        "gitlab.gitaly.enabled": "use global.gitaly.enabled",
        "gitlab.gitaly.serviceName": "use global.gitaly.serviceName",
        "gitlab.sidekiq.cluster": "remove it",
        "gitlab.sidekiq.cron_jobs": "use global.appConfig.cron_jobs",
        "gitlab.sidekiq.updateStrategy": "use deployment.strategy",
        "gitlab.webservice.ldap": "use global.appConfig.ldap",
        "gitlab.webservice.omniauth": "use global.appConfig.omniauth",
        "global.psql.pool": "remove it",
        "registry.maxReplicas": "use hpa.maxReplicas",
        "registry.minReplicas": "use hpa.minReplicas",
        "shared-secrets.image": "use global.kubectl.image",
      }),
      refuseEach(chart, (path) => chart.isSet(path), {
        "global.appConfig.extra.piwikSiteId": "use matomoSiteId",
        "global.appConfig.extra.piwikUrl": "use matomoUrl",
        "registry.httpSecret": "name a Secret in global.registry.httpSecret",
        "registry.updateStrategy": "use deployment.strategy",
      }),
      refuseInPods(chart, { cluster: "remove it", updateStrategy: "use deployment.strategy" }),
    ],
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
      passes("the toolbox before it had that name", instance({ "gitlab.toolbox.minio.enabled": true }, "5.4.0")),
      passes("MinIO in chart 10, which has none", instance({ "minio.enabled": false }, "10.0.0")),
    ],
  }),
  chartRule({
    id: "gl-removed-forms",
    description: "LDAP passwords, init images, registry storage and the web server have their present form.",
    source: SOURCE,
    check: (chart) => [
      chart
        .at("global.appConfig.ldap.servers")
        .asDict()
        .each((server) =>
          forbid(server.get("password").isString(), "cannot be text; name a Secret with secret and key"),
        ),
      listOf(...INIT_IMAGES).each((path) =>
        chart.forbid(path, chart.isText(path).and(chart.since("5.5")), "cannot be text; give repository and tag"),
      ),
      chart
        .at("registry.storage")
        .asDict()
        .each((value, key) =>
          when(
            has(value),
            check(key.in(["secret", "key", "extraKey", "redirect"]), "belongs in the Secret that storage.secret names"),
          ),
        ),
      chart.forbid(
        "gitlab.webservice.webServer",
        chart.at("gitlab.webservice.webServer").eq("unicorn"),
        'Unicorn is gone; use "puma"',
      ),
    ],
    fixtures: [
      ...eachFlagged({
        "global.appConfig.ldap.servers.main.password": "plain",
        "gitlab.migrations.init.image": "busybox",
        "registry.init.image": "busybox",
        "registry.storage.s3": { bucket: "registry" },
        "gitlab.webservice.webServer": "unicorn",
      }),
      passes("a null, which counts as absent", instance({ "registry.storage.s3": null })),
      passes("the toolbox before it had that name", instance({ "gitlab.toolbox.init.image": "busybox" }, "5.4.0")),
      passes(
        "the present forms",
        instance({
          "global.appConfig.ldap.servers.main.password": { secret: "ldap", key: "password" },
          "gitlab.migrations.init.image": { repository: "busybox" },
          "registry.storage": { secret: "registry-store", key: "config", redirect: { disable: true } },
          "gitlab.webservice.webServer": "puma",
        }),
      ),
    ],
  }),
  chartRule({
    id: "gl-removed-redis-enabled",
    description: "The bundled Redis is switched by `redis.install`.",
    source: SOURCE,
    before: FIRST_UNREAD,
    check: (chart) => chart.refuse(["redis.enabled", "redis-ha.enabled"], `${GONE}; use redis.install`),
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
    check: (chart) =>
      chart.forbid("global.imagePullPolicy", chart.isSet("global.imagePullPolicy"), `${GONE}; remove it`),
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
    check: (chart) =>
      chart.forbid("gitlab.task-runner", chart.isSet("gitlab.task-runner"), `${GONE}; use gitlab.toolbox`),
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
    check: (chart) => [
      chart.refuse(OLD_HPA_TARGETS, `${GONE}; use hpa.cpu.targetAverageValue`),
      chart.refuse(OLD_HPA_BEHAVIOURS, `${GONE}; use hpa.behavior`),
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
    check: (chart) =>
      chart.forbid(
        "global.grafana.enabled",
        chart.isOn("global.grafana.enabled"),
        "is true, but the chart no longer bundles this service",
      ),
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
    check: (chart) => [
      chart.refuse("global.busybox", `${GONE}; use global.gitlabBase`),
      chart.refuse("gitlab.kas.privateApi.tls", `${GONE}; use global.kas.tls`),
      chart.refuse("gitlab.sidekiq.negateQueues", `${GONE}; ${ROUTING}`),
      when(
        chart.since("8.1").or(chart.isOn("gitlab.sidekiq.queueSelector")),
        chart.refuse("gitlab.sidekiq.queueSelector", `${GONE}; ${ROUTING}`),
      ),
      refuseInPods(chart, { queueSelector: ROUTING, negateQueues: ROUTING }),
    ],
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
    before: FIRST_UNREAD,
    check: (chart) =>
      chart
        .at("gitlab")
        .asDict()
        .each((subchart) =>
          listOf("extraVolumes", "extraVolumeMounts").each((key) =>
            forbid(
              isSet(subchart.get(key)).and(not(subchart.get(key).isString())),
              "is expected as text; put | after the colon",
            ),
          ),
        ),
    fixtures: [
      ...eachFlagged({ "gitlab.webservice.extraVolumes": [{ name: "cache", emptyDir: {} }] }),
      passes("text", instance({ "gitlab.webservice.extraVolumes": "- name: cache\n  emptyDir: {}\n" })),
      passes("an empty list", instance({ "gitlab.webservice.extraVolumeMounts": [] })),
    ],
  }),
];
