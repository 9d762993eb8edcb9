import {
  allOf,
  anyOf,
  dictOf,
  flags,
  forbid,
  has,
  isSet,
  listOf,
  msg,
  passes,
  rule,
  textOf,
  untyped,
  when,
} from "vapsmith";
import type { Bool, Check, Checks, Str, Unknown } from "vapsmith";
import { VALIDATION, podSpecOf } from "./cluster.ts";
import { withConfigs, withNodeSets } from "./samples.ts";
import { Elasticsearch, type NodeSet } from "./shapes.generated.ts";

const RESERVED = [
  "cluster.name",
  "cluster.initial_master_nodes",
  "discovery.seed_hosts",
  "discovery.seed_providers",
  "network.host",
  "network.publish_host",
  "node.name",
  "path.data",
  "path.logs",
  ...[
    "enabled",
    "authc.reserved_realm.enabled",
    "http.ssl.enabled",
    "http.ssl.key",
    "http.ssl.certificate",
    "transport.ssl.enabled",
    "transport.ssl.verification_mode",
  ].map((name) => `xpack.security.${name}`),
];
const CLIENT_AUTHENTICATION = "xpack.security.http.ssl.client_authentication";

/** For each name that reserved settings are below, such as "xpack.security", the start of theirs. */
const PREFIXES = Object.fromEntries(
  [...RESERVED, CLIENT_AUTHENTICATION].flatMap((name) =>
    [...name.matchAll(/\./g)].map(({ index }) => [name.slice(0, index), name.slice(0, index + 1)]),
  ),
);
const MOST_LEVELS = CLIENT_AUTHENTICATION.split(".").length;

/** Checks the settings that could be reserved, dotted, nested or both, each with its dotted name. */
function eachSetting(parent: Unknown, checks: (name: Str, value: Unknown) => Checks, prefix?: Str, level = 1): Check {
  return parent.asDict().each((value, key) => {
    const name = prefix?.plus(key) ?? key;
    if (level === MOST_LEVELS) return checks(name, value);
    const inner = dictOf(PREFIXES).get(name);
    return [checks(name, value), when(isSet(inner), eachSetting(value, checks, inner, level + 1))];
  });
}

const reservedSettings = rule({
  id: "es-reserved-settings",
  severity: "warn",
  description: "`config` leaves alone the settings that ECK manages.",
  source: `${VALIDATION}, noUnsupportedSettings`,
  on: Elasticsearch,
  check: ({ spec }) =>
    spec.nodeSets.each(({ config }) =>
      eachSetting(config, (name, value) =>
        forbid(
          anyOf(allOf(name.in(RESERVED), has(value)), allOf(name.eq(CLIENT_AUTHENTICATION), value.eq("required"))),
          msg`${name} is managed by ECK; remove it`,
          config,
        ),
      ),
    ),
  fixtures: [
    ...RESERVED.map((name) => flags(name, withConfigs({ [name]: "a" }), `nodeSets[main].config: ${name} is managed`)),
    passes("common settings", withConfigs({ "node.store.allow_mmap": false })),
    flags("mixed", withConfigs({ "xpack.security": { "http.ssl": { enabled: false } } }), "security.http.ssl.enabled"),
    flags(
      "client certificates required, nested",
      withConfigs({ xpack: { security: { http: { ssl: { client_authentication: "required" } } } } }),
      CLIENT_AUTHENTICATION,
    ),
    passes("a reserved name below another", withConfigs({ reindex: { "cluster.name": "a" } })),
    passes("client certificates optional", withConfigs({ [CLIENT_AUTHENTICATION]: "optional" })),
    passes("others, and null", withConfigs({ path: { repo: ["/a"], data: null }, "node.attr.disk": "required" })),
  ],
});

const FIPS = "xpack.security.fips_mode.enabled";

// Only one setting ends in these two words, so the text tells it in all of its eight spellings.
const usesFips = ({ config }: NodeSet): Bool => textOf(config).matches(/fips_mode(\.|"?: ?\{"?)enabled"?: ?"?true/);

const fipsUniform = rule({
  id: "es-fips-uniform",
  severity: "warn",
  description: "FIPS mode is on in all node sets or in none, unless a StackConfigPolicy evens it out.",
  source: `${VALIDATION}, fipsWarnings`,
  on: Elasticsearch,
  check: ({ spec: { nodeSets } }) =>
    forbid(
      allOf(nodeSets.some(usesFips), nodeSets.every(usesFips).not()),
      `${FIPS} is true in only some of them; set it in all`,
    ),
  fixtures: [
    flags(
      "one of two",
      withConfigs({ [FIPS]: true }, { [FIPS]: false }),
      `spec.nodeSets: ${FIPS} is true in only some`,
    ),
    passes("both", withConfigs({ [FIPS]: "true" }, { xpack: { security: { fips_mode: { enabled: true } } } })),
    passes("neither", withNodeSets({}, {})),
  ],
});

const sized = (name: string, own: object, resources: object): object =>
  withNodeSets({ resources, podTemplate: { spec: { containers: [{ name, image: "a", resources: own }] } } });
const memory = { limits: { memory: "4Gi" } };

const resourcesShadowed = rule({
  id: "es-resources-shadowed",
  severity: "warn",
  description:
    "CPU and memory are set in a node set's `resources` or in its container, as the first overrides the second.",
  source: `${VALIDATION}, shorthandResourcesOverrideWarning`,
  on: Elasticsearch,
  check: ({ spec }) =>
    spec.nodeSets.each((nodeSet) =>
      when(
        has(nodeSet.resources),
        podSpecOf(nodeSet)
          .containers.filter(({ name }) => name.eq("elasticsearch"))
          .each(({ resources }) =>
            listOf("requests", "limits").each((side) =>
              listOf("cpu", "memory").each((name) =>
                forbid(
                  allOf(has(untyped(nodeSet.resources).get(side, name)), has(untyped(resources).get(side, name))),
                  "overrides the amount in the elasticsearch container; keep one",
                ),
              ),
            ),
          ),
      ),
    ),
  fixtures: [
    flags("memory twice", sized("elasticsearch", memory, memory), "nodeSets[main].resources.limits.memory: overrides"),
    passes(
      "other amounts",
      sized("elasticsearch", memory, { limits: { cpu: 1, memory: null }, requests: { memory: "4Gi" } }),
    ),
    passes("a sidecar", sized("proxy", memory, memory)),
    passes("no resources", withNodeSets({})),
  ],
});

export const settingRules = [reservedSettings, fipsUniform, resourcesShadowed];
