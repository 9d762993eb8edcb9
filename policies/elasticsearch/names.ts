import {
  allOf,
  anyOf,
  check,
  choose,
  dictOf,
  flags,
  forbid,
  listOf,
  msg,
  not,
  passes,
  rule,
  text,
  unique,
  untyped,
} from "vapsmith";
import type { Bool } from "vapsmith";
import { DNS_LABEL_FORM, isDnsLabel } from "../pod/index.ts";
import {
  OTHERS,
  agent,
  beat,
  claim,
  cluster,
  fleetServer,
  kibana,
  logstash,
  named,
  withClaims,
  withNodeSets,
} from "./samples.ts";
import { claimNames, holdersOf, member, type Member } from "./stack.ts";
import { Elasticsearch } from "./shapes.generated.ts";

const source = "pkg/apis/elasticsearch/v1/name.go, ValidateNames";

const nameLength = rule({
  id: "es-name-length",
  description: "A name has at most 36 characters, as the names of its Secrets and Services are made from it.",
  source,
  on: member,
  operations: ["CREATE"],
  check: ({ metadata: { name } }) => check(name.size().lte(36), msg`has ${name.size()} characters; the limit is 36`),
  fixtures: [
    flags("37 characters", cluster({ "metadata.name": "a".repeat(37) }), "metadata.name: has 37 characters"),
    ...OTHERS.map(([kind, sample]) => flags(kind, named("a".repeat(37), sample()), "the limit is 36")),
    passes("36 characters", cluster({ "metadata.name": "a".repeat(36) })),
  ],
});

const nodeSetNameUnique = rule({
  id: "es-nodeset-name-unique",
  description: "No two node sets share a name.",
  source,
  on: Elasticsearch,
  check: ({ spec }) => unique(spec.nodeSets, (nodeSet) => nodeSet.name),
  fixtures: [
    flags("a repeated name", withNodeSets({}, { name: "main" }), 'nodeSets[main].name: "main" is used more than once'),
    passes("two names", withNodeSets({}, {})),
  ],
});

const nodeSetNameSyntax = rule({
  id: "es-nodeset-name-syntax",
  description: "A node set's name can end the name of a StatefulSet and of its Service.",
  source,
  on: Elasticsearch,
  check: ({ spec }) =>
    spec.nodeSets.each(({ name }) =>
      check(isDnsLabel(name), msg`"${name}" is no node set name; use ${DNS_LABEL_FORM}`),
    ),
  fixtures: [
    ...["dataHot", "data_hot", "data.hot"].map((name) =>
      flags(name, withNodeSets({ name }), `"${name}" is no node set name`),
    ),
    passes("a digit first", withNodeSets({ name: "1-hot" })),
  ],
});

const long = (count: number): object =>
  cluster({ "metadata.name": "a".repeat(30), "spec.nodeSets": [{ name: "b".repeat(17), count }] });

const statefulSetNameLength = rule({
  id: "es-statefulset-name-length",
  description: "The name of a node set's StatefulSet leaves room for a pod's number and a revision hash in a label.",
  source,
  on: Elasticsearch,
  check: ({ metadata, spec }) =>
    spec.nodeSets.each(({ name, count }) => {
      const statefulSet = text`${metadata.name}-es-${name}`;
      return check(
        statefulSet.plus(count.asText()).size().lte(52),
        msg`the StatefulSet name "${statefulSet}" and the digits of count exceed 52 characters; shorten the node set's name`,
        name,
      );
    }),
  fixtures: [flags("two digits", long(10), "exceed 52 characters"), passes("one digit", long(9))],
});

const hasService = ({ kind, spec }: Member): Bool => anyOf(not(kind.in(["Beat", "Agent"])), spec.fleetServerEnabled);

const nameWithoutDot = rule({
  id: "es-name-without-dot",
  description: "The name of an object that gets a Service has no dot, which the name of a Service cannot have.",
  source: "pkg/controller/common/name, Namer",
  on: member,
  check: (object) =>
    forbid(
      allOf(object.metadata.name.contains("."), hasService(object)),
      "starts the name of a Service; remove its dots",
    ),
  fixtures: [
    ...Object.entries({ cluster, kibana, fleetServer }).map(([kind, sample]) =>
      flags(kind, named("logs.eu", sample()), "metadata.name: starts the name of a Service"),
    ),
    ...Object.entries({ beat, agent }).map(([kind, sample]) => passes(kind, named("logs.eu", sample()))),
    passes("a hyphen", named("logs-eu", cluster())),
  ],
});

