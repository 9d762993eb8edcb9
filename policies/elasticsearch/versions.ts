import { allOf, check, choose, dictOf, flags, forbid, isSet, msg, passes, rule, siteList, when } from "vapsmith";
import { ANNOTATION_PREFIX, COMMON, VALIDATION, isBelow, isFilled, member } from "./stack.ts";
import { OTHERS, agent, annotated, apmServer, beat, fleetAgent, kibana, logstash, ofVersion } from "./samples.ts";
import { ApmServer, Elasticsearch } from "./shapes.generated.ts";

export const supportedVersions = siteList(
  "supportedVersions",
  'The lowest version of each major that the operator runs, such as "7.17.0", "8.0.0" and "9.0.0". If there is none, no version is denied.',
);

const KNOWN_MAJORS = [7, 8, 9];

const versionSyntax = rule({
  id: "es-version-syntax",
  description: "The version is a full semantic version, with no `+build`, which the label of a pod cannot hold.",
  source: `${VALIDATION}, supportedVersion`,
  on: member,
  essential: true,
  check: ({ spec: { version } }) =>
    check(
      version.matches(/^((0|[1-9]\d*)\.){2}(0|[1-9]\d*)(-[-0-9A-Za-z.]+)?$/),
      msg`"${version}" is no version; write major.minor.patch, such as 8.15.0`,
    ),
  fixtures: [
    ...["8.15", "v8.15.0", "latest", "8.05.0", "8.15.0+a1"].map((version) =>
      flags(version, ofVersion(version), `spec.version: "${version}" is no version`),
    ),
    ...OTHERS.map(([kind, sample]) => flags(kind, sample({ version: "8.15" }), "is no version")),
    passes("a label", ofVersion("9.0.0-SNAPSHOT")),
  ],
});

const listed = { siteLists: { supportedVersions: ["7.17.0", "8.0.0"] } };

const versionSupported = rule({
  id: "es-version-supported",
  description: "The version is one that the operator runs, if `supportedVersions` says which those are.",
  source: `${VALIDATION}, supportedVersion`,
  on: member,
  check: ({ spec: { version } }) => {
    const wanted = version.toVersion();
    const isSupported = supportedVersions.some((least) =>
      allOf(wanted.major().eq(least.toVersion().major()), wanted.gte(least.toVersion())),
    );
    return when(
      allOf(isSet(supportedVersions), version.isVersion()),
      check(isSupported, msg`${version} is not supported; the lowest of each major are ${supportedVersions}`, version),
    );
  },
  fixtures: [
    flags("a major that is not listed", ofVersion("9.0.0"), "spec.version: 9.0.0 is not supported", listed),
    flags("below the lowest of its major", ofVersion("7.9.3"), "7.17.0, 8.0.0", listed),
    passes("the lowest", ofVersion("7.17.0"), listed),
    passes("no list", ofVersion("6.8.0")),
    passes("no version", ofVersion("latest"), { ...listed, despite: ["es-version-syntax"] }),
  ],
});

const versionKnown = rule({
  id: "es-version-known",
  severity: "warn",
  description: "Without `supportedVersions`, the major is one that ECK 3 runs.",
  source: "pkg/controller/elasticsearch/version/supported_versions.go",
  on: member,
  check: ({ spec: { version } }) =>
    forbid(
      allOf(version.toVersion().major().in(KNOWN_MAJORS).not(), version.isVersion(), supportedVersions.isEmpty()),
      msg`ECK 3 runs the majors ${KNOWN_MAJORS.join(", ")}, not ${version}`,
    ),
  fixtures: [
    flags("6.8", ofVersion("6.8.23"), "spec.version: ECK 3 runs the majors 7, 8, 9, not 6.8.23"),
    passes("9", ofVersion("9.1.0")),
    passes("a listed major", ofVersion("10.0.0"), { siteLists: { supportedVersions: ["10.0.0"] } }),
    passes("no version", ofVersion("latest"), { despite: ["es-version-syntax"] }),
  ],
});

const LOWEST = { Kibana: "7.1.0", Agent: "7.10.0", Logstash: "8.12.0" };

const versionMinimum = rule({
  id: "es-version-minimum",
  description: "The version is not below the first that ECK runs of that kind, in fleet mode or with a `kibanaRef`.",
  source: "pkg/controller/common/version/version.go",
  on: member,
  check: ({ kind, spec }, context) => {
    const ofKind = choose(allOf(context.is(ApmServer), isFilled(spec.kibanaRef)), "7.5.1", dictOf(LOWEST).get(kind));
    const least = choose(spec.mode.eq("fleet"), "7.14.0-SNAPSHOT", ofKind);
    // ECK 2 runs version 6, which is left to es-version-known.
    return forbid(
      allOf(isBelow(spec.version, least), spec.version.startsWith("6.").not()),
      msg`${spec.version} is too old for this ${kind}; use ${least} or later`,
    );
  },
  fixtures: [
    flags("Logstash", logstash({ version: "8.11.4" }), "spec.version: 8.11.4 is too old for this Logstash; use 8.12.0"),
    flags("Kibana", kibana({ version: "7.0.1" }), "use 7.1.0"),
    flags("Agent", agent({ version: "7.9.3" }), "use 7.10.0"),
    flags("fleet mode", fleetAgent({ version: "7.13.4" }), "use 7.14.0"),
    flags("APM with Kibana", apmServer({ version: "7.5.0", kibanaRef: { name: "a" } }), "use 7.5.1"),
    passes("APM alone", apmServer({ version: "7.5.0" })),
    passes("a Beat with Kibana", beat({ version: "7.5.0", kibanaRef: { name: "a" } })),
    passes("the first", logstash({ version: "8.12.0" })),
    passes("version 6", kibana({ version: "6.8.23" })),
    passes("no version", logstash({ version: "8.1" }), { despite: ["es-version-syntax"] }),
  ],
});

