import { check, flags, msg, passes, rule, text, unique } from "vapsmith";
import { DNS_SUBDOMAIN_FORM, isDnsSubdomain } from "../pod/index.ts";
import { cluster, withNodeSets } from "./samples.ts";
import { Elasticsearch } from "./shapes.generated.ts";

const source = "pkg/apis/elasticsearch/v1/name.go, ValidateNames";

const nameLength = rule({
  id: "es-name-length",
  description: "A cluster's name has at most 36 characters, as the names of its Secrets and Services are made from it.",
  source,
  on: Elasticsearch,
  operations: ["CREATE"],
  check: ({ metadata: { name } }) => check(name.size().lte(36), msg`has ${name.size()} characters; the limit is 36`),
  fixtures: [
    flags("37 characters", cluster({ "metadata.name": "a".repeat(37) }), "metadata.name: has 37 characters"),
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
  description: "A node set's name can end the name of a StatefulSet.",
  source,
  on: Elasticsearch,
  check: ({ spec }) =>
    spec.nodeSets.each(({ name }) =>
      check(isDnsSubdomain(name), msg`"${name}" is no node set name; use ${DNS_SUBDOMAIN_FORM}`),
    ),
  fixtures: [
    ...["dataHot", "data_hot"].map((name) => flags(name, withNodeSets({ name }), `"${name}" is no node set name`)),
    flags("254 characters", withNodeSets({ name: "a".repeat(254) }), "is no node set name"),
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

export const nameRules = [nameLength, nodeSetNameUnique, nodeSetNameSyntax, statefulSetNameLength];
