import { allOf, anyOf, check, flags, forbid, has, isSet, listOf, msg, passes, rule, when } from "vapsmith";
import { LABEL_FORM, isLabelValue, isQualifiedName } from "../pod/index.ts";
import { BEAT_TYPES } from "./pod-sources.ts";
import { agent, beat, cluster, kibana, logstash, statefulAgent, withNodeSets } from "./samples.ts";
import { Agent, Beat, Logstash } from "./shapes.generated.ts";
import { holdersOf, member, podSpecOf } from "./stack.ts";

// The workloads and Services that ECK makes of an object.

const oneWorkload = rule({
  id: "es-one-workload",
  description: "A Beat or an Agent runs as exactly one kind of workload.",
  source: "pkg/apis/beat/v1beta1 and pkg/apis/agent/v1alpha1, checkSpec",
  on: member,
  check: (object, context) =>
    forbid(
      allOf(context.is(Beat, Agent), holdersOf(object).size().neq(1)),
      "needs exactly one of daemonSet, deployment and, for an Agent, statefulSet",
      object.spec,
    ),
  fixtures: [
    flags("two", beat({ deployment: {} }), "spec: needs exactly one of daemonSet"),
    flags("none", agent({ daemonSet: undefined }), "needs exactly one"),
    passes("an empty one", statefulAgent({})),
    passes("node sets", withNodeSets({}, {})),
  ],
});

const beatType = rule({
  id: "es-beat-type",
  description: "A Beat's type can name its container and its Secret, and comes with an image unless ECK knows it.",
  source: "pkg/apis/beat/v1beta1, checkBeatType and checkImageIfTypeUnknown",
  on: Beat,
  check: ({ spec: { type, image } }) => [
    // With 20 characters, ECK cuts the name of the Secret off at a hyphen.
    check(
      type.matches("^[a-z0-9]([-a-z0-9]{0,17}[a-z0-9])?$"),
      msg`"${type}" is no type; use up to 19 lower-case letters, digits and inner hyphens`,
    ),
    check(anyOf(isSet(image), type.in(BEAT_TYPES)), msg`is missing, and ECK has none for the type "${type}"`),
  ],
  fixtures: [
    ...["Filebeat", "my_beat", "a".repeat(20)].map((type) => flags(type, beat({ type, image: "a" }), "is no type")),
    flags("a typo", beat({ type: "filbeat" }), 'spec.image: is missing, and ECK has none for the type "filbeat"'),
    passes("a known type", beat()),
    passes("another, with its image", beat({ type: "a".repeat(19), image: "a" })),
  ],
});

const running = (spec: object): object => kibana({ podTemplate: { spec } });

const podKeepsRunning = rule({
  id: "es-pod-keeps-running",
  description: "A pod template has no restart policy but `Always` and no deadline, as in any workload that ECK makes.",
  source: "k8s.io/kubernetes/pkg/apis/apps/validation",
  on: member,
  check: (object) =>
    holdersOf(object).each((holder) => {
      const { restartPolicy, activeDeadlineSeconds } = podSpecOf(holder);
      return [
        check(restartPolicy.in(["", "Always"]), "can only be Always"),
        forbid(has(activeDeadlineSeconds), "is only for Jobs; remove it"),
      ];
    }),
  fixtures: [
    flags("a policy", running({ restartPolicy: "OnFailure" }), "spec.restartPolicy: can only be Always"),
    flags("a deadline", running({ activeDeadlineSeconds: 60 }), "activeDeadlineSeconds: is only for Jobs"),
    passes("Always", running({ restartPolicy: "Always" })),
    passes("nothing", kibana()),
  ],
});

const serving = (name: string, spec: object = { ports: [{ port: 5044 }] }): object =>
  logstash({ services: [{ name, service: { spec } }] });

const logstashService = rule({
  id: "es-logstash-service",
  description: "Each Service of a Logstash has a name that can end that of a Service, and ports unless it is `api`.",
  source: "pkg/controller/logstash, newService",
  on: Logstash,
  check: ({ spec }) =>
    spec.services.each(({ name, service: { spec: own } }) => [
      // ECK cuts off what follows the 23rd character.
      check(
        name.matches("^[-a-z0-9]{0,22}[a-z0-9]$|^[-a-z0-9]{22}[a-z0-9]"),
        msg`"${name}" is no Service name; use up to 23 lower-case letters, digits and inner hyphens`,
      ),
      check(
        anyOf(isSet(own.ports), name.eq("api"), own.clusterIP.eq("None"), own.type.eq("ExternalName")),
        "is missing; only the Service api has a default",
      ),
    ]),
  fixtures: [
    ...["", "beats_in", `${"a".repeat(22)}-b`].map((name) => flags(`"${name}"`, serving(name), "is no Service name")),
    flags("no port", serving("beats", {}), "services[beats].service.spec.ports: is missing"),
    passes("a name that is cut", serving("a".repeat(30))),
    passes("the API", serving("api", {})),
    passes("headless", serving("beats", { clusterIP: "None" })),
    passes("an alias", serving("beats", { type: "ExternalName", externalName: "a.example.com" })),
  ],
});

const exposed = (service: object): object => kibana({ http: { service } });
const ports = (...names: readonly string[]): object => ({
  spec: { ports: names.map((name, index) => ({ name, port: 80 + index })) },
});

const serviceTemplate = rule({
  id: "es-service-template",
  description: "The template of a Service has valid labels, and a name for each of several ports.",
  source: "k8s.io/kubernetes/pkg/apis/core/validation, ValidateService",
  on: member,
  check: ({ spec }) =>
    listOf(spec.http.service, spec.transport.service)
      .concat(spec.services.map(({ service }) => service))
      .each(({ metadata, spec: { ports: own } }) => [
        metadata.labels.each((value, key) =>
          check(
            allOf(isLabelValue(value), isQualifiedName(key)),
            `is no label; for its key and value use ${LABEL_FORM}`,
          ),
        ),
        when(
          own.size().gt(1),
          own.each(({ name }) => check(isSet(name), "is missing; each of several ports needs one")),
        ),
      ]),
  fixtures: [
    flags(
      "a value",
      exposed({ metadata: { labels: { team: "a b" } } }),
      "http.service.metadata.labels.team: is no label",
    ),
    flags("a key", cluster({ "spec.transport.service.metadata.labels[a b]": "c" }), "transport.service"),
    flags("a port", logstash({ services: [{ name: "beats", service: ports("a", "") }] }), "name: is missing"),
    passes("one port", exposed({ metadata: { labels: { team: "a" } }, ...ports("") })),
    passes("two ports", exposed(ports("a", "b"))),
  ],
});

export const workloadRules = [oneWorkload, beatType, podKeepsRunning, logstashService, serviceTemplate];
