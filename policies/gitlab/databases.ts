import { check, flags, listOf, msg, not, passes, when } from "vapsmith";
import type { Bool, Checks, Rule } from "vapsmith";
import { chartRule, FIRST_UNREAD } from "./chart-rule.ts";
import type { Chart } from "./chart.ts";
import { instance } from "./samples.ts";
import { LOCAL_PASSWORDS, SEPARATE_REDIS } from "./settings.ts";

const bundlesPostgres = (chart: Chart): Bool => chart.before("10.0").and(chart.isOn("postgresql.install"));

/** Chart 10 also takes the connection from `psql.main`. */
const requireDatabase = (chart: Chart, message: string): Checks =>
  (["host", "password.secret"] as const).map((key) =>
    when(not(chart.isSet(`global.psql.main.${key}`)), chart.require(`global.psql.${key}`, message)),
  );

const NEEDS_EXTERNAL_REDIS = "cannot be used with the bundled Redis; set redis.install to false";

const externalRedis = { "redis.install": false, "global.redis.host": "redis.example.com" };
const database = { host: "db.example.com", password: { secret: "db" } };
const externalPostgres = { "postgresql.install": false, "global.psql": database };
const passwordFile = { "global.psql.password": { useSecret: false, file: "/vault/db" } };
const geo = { ...externalPostgres, "global.geo.enabled": true };
const secondary = { ...geo, "global.geo.role": "secondary", "global.geo.psql": database };
const replication = { "global.geo.registry.replication.enabled": true };

