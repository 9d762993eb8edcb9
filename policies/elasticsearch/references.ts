import { allOf, anyOf, check, flags, forbid, isSet, listOf, not, passes, rule, untyped } from "vapsmith";
import type { Bool, Checks, List } from "vapsmith";
import { agent, apmServer, beat, fleetAgent, kibana, logstash, ofVersion } from "./samples.ts";
import { Agent, Kibana, shapes, type ElasticsearchRefsHolder, type KibanaRef } from "./shapes.generated.ts";
import { COMMON, isBelow, isFilled, isMonitored, member, type Member } from "./stack.ts";

const monitoringOf = ({ spec: { monitoring } }: Member): List<ElasticsearchRefsHolder> =>
  listOf(monitoring.metrics, monitoring.logs);

const monitored = (what: string, refs: readonly object[], version = "8.15.0"): object =>
  ofVersion(version, { [`spec.monitoring.${what}.elasticsearchRefs`]: refs });

const monitoringVersion = rule({
  id: "es-monitoring-version",
  description: "Stack monitoring is used from version 7.14.0 on only.",
  source: "pkg/controller/common/stackmon/validations, Validate",
  on: member,
  check: (object) =>
    monitoringOf(object).each((holder) =>
      forbid(
        allOf(isMonitored(holder), isBelow(object.spec.version, "7.14.0-SNAPSHOT")),
        "needs version 7.14.0 or later",
      ),
    ),
  fixtures: [
    flags("7.13", monitored("logs", [{ name: "a" }], "7.13.4"), "logs.elasticsearchRefs: needs version 7.14.0"),
    passes("a snapshot of 7.14", monitored("metrics", [{ name: "a" }], "7.14.0-SNAPSHOT")),
    passes("no reference", monitored("metrics", [], "7.13.4")),
    passes("an empty reference", monitored("metrics", [{}], "7.13.4")),
  ],
});

const monitoringOneRef = rule({
  id: "es-monitoring-one-ref",
  description: "Metrics go to one cluster, and so do logs.",
  source: "pkg/controller/common/stackmon/validations, Validate",
  on: member,
  check: (object) =>
    monitoringOf(object).each((holder) =>
      forbid(allOf(holder.elasticsearchRefs.size().gt(1), isMonitored(holder)), "has several references; keep one"),
    ),
  fixtures: [
    flags("two", monitored("metrics", [{ name: "a" }, { secretName: "b" }]), "metrics.elasticsearchRefs: has several"),
    flags(
      "Logstash",
      logstash({ monitoring: { logs: { elasticsearchRefs: [{ name: "a" }, { name: "b" }] } } }),
      "has several",
    ),
    passes("one", monitored("logs", [{ name: "a" }])),
    passes("one beside an empty one", monitored("logs", [{ name: "a" }, {}])),
  ],
});

const metrics = { monitoring: { metrics: { elasticsearchRefs: [{ name: "a" }] } } };

const kibanaMetrics = rule({
  id: "es-kibana-metrics-ref",
  description: "A Kibana that sends metrics has an `elasticsearchRef`, whose user collects them.",
  source: "pkg/apis/kibana/v1, checkMonitoring",
  on: Kibana,
  check: ({ spec }) =>
    check(
      isMonitored(spec.monitoring.metrics).implies(isFilled(spec.elasticsearchRef)),
      "is needed beside monitoring.metrics",
      spec.elasticsearchRef,
    ),
  fixtures: [
    flags("none", kibana(metrics), "spec.elasticsearchRef: is needed"),
    passes("one", kibana({ ...metrics, elasticsearchRef: { secretName: "a" } })),
    passes("an empty reference", kibana({ monitoring: { metrics: { elasticsearchRefs: [{}] } } })),
    passes("no metrics", kibana()),
  ],
});

/** `needsName` is what else goes only with a name. */
const checkRef = ({ name, secretName, namespace, serviceName }: KibanaRef, needsName: Bool | false = false): Checks => [
  forbid(allOf(isSet(secretName), isSet(name)), "cannot stand beside name; keep one"),
  forbid(
    allOf(name.isEmpty(), anyOf(isSet(namespace.plus(serviceName)), needsName)),
    "is needed beside any field but secretName",
  ),
];

const monitoringRefShape = rule({
  id: "es-monitoring-ref-shape",
  description: "A monitoring reference names either a cluster, with its namespace and service, or a Secret.",
  source: `${COMMON}, ObjectSelector.IsValid`,
  on: member,
  check: (object) =>
    monitoringOf(object).each(({ elasticsearchRefs }) => elasticsearchRefs.each((ref) => checkRef(ref))),
  fixtures: [
    flags("both names", monitored("logs", [{ name: "a", secretName: "b" }]), "secretName: cannot stand beside name"),
    flags("a Secret with a namespace", monitored("logs", [{ secretName: "b", namespace: "c" }]), "name: is needed"),
    flags("a service alone", monitored("metrics", [{ serviceName: "c" }]), "name: is needed"),
    passes("a cluster", monitored("logs", [{ name: "a", namespace: "b", serviceName: "c" }])),
    passes("a Secret", monitored("logs", [{ secretName: "a" }])),
  ],
});

const SINGLE_REFS = ["elasticsearchRef", "kibanaRef", "enterpriseSearchRef", "packageRegistryRef", "fleetServerRef"];
const Ref = shapes.type("FleetServerRef");
const certified = { secretName: "a", clientCertificateSecretName: "b" };

const refShape = rule({
  id: "es-ref-shape",
  description: "Any other reference, too, names either an object of ECK or a Secret.",
  source: `${COMMON}, ObjectSelector.IsValid`,
  on: member,
  check: ({ spec }, context) =>
    listOf(...SINGLE_REFS)
      .map((field) => untyped(spec).get(field).as(Ref))
      .concat(spec.elasticsearchRefs.map((ref) => untyped(ref).as(Ref)))
      .each((ref) =>
        checkRef(
          ref,
          allOf(isSet(ref.clientCertificateSecretName), not(allOf(context.is(Agent), isSet(spec.elasticsearchRefs)))),
        ),
      ),
  fixtures: [
    flags(
      "both names",
      kibana({ elasticsearchRef: { name: "a", secretName: "b" } }),
      "elasticsearchRef.secretName: cannot",
    ),
    flags("a namespace alone", beat({ kibanaRef: { namespace: "a" } }), "spec.kibanaRef.name: is needed"),
    flags("a service alone", fleetAgent({ fleetServerRef: { serviceName: "a" } }), "fleetServerRef.name"),
    flags("a certificate for a Secret", apmServer({ elasticsearchRef: certified }), "elasticsearchRef.name"),
    flags(
      "in a list",
      logstash({ elasticsearchRefs: [{ clusterName: "a", ...certified }] }),
      "elasticsearchRefs[0].name",
    ),
    flags(
      "a certificate for a Fleet Server's Secret",
      fleetAgent({ fleetServerRef: certified }),
      "fleetServerRef.name",
    ),
    passes("an Agent's output, whose certificate the webhook ignores", agent({ elasticsearchRefs: [certified] })),
    passes("an object", kibana({ elasticsearchRef: { name: "a", namespace: "b" }, enterpriseSearchRef: {} })),
    passes("a Secret", kibana({ elasticsearchRef: { secretName: "a" } })),
  ],
});

export const referenceRules = [monitoringVersion, monitoringOneRef, kibanaMetrics, monitoringRefShape, refShape];
