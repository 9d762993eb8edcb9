import { allOf, anyOf, check, flags, forbid, has, isSet, listOf, msg, not, passes, when } from "vapsmith";
import type { Bool, List, Rule, Unknown } from "vapsmith";
import { chartRule, FIRST_UNREAD } from "./chart-rule.ts";
import { amount, type Chart } from "./chart.ts";
import { connection, instance } from "./samples.ts";

const ON_BY_DEFAULT = ["artifacts", "lfs", "uploads", "packages"];
const OFF_BY_DEFAULT = ["externalDiffs", "terraformState", "dependencyProxy"];

function enabledTypes(chart: Chart): List<{ readonly connection: Unknown; readonly bucket: Unknown }> {
  const app = chart.at("global.appConfig");
  return listOf(...ON_BY_DEFAULT, ...OFF_BY_DEFAULT)
    .filter((type) => {
      const enabled = app.get(type, "enabled");
      return enabled.eq(true).or(type.in(ON_BY_DEFAULT).and(not(has(enabled))));
    })
    .map((type) => ({ connection: app.get(type, "connection"), bucket: app.get(type, "bucket") }));
}

const hasNoSharedStore = (chart: Chart): Bool =>
  allOf(
    chart.isOff("global.minio.enabled").or(chart.since("10.0")),
    chart.isOff("global.appConfig.object_store.enabled"),
  );

const noMinio = { "global.minio.enabled": false };
const consolidated = { ...noMinio, "global.appConfig.object_store": { enabled: true, connection } };
const backups = "gitlab.toolbox.backups.objectStorage";
const perTypeButBackups = {
  ...noMinio,
  ...Object.fromEntries(ON_BY_DEFAULT.map((type) => [`global.appConfig.${type}.connection`, connection])),
};
const perType = { ...perTypeButBackups, [`${backups}.config.secret`]: "backups" };
const secureFiles = { "global.appConfig.ciSecureFiles.enabled": true };
const pages = { "global.pages.enabled": true };
const perTypeIn10 = { ...perType, "global.appConfig.object_store.enabled": false };

