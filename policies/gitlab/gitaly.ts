import { allOf, check, flags, forbid, isSet, listOf, msg, not, passes, unless, when } from "vapsmith";
import type { Bool, List, Rule, Str } from "vapsmith";
import { chartRule } from "./chart-rule.ts";
import { limit, type Chart } from "./chart.ts";
import { instance } from "./samples.ts";
import type { Setting } from "./settings.ts";

const VIRTUAL_STORAGES = "global.praefect.virtualStorages";
const INTERNAL_NAMES = "global.gitaly.internal.names";

/** The storages that Rails is told of. An empty list replaces the chart's default, which is one storage, `default`. */
function storageNames(chart: Chart): List<Str> {
  const namesIn = (path: Setting): List<Str> =>
    chart
      .at(path)
      .asList()
      .map((storage) => storage.get("name").asString());
  const hasPraefect = chart.isSet("global.praefect.enabled");
  const hasHost = chart.isSet("global.gitaly.host");
  const hasInternal = allOf(
    not(hasHost, chart.isOff("global.gitaly.enabled")),
    not(hasPraefect).or(chart.isOff("global.praefect.replaceInternalGitaly")),
  );
  return namesIn(VIRTUAL_STORAGES)
    .onlyIf(hasPraefect)
    .concat(
      listOf("default").onlyIf(hasPraefect.and(not(chart.has(VIRTUAL_STORAGES)))),
      listOf("default").onlyIf(hasHost.or(hasInternal.and(not(chart.has(INTERNAL_NAMES))))),
      chart
        .at(INTERNAL_NAMES)
        .asList()
        .map((name) => name.asString())
        .onlyIf(hasInternal),
      namesIn("global.gitaly.external").onlyIf(not(hasHost)),
    )
    .shared("storageNames");
}

const hasNoStorage = (chart: Chart): Bool =>
  chart.isOff("global.gitaly.enabled").and(not(chart.isSet("global.gitaly.external")));

const external = (...names: string[]): object[] => names.map((name) => ({ name, hostname: "gitaly.example.com" }));
const onlyExternal = (...names: string[]): object =>
  instance({ "global.gitaly": { enabled: false, external: external(...names) } });
const praefect = (storage?: object, others = {}, version?: string): object =>
  instance({ "global.praefect": { enabled: true, virtualStorages: storage && [storage] }, ...others }, version);
const besideGitaly = { "global.praefect.replaceInternalGitaly": false };
const tls = { "global.gitaly.tls": { enabled: true, secretName: "gitaly-tls" } };
const signing = (settings: object): object => instance({ "gitlab.gitaly.gpgSigning": settings });