export const databaseRules: readonly Rule[] = [
  chartRule({
    id: "gl-redis-host",
    description: "Without the bundled Redis, an external one is named.",
    source: "templates/_checkConfig.tpl",
    check: (chart) =>
      when(
        chart
          .isOff("redis.install")
          .or(chart.since("10.0"))
          .and(not(chart.isSet("global.redis.redisYmlOverride"))),
        chart.require("global.redis.host", "is required without the bundled Redis"),
      ),
    fixtures: [
      flags("no Redis at all", instance({ "redis.install": false }), "values.global.redis.host: is required"),
      flags("chart 10 bundles none", instance({ "global.redis.host": "" }, "10.0.0"), "redis.host: is required"),
      passes("the bundled Redis", instance({}, "9.11.0")),
      passes("a host", instance(externalRedis)),
      passes("an override", instance({ "redis.install": false, "global.redis.redisYmlOverride": { cache: {} } })),
      passes('"false" in quotes, which is true to Helm', instance({ "redis.install": "false" })),
    ],
  }),
  chartRule({
    id: "gl-redis-bundled-conflict",
    description: "Separate Redis instances and `redisYmlOverride` are used only without the bundled Redis.",
    source: "templates/_checkConfig.tpl",
    before: FIRST_UNREAD,
    check: (chart) =>
      when(
        chart.isOn("redis.install"),
        chart.refuse(SEPARATE_REDIS, NEEDS_EXTERNAL_REDIS),
        when(chart.since("6.8"), chart.refuse("global.redis.redisYmlOverride", NEEDS_EXTERNAL_REDIS)),
      ),
    fixtures: [
      flags("a cache of its own", instance({ "global.redis.cache.host": "cache" }), "global.redis.cache: cannot"),
      flags("queues", instance({ "redis.install": true, "global.redis.queues.host": "q" }, "6.7.0"), "redis.queues"),
      flags("an override", instance({ "global.redis.redisYmlOverride.a": {} }, "6.8.0"), "redisYmlOverride: cannot"),
      passes("an override before it was checked", instance({ "global.redis.redisYmlOverride.a": {} }, "6.7.0")),
      passes("an external Redis", instance({ ...externalRedis, "global.redis.cache.host": "cache" })),
    ],
  }),
  chartRule({
    id: "gl-bundled-services-removed",
    description: "The bundled PostgreSQL, Redis, MinIO and Spamcheck, which are gone, are not turned on.",
    source: "templates/_removal_charts.tpl",
    since: "10.0",
    check: (chart) =>
      listOf("postgresql.install", "redis.install", "global.minio.enabled", "global.spamcheck.enabled").each((path) =>
        chart.forbid(path, chart.isTrue(path), "is true, but the chart no longer bundles this service"),
      ),
    fixtures: [
      flags("PostgreSQL", instance({ "postgresql.install": true }, "10.0.0"), "values.postgresql.install: is true"),
      ...["redis.install", "global.minio.enabled", "global.spamcheck.enabled"].map((path) =>
        flags(path, instance({ [path]: true }, "10.0.0"), `values.${path}: is true`),
      ),
      passes("turned off", instance({ "redis.install": false, "global.minio.enabled": false }, "10.0.0")),
    ],
  }),
  chartRule({
    id: "gl-external-services-required",
    description: "An external PostgreSQL is named, and so is the storage of an enabled registry.",
    source: "templates/_checkConfig_postgresql.tpl and _checkConfig_object_storage.tpl",
    since: "10.0",
    check: (chart) => [
      requireDatabase(chart, "is required, as the chart no longer bundles PostgreSQL"),
      when(
        chart.isOn("registry.enabled"),
        chart.require("registry.storage.secret", "is required, as the chart no longer bundles MinIO"),
      ),
    ],
    fixtures: [
      flags("no database", instance({ "global.psql": {} }, "10.0.0"), ["psql.host: is", "psql.password.secret: is"]),
      flags("no registry storage", instance({ registry: {} }, "10.0.0"), "registry.storage.secret: is required"),
      flags("a registry turned on", instance({ registry: { enabled: true } }, "10.1.0"), "registry.storage.secret"),
      passes("all services", instance({}, "10.0.0")),
      passes("the main database", instance({ "global.psql": { main: database } }, "10.0.0")),
      passes("no registry", instance({ registry: { enabled: false } }, "10.0.0")),
    ],
  }),
  chartRule({
    id: "gl-psql-version",
    description: "The PostgreSQL image is version 13 or later, and from chart 9 version 16 or later.",
    source: "templates/_checkConfig_postgresql.tpl",
    since: "7.0",
    before: FIRST_UNREAD,
    check: (chart) => {
      const tag = chart.at("postgresql.image.tag").asText();
      return chart.forbid(
        "postgresql.image.tag",
        tag.matches(/^v?(1[0-2]|[0-9])([.-]|$)/).or(tag.matches(/^v?1[3-5]([.-]|$)/).and(chart.since("9.0"))),
        msg`PostgreSQL ${tag} is too old; use 13 or later, and from chart 9 use 16 or later`,
      );
    },
    fixtures: [
      flags("version 12", instance({ "postgresql.image.tag": "12.7.0" }), "tag: PostgreSQL 12.7.0 is too old"),
      flags("a number", instance({ "postgresql.image.tag": 9 }, "7.0.0"), "PostgreSQL 9 is"),
      flags("version 15 in chart 9", instance({ "postgresql.image.tag": "15.8.0" }, "9.0.0"), "PostgreSQL 15.8.0 is"),
      passes("version 16 in chart 9", instance({ "postgresql.image.tag": "16.6.0" }, "9.0.0")),
      passes("version 13", instance({ "postgresql.image.tag": "13.6.0" })),
    ],
  }),
  chartRule({
    id: "gl-psql-password-file",
    description: "A database password that is in no Secret is in a file, and is for an external database.",
    source: "templates/_checkConfig_postgresql.tpl",
    check: (chart) =>
      when(
        chart
          .isOff("global.psql.password.useSecret")
          .and(not(listOf(...LOCAL_PASSWORDS).some((path) => chart.isSet(path)))),
        chart.require("global.psql.password.file", "is required when useSecret is false"),
        chart.forbid(
          "global.psql.password.useSecret",
          bundlesPostgres(chart),
          "cannot be false with the bundled PostgreSQL; set postgresql.install to false",
        ),
      ),
    fixtures: [
      flags("no file", instance({ ...externalPostgres, "global.psql.password.useSecret": false }), "file: is required"),
      flags("the bundled database", instance(passwordFile), "password.useSecret: cannot be false"),
      flags("the bundled database, turned on", instance({ ...passwordFile, "postgresql.install": true }), "useSecret"),
      passes("a file", instance({ ...externalPostgres, ...passwordFile, "gitlab.toolbox.replicas": 1 })),
      passes("a file in chart 10", instance({ ...passwordFile, "global.psql.password.secret": "db" }, "10.0.0")),
      passes(
        "subcharts with files of their own",
        instance({
          ...externalPostgres,
          "global.psql.password.useSecret": false,
          ...Object.fromEntries(
            ["geo-logcursor", "gitlab-exporter", "migrations", "sidekiq", "toolbox", "webservice"].map((name) => [
              `gitlab.${name}.psql.password.file`,
              "/vault/db",
            ]),
          ),
        }),
      ),
    ],
  }),
  chartRule({
    id: "gl-psql-load-balancing",
    description: "Database load balancing has a `hosts` list or a `discover` map, and an external database.",
    source: "templates/_checkConfig_postgresql.tpl",
    check: (chart) => {
      const path = "global.psql.load_balancing";
      const balancing = chart.at(path);
      return when(
        chart.isSet(path),
        check(
          balancing.get("hosts").isList().or(balancing.get("discover").isMap()),
          "needs a list under hosts or a map under discover",
          chart.at(path),
        ),
        chart.forbid(path, bundlesPostgres(chart), "needs an external database; set postgresql.install to false"),
      );
    },
    fixtures: [
      flags("one host as text", instance({ ...externalPostgres, "global.psql.load_balancing.hosts": "a" }), "a list"),
      flags("the bundled database", instance({ "global.psql.load_balancing.hosts": ["a"] }), "an external database"),
      flags(
        "the bundled database, turned on",
        instance({ "global.psql.load_balancing.hosts": ["a"], "postgresql.install": true }),
        "an external database",
      ),
      passes("hosts", instance({ ...externalPostgres, "global.psql.load_balancing.hosts": ["a"] })),
      passes("discovery", instance({ "global.psql.load_balancing.discover.record": "db" }, "10.0.0")),
      passes("an empty map", instance({ "global.psql.load_balancing": {} })),
    ],
  }),
  chartRule({
    id: "gl-geo",
    description: "Geo names its database; a secondary also its tracking database and the primary's registry.",
    source: "templates/_checkConfig_geo.tpl",
    check: (chart) =>
      when(
        chart.isOn("global.geo.enabled"),
        // From chart 10 every instance needs this database, which another rule reports.
        when(
          chart.before(FIRST_UNREAD),
          chart.require(["global.psql.host", "global.psql.password.secret"], "is required with Geo"),
        ),
        when(
          chart.at("global.geo.role").eq("secondary"),
          chart.require(["global.geo.psql.host", "global.geo.psql.password.secret"], "is required on a Geo secondary"),
          when(
            chart.isOn("global.geo.registry.replication.enabled"),
            chart.require("global.geo.registry.replication.primaryApiUrl", "is required to replicate the registry"),
          ),
        ),
      ),
    fixtures: [
      flags("no database", instance({ "global.geo.enabled": true }), ["psql.host: is", "psql.password.secret: is"]),
      flags("no tracking database", instance({ ...secondary, "global.geo.psql": { password: {} } }), [
        "geo.psql.host: is required",
        "geo.psql.password.secret: is required",
      ]),
      flags("no primary registry", instance({ ...secondary, ...replication }), "primaryApiUrl: is required"),
      passes("a primary", instance({ ...geo, ...replication })),
      passes("a secondary", instance(secondary)),
      passes("no database in chart 10", instance({ "global.geo.enabled": true, "global.psql": {} }, "10.0.0"), {
        despite: ["gl-external-services-required"],
      }),
      passes(
        "a replicated registry",
        instance({ ...secondary, ...replication, "global.geo.registry.replication.primaryApiUrl": "https://r" }),
      ),
      passes("Geo off", instance({ "global.geo.role": "secondary" })),
    ],
  }),
];
