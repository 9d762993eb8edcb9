import {
  allOf,
  anyOf,
  choose,
  flags,
  forbid,
  has,
  listOf,
  msg,
  not,
  passes,
  rule,
  text,
  textOf,
  unless,
  untyped,
  when,
} from "vapsmith";
import type { Bool, Check, Checks, List, Str, Unknown } from "vapsmith";
import { annotated, apmServer, beat, kibana, logstash, withConfigs, withNodeSets } from "./samples.ts";
import { Elasticsearch, Logstash, type NodeSet } from "./shapes.generated.ts";
import { VALIDATION, isFilled, member, podSpecOf } from "./stack.ts";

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

/** The server compiles a pattern sooner than a list, so each level tests "name=value" against this one. */
const MANAGED = new RegExp(
  [
    String.raw`^(cluster\.(name|initial_master_nodes)|discovery\.seed_(hosts|providers)|network\.(publish_)?host|node\.name|path\.(data|logs))=`,
    String.raw`^xpack\.security\.((authc\.reserved_realm\.|(http|transport)\.ssl\.)?enabled=|http\.ssl\.(key=|certificate=|client_authentication=required$)|transport\.ssl\.verification_mode=)`,
  ].join("|"),
);

/** Checks the settings down to some depth, dotted, nested or both, each with its dotted name. */
function eachSetting(
  parent: Unknown,
  depth: number,
  checks: (name: Str, value: Unknown) => Checks,
  above?: Str,
): Check {
  return parent.asDict().each((value, key) => {
    const name = above?.plus(".", key) ?? key;
    return [checks(name, value), depth > 1 ? eachSetting(value, depth - 1, checks, name) : []];
  });
}

/** The ways to write a setting, each as the keys that lead to it. */
function spellingsOf([first = "", ...rest]: readonly string[]): string[][] {
  if (rest.length === 0) return [[first]];
  return spellingsOf(rest).flatMap(([next, ...below]) => [
    [`${first}.${next}`, ...below],
    [first, `${next}`, ...below],
  ]);
}

/** The values of a setting, however it is written. The CEL doubles with each dot. */
const valuesOf = (config: Unknown, name: string): List<Unknown> =>
  listOf(...spellingsOf(name.split(".")).map(([key = "", ...keys]) => config.get(key, ...keys)));