export const storageRules: readonly Rule[] = [
  chartRule({
    id: "gl-storage-consolidated",
    description: "With consolidated object storage, an enabled type has a bucket and no connection of its own.",
    source: "templates/_checkConfig_object_storage.tpl",
    check: (chart) =>
      when(
        chart.isOn("global.appConfig.object_store.enabled"),
        enabledTypes(chart).each((type) => [
          forbid(isSet(type.connection), "must be left out when object_store.enabled is true"),
          forbid(type.bucket.eq(""), "must not be empty when object_store.enabled is true"),
        ]),
      ),
    fixtures: [
      flags(
        "both forms",
        instance({ ...consolidated, "global.appConfig.lfs": { connection } }),
        "lfs.connection: must",
      ),
      flags(
        "a blank bucket",
        instance({ ...consolidated, "global.appConfig.terraformState": { enabled: true, bucket: "" } }),
        "terraformState.bucket: must not be empty",
      ),
      passes("the default buckets", instance(consolidated)),
      passes(
        "a type that is off",
        instance({ ...consolidated, "global.appConfig.lfs": { enabled: false, connection } }),
      ),
      passes("a type that stays off", instance({ ...consolidated, "global.appConfig.externalDiffs": { connection } })),
      passes("Pages", instance({ ...consolidated, ...pages, "global.pages.objectStore": { connection } })),
      passes("a connection for each type", instance(perType)),
    ],
  }),
  chartRule({
    id: "gl-storage-per-type",
    description: "Without MinIO or consolidated object storage, each enabled type has a connection.",
    source: "templates/_checkConfig_object_storage.tpl",
    check: (chart) =>
      when(
        hasNoSharedStore(chart),
        enabledTypes(chart).each((type) =>
          check(isSet(type.connection), "is required without MinIO; or enable global.appConfig.object_store"),
        ),
      ),
    fixtures: [
      flags("one type left out", instance({ ...perType, "global.appConfig.lfs.connection": {} }), "lfs.connection: is"),
      flags(
        "a type that was turned on",
        instance({ ...perType, "global.appConfig.dependencyProxy.enabled": true }),
        "dependencyProxy.connection: is required",
      ),
      flags("chart 10 has no MinIO", instance({ "global.appConfig.object_store.enabled": false }, "10.0.0"), [
        "artifacts.connection",
        "lfs.connection",
        "uploads.connection",
        "packages.connection",
      ]),
      passes("every connection", instance(perType)),
      passes("a type that is off", instance({ ...perType, "global.appConfig.lfs": { enabled: false } })),
      passes("consolidated storage", instance(consolidated)),
      passes("MinIO", instance({}, "9.11.0")),
    ],
  }),
  chartRule({
    id: "gl-storage-secure-files",
    description: "Without MinIO, CI secure files have a connection of their own, even with consolidated storage.",
    source: "templates/_checkConfig_object_storage.tpl",
    since: "7.2",
    before: "8.0",
    check: (chart) =>
      when(
        chart.isOn("global.appConfig.ciSecureFiles.enabled").and(chart.isOff("global.minio.enabled")),
        chart.require("global.appConfig.ciSecureFiles.connection", "is required without MinIO"),
      ),
    fixtures: [
      flags("no connection", instance({ ...consolidated, ...secureFiles }, "7.2.0"), "ciSecureFiles.connection: is"),
      passes(
        "a connection",
        instance({ ...consolidated, "global.appConfig.ciSecureFiles": { enabled: true, connection } }, "7.11.0"),
      ),
      passes("MinIO", instance(secureFiles, "7.11.0")),
      passes("no secure files", instance(consolidated, "7.11.0")),
    ],
  }),
  chartRule({
    id: "gl-storage-pages",
    description: "Without consolidated object storage, the object store of Pages has a connection.",
    source: "templates/_checkConfig_object_storage.tpl",
    since: "10.0",
    check: (chart) =>
      when(
        allOf(
          chart.isOn("global.pages.enabled"),
          chart.isOn("global.pages.objectStore.enabled"),
          chart.isOff("global.appConfig.object_store.enabled"),
        ),
        chart.require("global.pages.objectStore.connection", "is required, as the chart no longer bundles MinIO"),
      ),
    fixtures: [
      flags("no connection", instance({ ...perTypeIn10, ...pages }, "10.0.0"), "pages.objectStore.connection: is"),
      flags(
        "a store that was turned on",
        instance({ ...perTypeIn10, ...pages, "global.pages.objectStore.enabled": true }, "10.0.0"),
        "connection: is required",
      ),
      ...[{ connection }, { enabled: false }].map((store) =>
        passes(
          JSON.stringify(store),
          instance({ ...perTypeIn10, ...pages, "global.pages.objectStore": store }, "10.0.0"),
        ),
      ),
      passes("consolidated storage", instance(pages, "10.1.0")),
      passes("no Pages", instance(perTypeIn10, "10.0.0")),
    ],
  }),
  chartRule({
    id: "gl-backup-secret",
    description: "Backups to an external object store have a Secret with its configuration.",
    source: "templates/_checkConfig_toolbox.tpl",
    since: "5.6",
    before: FIRST_UNREAD,
    check: (chart) => {
      const isGcs = chart.at(`${backups}.backend`).eq("gcs");
      const needsSecret = anyOf(
        isGcs.and(chart.before("8.0")),
        not(isGcs).and(chart.isSet(`${backups}.config`).or(hasNoSharedStore(chart))),
      );
      return when(
        needsSecret.and(chart.isOn("gitlab.toolbox.enabled")),
        chart.require(`${backups}.config.secret`, "is required for backups to an external object store"),
      );
    },
    fixtures: [
      flags("a key alone", instance({ [`${backups}.config.key`]: "config" }), "config.secret: is required"),
      flags("no store", instance({ ...perTypeButBackups, "gitlab.toolbox.enabled": true }), "config.secret: is"),
      flags("GCS before chart 8", instance({ [`${backups}.backend`]: "gcs" }, "7.11.0"), "config.secret: is required"),
      passes("GCS from chart 8", instance({ ...perTypeButBackups, [`${backups}.backend`]: "gcs" }, "8.0.0")),
      passes("a secret", instance(perType)),
      passes("MinIO", instance({}, "7.11.0")),
      passes("consolidated storage", instance(consolidated)),
      passes("no toolbox", instance({ ...perTypeButBackups, "gitlab.toolbox.enabled": false })),
    ],
  }),
  chartRule({
    id: "gl-toolbox-replicas",
    description: "A toolbox with a persistent volume has one replica.",
    source: "templates/_checkConfig_toolbox.tpl",
    since: "5.5",
    check: (chart) => {
      const replicas = amount(chart.at("gitlab.toolbox.replicas"), 1);
      return chart.forbid(
        "gitlab.toolbox.replicas",
        chart.isOn("gitlab.toolbox.persistence.enabled").and(replicas.gt(1)),
        msg`${replicas} replicas cannot share one volume; use 1, or turn persistence off`,
      );
    },
    fixtures: [
      flags("two", instance({ "gitlab.toolbox": { replicas: 2, persistence: { enabled: true } } }), "replicas: 2 rep"),
      passes("one", instance({ "gitlab.toolbox.persistence.enabled": true })),
      passes("two without a volume", instance({ "gitlab.toolbox.replicas": 2 })),
    ],
  }),
];
