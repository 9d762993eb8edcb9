import { allOf, check, flags, forbid, has, isSet, listOf, msg, not, passes, unless, when } from "vapsmith";
import type { Bool, List, Rule, Str, Unknown } from "vapsmith";
import { chartRule, type Chart } from "./chart-rule.ts";
import { isOff, isOn, staysOff, staysOn, wholeNumberOr } from "./helm-values.ts";
import { instance } from "./samples.ts";

const hasGitaly = ({ global }: Chart): Bool => staysOn(global.get("gitaly", "enabled"));

/** The storages that Rails is told of. An empty list replaces the chart's default, which is one storage, `default`. */
function storageNames({ global }: Chart): List<Str> {
  const [gitaly, praefect] = [global.get("gitaly"), global.get("praefect")];
  const [virtual, internal] = [praefect.get("virtualStorages"), gitaly.get("internal", "names")];
  const namesIn = (storages: Unknown): List<Str> => storages.asList().map((storage) => storage.get("name").asText());
  const hasPraefect = isSet(praefect.get("enabled"));
  const hasHost = isSet(gitaly.get("host"));
  const hasInternal = allOf(
    not(hasHost, isOff(gitaly.get("enabled"))),
    not(hasPraefect).or(isOff(praefect.get("replaceInternalGitaly"))),
  );
  return namesIn(virtual)
    .onlyIf(hasPraefect)
    .concat(
      listOf("default").onlyIf(hasPraefect.and(not(has(virtual)))),
      listOf("default").onlyIf(hasHost.or(hasInternal.and(not(has(internal))))),
      internal
        .asList()
        .map((name) => name.asText())
        .onlyIf(hasInternal),
      namesIn(gitaly.get("external")).onlyIf(not(hasHost)),
    )
    .shared("storageNames");
}

const hasNoStorage = ({ global }: Chart): Bool =>
  isOff(global.get("gitaly", "enabled")).and(staysOff(global.get("gitaly", "external")));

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
      forbid(
        hasNoStorage(chart),
        "must list a storage when global.gitaly.enabled is false",
        chart.global.get("gitaly", "external"),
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
      const [names, gitaly] = [storageNames(chart), chart.global.get("gitaly")];
      return unless(
        hasNoStorage(chart),
        check(names.contains("default"), 'no storage is named "default"; GitLab needs one', gitaly),
        names.each((name) =>
          forbid(names.repeats(name), msg`several internal, external or virtual storages are named "${name}"`, gitaly),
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
      const settings = chart.global.get("praefect");
      const storages = settings.get("virtualStorages");
      return when(
        isOn(settings.get("enabled")).and(hasGitaly(chart)),
        when(
          isOff(settings.get("replaceInternalGitaly")),
          check(
            has(storages).and(not(storages.asList().some((storage) => storage.get("name").eq("default")))),
            'needs names other than "default" when replaceInternalGitaly is false',
          ),
        ),
        when(
          isOn(chart.global.get("gitaly", "tls", "enabled")),
          check(has(storages), "must be listed, each with a tlsSecretName, when Gitaly uses TLS"),
          storages.asList().each((storage) => check(isSet(storage.get("tlsSecretName")), "is required for Gitaly TLS")),
        ),
        when(
          chart.since("6.9"),
          storages.asList().each((storage) => {
            const factor = wholeNumberOr(storage.get("defaultReplicationFactor"), 1);
            const replicas = wholeNumberOr(storage.get("gitalyReplicas"), 1);
            return check(
              factor.between(1, replicas),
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
    check: (chart) => {
      const settings = chart.gitlab.get("gitaly", "gpgSigning");
      return when(
        isOn(settings.get("enabled")).and(hasGitaly(chart)),
        listOf("secret", "key").each((key) => check(isSet(settings.get(key)), "is required to sign commits")),
      );
    },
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