const reservedSettings = rule({
  id: "es-reserved-settings",
  severity: "warn",
  description: "`config` leaves alone the settings that ECK manages.",
  source: `${VALIDATION}, noUnsupportedSettings`,
  on: Elasticsearch,
  check: ({ spec }) =>
    spec.nodeSets.each(({ config }) =>
      eachSetting(config, CLIENT_AUTHENTICATION.split(".").length, (name, value) =>
        forbid(
          allOf(has(value), text`${name}=${value.asString()}`.matches(MANAGED)),
          msg`${name} is managed by ECK; remove it`,
          value,
        ),
      ),
    ),
  fixtures: [
    ...RESERVED.map((name) =>
      flags(name, withConfigs({ [name]: "a" }), `nodeSets[main].config.${name}: ${name} is managed`),
    ),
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

const BOOTSTRAPPED = "elasticsearch.k8s.elastic.co/cluster-uuid";
const singleNode = { "discovery.type": "single-node" };
const withEnv = (container: string, name: string, value: string): object =>
  withNodeSets({ podTemplate: { spec: { containers: [{ name: container, image: "a", env: [{ name, value }] }] } } });

const singleNodeDiscovery = rule({
  id: "es-single-node-discovery",
  description:
    "A new cluster does not set `discovery.type: single-node`, with which a node refuses the `cluster.initial_master_nodes` that ECK adds.",
  source: "pkg/controller/elasticsearch/version/zen2, SetupInitialMasterNodes",
  on: Elasticsearch,
  operations: ["CREATE"],
  check: ({ metadata, spec }) =>
    unless(
      metadata.annotations.has(BOOTSTRAPPED),
      spec.nodeSets.each((nodeSet) => {
        // The image turns a variable with a dot in its name into a setting.
        const variables = podSpecOf(nodeSet)
          .containers.filter(({ name }) => name.eq("elasticsearch"))
          .flatMap(({ env }) => env.filter(({ name }) => name.eq("discovery.type")));
        const checkType = (value: Unknown): Check =>
          forbid(
            value.eq("single-node"),
            "ECK's nodes do not start with discovery.type: single-node; remove it, as count: 1 is enough",
          );
        return when(
          nodeSet.count.gt(0),
          valuesOf(nodeSet.config, "discovery.type").each(checkType),
          variables.each(({ value }) => checkType(untyped(value))),
        );
      }),
    ),
  fixtures: [
    flags("dotted", withConfigs(singleNode), "nodeSets[main].config.discovery.type: ECK's nodes do not start"),
    flags("nested", withConfigs({ discovery: { type: "single-node" } }), "config.discovery.type"),
    flags("a variable", withEnv("elasticsearch", "discovery.type", "single-node"), "env[discovery.type].value"),
    passes("the default", withConfigs({ "discovery.type": "multi-node" })),
    passes("another variable", withEnv("elasticsearch", "MODE", "single-node")),
    passes("a sidecar", withEnv("proxy", "discovery.type", "single-node")),
    passes("no node", withNodeSets({}, { count: 0, config: singleNode })),
    passes("a cluster that has formed", annotated(BOOTSTRAPPED, "a1", { "spec.nodeSets[0].config": singleNode })),
  ],
});

const api = (enabled: unknown, tls?: object, name = "api"): object =>
  logstash({
    config: { "api.ssl": { enabled } },
    services: [{ name, tls, service: { spec: { ports: [{ port: 9600 }] } } }],
  });
const noTls = { selfSignedCertificate: { disabled: true } };

const logstashApiTls = rule({
  id: "es-logstash-api-tls",
  description: "Logstash's `api.ssl.enabled` agrees with the TLS of its Service `api`, or ECK makes no pod.",
  source: "pkg/controller/logstash, checkTLSConfig",
  on: Logstash,
  check: ({ spec }) => {
    const isOff = spec.services.some(({ name, tls }) =>
      allOf(name.eq("api"), tls.selfSignedCertificate.disabled, tls.certificate.secretName.isEmpty()),
    );
    return valuesOf(spec.config, "api.ssl.enabled").each((value) =>
      forbid(
        value.asText().eq(choose(isOff, "true", "false")),
        "contradicts the TLS of the Service api, which is on by default; remove it, and set tls under services",
      ),
    );
  },
  fixtures: [
    flags(
      "off by the setting alone",
      logstash({ config: { "api.ssl.enabled": false } }),
      "api.ssl.enabled: contradicts",
    ),
    flags("on by the setting alone", api("true", noTls), "contradicts"),
    flags("off in another Service", api(false, noTls, "beats"), "contradicts"),
    passes("off in both", api(false, noTls)),
    passes("on in both", api(true)),
    passes("a certificate of one's own", api(true, { ...noTls, certificate: { secretName: "tls" } })),
    passes("a variable", api("${API_TLS}")),
  ],
});

const referring = { elasticsearchRef: { name: "logs" } };

const settingBesideRef = rule({
  id: "es-setting-beside-ref",
  severity: "warn",
  description:
    "Beside an `elasticsearchRef`, Kibana has no hosts or user of its own, and a Beat or an APM Server no second output.",
  source: "pkg/controller/kibana, NewConfigSettings; pkg/controller/beat/common, buildOutputConfig",
  on: member,
  check: ({ spec }) =>
    when(
      // The usual way to choose between outputs is to turn one off.
      allOf(
        isFilled(spec.elasticsearchRef),
        not(textOf(spec.config).matches(/(elasticsearch\.|elasticsearch"?: ?\{"?)enabled"?: ?"?false/)),
      ),
      eachSetting(spec.config, 2, (name, value) =>
        forbid(
          name.matches(
            /^(elasticsearch\.(hosts|username)|output\.(logstash|kafka|redis)(\.hosts)?|output\.(file|console))$/,
          ),
          "is merged with what ECK sets for elasticsearchRef, and contradicts it; keep one",
          value,
        ),
      ),
    ),
  fixtures: [
    flags("Kibana's user", kibana({ ...referring, config: { "elasticsearch.username": "a" } }), "username: is merged"),
    flags(
      "a Beat's output",
      beat({ ...referring, config: { output: { logstash: { hosts: ["a"] } } } }),
      "output.logstash",
    ),
    flags("APM's output", apmServer({ ...referring, config: { "output.kafka.hosts": ["a"] } }), "output.kafka.hosts"),
    passes("no reference", beat({ config: { "output.logstash.hosts": ["a"] } })),
    passes(
      "one turned off",
      beat({ ...referring, config: { "output.console": {}, "output.elasticsearch.enabled": false } }),
    ),
    passes("more for the same output", beat({ ...referring, config: { "output.elasticsearch.worker": 2 } })),
  ],
});

const settingConflict = rule({
  id: "es-setting-conflict",
  description:
    "No key of `config` has a plain value while another puts a setting under it, as ECK cannot merge the two.",
  source: "pkg/controller/common/settings, NewCanonicalConfigFrom",
  on: member,
  check: (object) =>
    listOf(object.spec.config)
      .concat(object.spec.nodeSets.map((nodeSet) => nodeSet.config))
      .each((config) =>
        config.asDict().each((value, key) => {
          const above = key.find(/^[-\w.]+\./).find(/.*[^.]/);
          const other = config.get(above);
          return forbid(
            anyOf(other.isString(), other.isNumber(), other.isBool()),
            msg`${above} has a plain value, so no setting can be under it; remove one`,
            value,
          );
        }),
      ),
  fixtures: [
    flags(
      "a switch",
      kibana({ config: { "server.ssl": true, "server.ssl.key": "a" } }),
      "server.ssl.key: server.ssl has a plain",
    ),
    flags("a word", withConfigs({ "node.attr.disk": "ssd", "node.attr.disk.size": 1 }), "node.attr.disk has"),
    flags("a number", logstash({ config: { queue: 1, "queue.type": "persisted" } }), "queue has"),
    passes("a map", kibana({ config: { server: { name: "a" }, "server.port": 5601 } })),
    passes("null", kibana({ config: { server: null, "server.name": "a" } })),
  ],
});

export const settingRules = [
  reservedSettings,
  singleNodeDiscovery,
  logstashApiTls,
  settingBesideRef,
  settingConflict,
  fipsUniform,
];
