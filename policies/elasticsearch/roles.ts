import {
  allOf,
  anyOf,
  check,
  choose,
  flags,
  forbid,
  has,
  isSet,
  listOf,
  msg,
  not,
  passes,
  rule,
  text,
  when,
} from "vapsmith";
import type { Bool, Check, Checks, Str, Unknown } from "vapsmith";
import { VALIDATION, isBelow } from "./stack.ts";
import { ofVersion, withConfigs, withNodeSets } from "./samples.ts";
import { Elasticsearch, type NodeSet } from "./shapes.generated.ts";

const source = `${VALIDATION}, hasCorrectNodeRoles`;

/** The settings under `node` that `node.roles` replaced. */
const SWITCHES = ["master", "data", "ingest", "ml", "transform", "voting_only", "remote_cluster_client"];

/** `node.NAME`, whether it is written with a dot or nested. */
function nodeSetting({ config }: NodeSet, name: Str | string): Unknown {
  const dotted = config.get(typeof name === "string" ? `node.${name}` : text`node.${name}`);
  return choose(has(dotted), dotted, config.get("node", name));
}

const eachSwitch = (nodeSet: NodeSet, checks: (value: Unknown, name: Str) => Checks): Check =>
  when(
    has(nodeSet.config),
    listOf(...SWITCHES).each((name) => checks(nodeSetting(nodeSet, name), name)),
  );

function canBeMaster(nodeSet: NodeSet): Bool {
  const roles = nodeSetting(nodeSet, "roles");
  const lists = (role: string): Bool => roles.asList().some((item) => item.eq(role));
  // ECK reads a switch with Go's ParseBool.
  const isOff = nodeSetting(nodeSet, "master").asText().matches("^(0|f|F|false|False|FALSE)$");
  const onlyVotes = nodeSetting(nodeSet, "voting_only").asText().matches("^(1|t|T|true|True|TRUE)$");
  return choose(
    has(roles),
    roles.isList().implies(allOf(lists("master"), not(lists("voting_only")))),
    not(isOff, onlyVotes),
  );
}

const masterRequired = rule({
  id: "es-master-required",
  description: "Some node can be elected master.",
  source,
  on: Elasticsearch,
  essential: true,
  check: ({ spec }) =>
    check(
      spec.nodeSets.some((nodeSet) => allOf(nodeSet.count.gt(0), canBeMaster(nodeSet))),
      "has no master; give a node set a count above 0 and the role master, without voting_only",
    ),
  fixtures: [
    ...Object.entries({
      "data nodes only": { "node.roles": ["data"] },
      "no roles, nested": { node: { roles: [] } },
      "a master that only votes": { "node.roles": ["master", "voting_only"] },
      "the switch off": { "node.master": false },
      "the switch off, as text": { node: { master: "false" } },
      "the switch for voting only": { "node.voting_only": true },
    }).map(([name, config]) => flags(name, withConfigs(config), "spec.nodeSets: has no master")),
    flags("no master node", withNodeSets({ count: 0 }, { config: { "node.roles": ["data"] } }), "has no master"),
    passes("no settings", withNodeSets({})),
    passes("a master in the second set", withConfigs({ "node.roles": [] }, { node: { roles: ["data", "master"] } })),
    passes("switches", withConfigs({ "node.master": "true", "node.voting_only": false })),
    passes("roles that are no list", withConfigs({ "node.roles": "master" })),
  ],
});

const rolesNotMixed = rule({
  id: "es-roles-not-mixed",
  description: "A node set has `node.roles` or the older role switches, not both.",
  source,
  on: Elasticsearch,
  check: ({ spec }) =>
    spec.nodeSets.each((nodeSet) =>
      when(
        isSet(nodeSetting(nodeSet, "roles")),
        eachSwitch(nodeSet, (value, name) =>
          forbid(has(value), msg`node.${name} cannot stand beside node.roles; use node.roles alone`, nodeSet.config),
        ),
      ),
    ),
  fixtures: [
    flags("dotted", withConfigs({ "node.roles": ["master"], "node.ml": false }), "config: node.ml cannot stand beside"),
    flags("dotted and nested", withConfigs({ "node.roles": ["master"], node: { data: true } }), "node.data"),
    passes("a style for each node set", withConfigs({ "node.roles": ["master"] }, { "node.master": false })),
    passes("no roles beside a switch", withConfigs({}, { "node.roles": [], "node.data": true })),
  ],
});