const endOfLife = rule({
  id: "es-version-end-of-life",
  severity: "warn",
  description: "The major is not 7, which has reached its end of life.",
  source: `${VALIDATION}, deprecatedStackVersionWarning`,
  on: member,
  check: ({ spec: { version } }) =>
    forbid(version.startsWith("7."), msg`${version} has reached its end of life; plan the upgrade to 8`),
  fixtures: [flags("7.17", ofVersion("7.17.9"), "7.17.9 has reached"), passes("8.7", ofVersion("8.7.0"))],
});

const ALLOW_DOWNGRADE = `${ANNOTATION_PREFIX}disable-downgrade-validation`;
const from = (version: string, running?: string): { old: object } => ({
  old: ofVersion(version, running === undefined ? {} : { "status.version": running }),
});
const forced = (version: string, value = "true"): object =>
  annotated(ALLOW_DOWNGRADE, value, { "spec.version": version });

const noDowngrade = rule({
  id: "es-no-downgrade",
  description: "An update does not lower the version, since no part of the stack reads newer data.",
  source: `${COMMON}, CheckNoDowngrade`,
  on: member,
  essential: true,
  check: ({ metadata, spec: { version } }, { old }) =>
    forbid(
      allOf(
        version.toVersion().lt(old.spec.version.toVersion()),
        version.isVersion(),
        old.spec.version.isVersion(),
        metadata.annotations.get(ALLOW_DOWNGRADE).neq("true"),
      ),
      msg`${version} is below ${old.spec.version}; if no node has run that yet, set the annotation ${ALLOW_DOWNGRADE}: "true"`,
    ),
  fixtures: [
    flags("a minor that sorts later as text", ofVersion("8.9.2"), "8.9.2 is below 8.10.4", from("8.10.4")),
    flags("back to a snapshot", forced("8.15.0-SNAPSHOT", "false"), "is below 8.15.0", from("8.15.0")),
    ...OTHERS.map(([kind, sample]) => flags(kind, sample(), "is below 8.16.0", { old: sample({ version: "8.16.0" }) })),
    passes("an upgrade", ofVersion("8.10.0"), from("8.9.2")),
    passes("the same version", ofVersion("8.9.2", { "spec.nodeSets[0].count": 3 }), from("8.9.2")),
    passes("the annotation", forced("8.9.2"), from("8.10.4")),
    passes("mending a version", ofVersion("8.9.2"), from("8.10")),
    passes("no version", ofVersion("8.9"), { ...from("8.10.4"), despite: ["es-version-syntax"] }),
  ],
});

/** By the major of the target, the lowest version from which it can be reached. */
const LOWEST_START = { 8: "7.17.0", 9: "8.18.0" };

const upgradePath = rule({
  id: "es-upgrade-path",
  description: "A new major is reached from the last minors of the one before, and a major is never left downwards.",
  source: `${VALIDATION}, validUpgradePath`,
  on: Elasticsearch,
  essential: true,
  check: ({ spec: { version } }, { old }) => {
    const running = old.status.get("version").asString().orElse(old.spec.version);
    const [start, major] = [running.toVersion(), version.toVersion().major()];
    return when(
      allOf(version.neq(old.spec.version), running.isVersion()),
      Object.entries(LOWEST_START).map(([target, lowest]) =>
        forbid(
          allOf(major.eq(Number(target)), start.lt(`${lowest}-SNAPSHOT`)),
          msg`${version} cannot be reached from ${running}; finish an upgrade to ${lowest} or later first`,
        ),
      ),
      forbid(
        allOf(major.lt(start.major()), major.in(KNOWN_MAJORS), start.major().in(KNOWN_MAJORS)),
        msg`${version} is of a lower major than the running ${running}; restore a snapshot into a new cluster`,
      ),
    );
  },
  fixtures: [
    flags("7.16 to 8", ofVersion("8.0.0"), "8.0.0 cannot be reached from 7.16.3", from("7.16.3")),
    flags("an upgrade that is not finished", ofVersion("9.0.0"), "from 8.17.0", from("8.18.0", "8.17.0")),
    flags("a major down, despite the annotation", forced("8.18.0"), "lower major", from("9.0.0")),
    passes("7.17 to 8", ofVersion("8.15.0"), from("7.17.0")),
    passes("a snapshot of 8.18 to 9", ofVersion("9.0.0"), from("8.18.0-SNAPSHOT")),
    passes("within 7", ofVersion("7.17.0"), from("7.10.0")),
    passes("back to what still runs", forced("8.18.0"), from("9.0.0", "8.18.0")),
    passes("another change", ofVersion("9.0.0", { "spec.nodeSets[0].count": 3 }), from("9.0.0", "8.17.0")),
    passes("mending a version", ofVersion("8.15.0"), from("latest")),
    passes("from an unknown major", forced("8.15.0"), from("81.5.0")),
    passes("to an unknown major", forced("6.8.0"), from("7.0.0")),
  ],
});

export const versionRules = [
  versionSyntax,
  versionSupported,
  versionKnown,
  versionMinimum,
  endOfLife,
  noDowngrade,
  upgradePath,
];