export const gitalyRules: readonly Rule[] = [
  chartRule({
    id: "gl-gitaly-external",
    description: "Without the bundled Gitaly, an external one is listed.",
    source: "templates/_checkConfig_gitaly.tpl",
    check: (chart) =>
      chart.forbid(
        "global.gitaly.external",
        hasNoStorage(chart),
        "must list a storage when global.gitaly.enabled is false",
      ),
    fixtures: [
      flags("no Gitaly at all", onlyExternal(), "values.global.gitaly.external: must list"),
      passes("an external storage", onlyExternal("default")),
      passes("the bundled Gitaly", instance()),
    ],
  }),
  chartRule({
    id: "gl-gitaly-storage-names",
    description: "The internal, external and virtual storages have distinct names, and one is `default`.",
    source: "templates/_checkConfig_gitaly.tpl",
    check: (chart) => {
      const [names, gitaly] = [storageNames(chart), chart.at("global.gitaly")];
      return unless(
        hasNoStorage(chart),
        check(names.contains("default"), 'no storage is named "default"; GitLab needs one', gitaly),
        names.each((name) =>
          forbid(
            isSet(name).and(names.repeats(name)),
            msg`several internal, external or virtual storages are named "${name}"`,
            gitaly,
          ),
        ),
      );
    },
    fixtures: [
      flags("no default", onlyExternal("main"), 'global.gitaly: no storage is named "default"'),
      flags("two external", onlyExternal("default", "a", "a"), 'storages are named "a"'),
      flags("beside the bundled one", instance({ "global.gitaly.external": external("default") }), 'named "default"'),
      flags("renamed", instance({ "global.gitaly.internal.names": ["main"] }), "no storage"),
      flags("replaced by Praefect", praefect({ name: "cluster" }), "no storage"),
      flags("Praefect and a host", praefect(undefined, { "global.gitaly.host": "gitaly" }), "several"),
      passes("the defaults", instance()),
      passes("numbers as names", instance({ "global.gitaly.internal.names": ["default", 1, 2] })),
      passes("no storage at all", onlyExternal(), { despite: ["gl-gitaly-external"] }),
      passes("only external", onlyExternal("default", "archive")),
      passes("two internal", instance({ "global.gitaly.internal.names": ["default", "archive"] })),
      passes("no internal", instance({ "global.gitaly": { internal: { names: [] }, external: external("default") } })),
      passes(
        "a host, which hides the lists",
        instance({ "global.gitaly": { host: "g", internal: { names: ["default"] }, external: external("default") } }),
      ),
      passes("Praefect's default", praefect()),
      passes(
        "Praefect in place of Gitaly",
        praefect({ name: "default" }, { "global.gitaly.internal.names": ["default"] }),
      ),
      passes("Praefect beside Gitaly", praefect({ name: "cluster" }, besideGitaly)),
      passes("Praefect off", instance({ "global.praefect.virtualStorages": [{ name: "default" }] })),
    ],
  }),
  chartRule({
    id: "gl-praefect",
    description: "Praefect's virtual storages fit Gitaly's: in name, TLS and replication factor.",
    source: "templates/_checkConfig_gitaly.tpl",
    check: (chart) => {
      const storages = chart.at(VIRTUAL_STORAGES).asList();
      const usesDefault = not(chart.has(VIRTUAL_STORAGES));
      return when(
        chart.isOn("global.praefect.enabled").and(chart.isOn("global.gitaly.enabled")),
        when(
          chart.isOff("global.praefect.replaceInternalGitaly"),
          chart.forbid(
            VIRTUAL_STORAGES,
            usesDefault.or(storages.some((storage) => storage.get("name").eq("default"))),
            'needs names other than "default" when replaceInternalGitaly is false',
          ),
        ),
        when(
          chart.isOn("global.gitaly.tls.enabled"),
          chart.forbid(
            VIRTUAL_STORAGES,
            usesDefault,
            "must be listed, each with a tlsSecretName, when Gitaly uses TLS",
          ),
          storages.each((storage) => check(isSet(storage.get("tlsSecretName")), "is required for Gitaly TLS")),
        ),
        when(
          chart.since("6.9"),
          storages.each((storage) => {
            const factor = storage.get("defaultReplicationFactor").asInt();
            const replicas = limit(storage.get("gitalyReplicas"), 1);
            return check(
              factor.between(0, replicas),
              msg`${factor} is not between 1 and gitalyReplicas (${replicas})`,
              storage.get("defaultReplicationFactor"),
            );
          }),
        ),
      );
    },
    fixtures: [
      flags("default beside Gitaly", praefect({ name: "default" }, besideGitaly), "virtualStorages: needs names"),
      flags("the chart's default beside Gitaly", praefect(undefined, besideGitaly), "virtualStorages: needs names"),
      flags("no certificate", praefect({ name: "default" }, tls), "virtualStorages[0].tlsSecretName: is required"),
      flags("no storages with TLS", praefect(undefined, { ...tls, "global.gitaly.enabled": true }), "must be listed"),
      flags(
        "more copies than replicas",
        praefect({ name: "default", gitalyReplicas: 3, defaultReplicationFactor: 4 }, {}, "6.9.0"),
        "defaultReplicationFactor: 4 is not between 1 and gitalyReplicas (3)",
      ),
      flags("a negative factor", praefect({ name: "default", defaultReplicationFactor: -1 }), "-1 is not between"),
      passes("a factor before it was checked", praefect({ name: "default", defaultReplicationFactor: 2 }, {}, "6.8.0")),
      passes("a copy on each", praefect({ name: "default", gitalyReplicas: "3", defaultReplicationFactor: 3 })),
      passes("a factor of 0, which is unset", praefect({ name: "default", defaultReplicationFactor: 0 })),
      passes("a certificate", praefect({ name: "default", tlsSecretName: "default-tls" }, tls)),
      passes("another name beside Gitaly", praefect({ name: "cluster" }, besideGitaly)),
      passes("TLS without Praefect", instance(tls)),
      passes(
        "an external Gitaly",
        praefect(undefined, { ...tls, "global.gitaly.enabled": false, "global.gitaly.external": external("archive") }),
      ),
    ],
  }),
  chartRule({
    id: "gl-gitaly-signing",
    description: "Commit signing names the Secret and the key that hold the signing key.",
    source: "templates/_checkConfig_gitaly.tpl",
    since: "6.10",
    check: (chart) =>
      when(
        chart.isOn("gitlab.gitaly.gpgSigning.enabled").and(chart.isOn("global.gitaly.enabled")),
        chart.require(
          ["gitlab.gitaly.gpgSigning.secret", "gitlab.gitaly.gpgSigning.key"],
          "is required to sign commits",
        ),
      ),
    fixtures: [
      flags("no key", signing({ enabled: true, secret: "gpg" }), "gpgSigning.key: is required"),
      flags("neither", instance({ "global.gitaly.enabled": true, "gitlab.gitaly.gpgSigning.enabled": true }), [
        "gpgSigning.secret",
        "gpgSigning.key",
      ]),
      passes("both", signing({ enabled: true, secret: "gpg", key: "private" })),
      passes("signing off", signing({ enabled: false })),
      passes(
        "an external Gitaly",
        instance({
          "global.gitaly": { enabled: false, external: external("default") },
          "gitlab.gitaly.gpgSigning.enabled": true,
        }),
      ),
    ],
  }),
];