const serviceNames = rule({
  id: "es-service-names",
  severity: "warn",
  description:
    "A Service's name starts with a letter, as all but the newest Kubernetes demand, and no node set takes the name of a cluster's own Service.",
  source: "pkg/controller/elasticsearch/nodespec, HeadlessServiceName",
  on: member,
  check: (object) => [
    forbid(
      allOf(object.metadata.name.matches("^[0-9]"), hasService(object)),
      "starts the name of a Service, which most clusters refuse with a digit first",
    ),
    object.spec.nodeSets.each(({ name }) =>
      forbid(
        name.in(["http", "internal-http", "transport", "remote-cluster"]),
        msg`ECK has a Service of its own that ends in -es-${name}; rename the node set`,
      ),
    ),
  ],
  fixtures: [
    flags("a digit first", named("1st", kibana()), "metadata.name: starts the name of a Service"),
    flags("a node set called http", withNodeSets({ name: "http" }), "nodeSets[http].name: ECK has a Service"),
    passes("no Service", named("1st", beat())),
    passes("other names", named("logs-1", cluster())),
  ],
});

const claimName = rule({
  id: "es-claim-name",
  description: "A claim's name is a DNS label, as it becomes the name of a volume.",
  source: "pkg/controller/elasticsearch/nodespec, buildVolumes",
  on: member,
  check: (object) =>
    holdersOf(object).each(({ volumeClaimTemplates }) =>
      claimNames(volumeClaimTemplates).each((name) =>
        check(isDnsLabel(name), msg`"${name}" is no volume name; use ${DNS_LABEL_FORM}`),
      ),
    ),
  fixtures: [
    flags("a dot", withClaims(claim(), claim("cold.store")), 'metadata.name: "cold.store" is no volume name'),
    flags("no name", logstash({ volumeClaimTemplates: [claim("")] }), '"" is no volume name'),
    passes("a label", logstash({ volumeClaimTemplates: [claim("queue")] })),
  ],
});

const refs = (field: string, ...names: readonly string[]): object => ({
  elasticsearchRefs: names.map((name, index) => ({ name: `es-${index}`, [field]: name })),
});
const pipelines = (...ids: readonly string[]): object =>
  logstash({ pipelines: ids.map((id) => ({ "pipeline.id": id })) });
const twice = (item: object): object[] => [item, item];

const nameRepeated = rule({
  id: "es-name-repeated",
  severity: "warn",
  description:
    "Outputs, Logstash's clusters, Services and pipelines, remote clusters and claims have names of their own, as only one of a name counts.",
  source: "pkg/controller/agent, buildOutputConfig; pkg/controller/logstash, buildEnv and reconcileServices",
  on: member,
  check: (object) => {
    const { spec } = object;
    const keyed = listOf("elasticsearchRefs", "services", "pipelines", "remoteClusters");
    const keyIn = dictOf({
      services: "name",
      pipelines: "pipeline.id",
      remoteClusters: "name",
      Agent: "outputName",
      Logstash: "clusterName",
    });
    return [
      keyed.each((list) => {
        const key = keyIn.get(choose(keyIn.has(list), list, object.kind));
        return unique(untyped(spec).get(list).asList(), (item) => item.get(key).asString());
      }),
      holdersOf(object).each(({ volumeClaimTemplates }) => unique(volumeClaimTemplates, (own) => own.metadata.name)),
    ];
  },
  fixtures: [
    flags("outputs", agent(refs("outputName", "a", "a")), ['outputName: "a" is used more than once', "outputName"]),
    flags("clusters", logstash(refs("clusterName", "a", "a")), ["clusterName", "clusterName"]),
    flags("Services", logstash({ services: twice({ name: "api" }) }), 'services[0].name: "api"'),
    flags("pipelines", pipelines("main", "main"), 'pipeline.id: "main"'),
    flags("remote clusters", cluster({ "spec.remoteClusters": twice({ name: "a" }) }), "remoteClusters[0].name"),
    flags("claims", withClaims(...twice(claim())), '"elasticsearch-data" is used more than once'),
    passes("two names", pipelines("main", "audit")),
    passes("two claims", withClaims(claim(), claim("spare"))),
  ],
});

export const nameRules = [
  nameLength,
  nameWithoutDot,
  serviceNames,
  nodeSetNameUnique,
  nodeSetNameSyntax,
  statefulSetNameLength,
  claimName,
  nameRepeated,
];