const configured = (version: string, config: object): object =>
  ofVersion(version, { "spec.nodeSets[0].config": config });

const rolesNeed79 = rule({
  id: "es-roles-need-7-9",
  description: "`node.roles` is used from Elasticsearch 7.9.0 on only.",
  source,
  on: Elasticsearch,
  check: ({ spec }) =>
    when(
      isBelow(spec.version, "7.9.0"),
      spec.nodeSets.each((nodeSet) =>
        forbid(
          has(nodeSetting(nodeSet, "roles")),
          "node.roles needs version 7.9.0; use node.master and the like",
          nodeSet.config,
        ),
      ),
    ),
  fixtures: [
    flags("7.8", configured("7.8.1", { node: { roles: ["master"] } }), "config: node.roles needs version 7.9.0"),
    passes("7.9", configured("7.9.0", { "node.roles": ["master"] })),
    passes("7.8 with switches", configured("7.8.1", { "node.master": true })),
    passes("no version", configured("latest", { "node.roles": ["master"] }), { despite: ["es-version-syntax"] }),
  ],
});

const legacyRolesOn8 = rule({
  id: "es-legacy-roles-on-8",
  severity: "warn",
  description: "From version 8 on there is no role switch; ECK passes one on, and Elasticsearch then does not start.",
  source: "Elasticsearch 8.0 migration guide, legacy role settings",
  on: Elasticsearch,
  check: ({ spec }) =>
    when(
      spec.version.toVersion().major().gte(8),
      spec.nodeSets.each((nodeSet) =>
        eachSwitch(nodeSet, (value, name) =>
          forbid(has(value), msg`node.${name} was removed in version 8; use node.roles`, nodeSet.config),
        ),
      ),
    ),
  fixtures: [
    flags("8.0", configured("8.0.0", { "node.data": true }), "config: node.data was removed"),
    passes("7.17", configured("7.17.0", { "node.data": true })),
    passes("other settings", configured("8.0.0", { "node.store.allow_mmap": false })),
    passes("no config", ofVersion("8.0.0")),
  ],
});

const configShape = rule({
  id: "es-config-shape",
  description: "In `config`, `node` is a map and a role switch is a single value, or ECK cannot decode it.",
  source: "pkg/apis/elasticsearch/v1/elasticsearch_config.go, UnpackConfig",
  on: Elasticsearch,
  check: ({ spec }) =>
    spec.nodeSets.each((nodeSet) => {
      const node = nodeSet.config.get("node");
      return [
        forbid(allOf(isSet(node), not(node.isMap(), node.isList())), msg`expected settings under it, got "${node}"`),
        eachSwitch(nodeSet, (value, name) =>
          forbid(
            anyOf(isSet(value.asList()), isSet(value.asDict())),
            msg`node.${name} takes true or false`,
            nodeSet.config,
          ),
        ),
      ];
    }),
  fixtures: [
    flags("a word for node", withConfigs({ node: "master" }), 'config.node: expected settings under it, got "master"'),
    flags("a list for a switch", withConfigs({ "node.data": ["hot"] }), "node.data takes true or false"),
    flags("a map for a switch", withConfigs({ node: { ml: { enabled: true } } }), "node.ml takes"),
    passes("nested settings", withConfigs({ node: { data: true, attr: { zone: "a" } } })),
    passes("a list for node, which is left to ECK", withConfigs({ node: [{ data: true }] })),
    passes("no config", withNodeSets({})),
  ],
});

export const roleRules = [masterRequired, rolesNotMixed, rolesNeed79, legacyRolesOn8, configShape];
