import { allOf, anyOf, check, choose, flags, forbid, has, isSet, not, passes, rule, textOf, when } from "vapsmith";
import { agent, fleetAgent, fleetServer } from "./samples.ts";
import { Agent } from "./shapes.generated.ts";
import { isBelow, isFilled } from "./stack.ts";

const source = "pkg/apis/agent/v1alpha1/validations.go";

const ref = { name: "logs" };
const outputs = (...names: readonly string[]): object => ({
  elasticsearchRefs: names.map((outputName, index) => ({ name: `es-${index}`, outputName })),
});

const agentMode = rule({
  id: "es-agent-mode",
  description: "An Agent has only the references and configuration that its mode allows.",
  source,
  on: Agent,
  check: ({ spec }) => {
    const isFleet = spec.mode.eq("fleet");
    return [
      forbid(
        allOf(not(isFleet), anyOf(spec.fleetServerEnabled, isFilled(spec.fleetServerRef), isFilled(spec.kibanaRef))),
        "must be fleet for fleetServerEnabled, fleetServerRef or kibanaRef",
        spec.mode,
      ),
      forbid(
        allOf(isFleet, spec.elasticsearchRefs.size().gt(choose(spec.fleetServerEnabled, 1, 0))),
        "in fleet mode, only a Fleet Server has a reference, and only one",
        spec.elasticsearchRefs,
      ),
      forbid(
        allOf(isFleet, anyOf(has(spec.config), has(spec.configRef)), isBelow(spec.version, "8.13.0")),
        "must be 8.13.0 or later for config or configRef in fleet mode",
        spec.version,
      ),
    ];
  },
  fixtures: [
    ...Object.entries({ fleetServerEnabled: true, fleetServerRef: ref, kibanaRef: ref }).map(([field, value]) =>
      flags(`${field} when standalone`, agent({ [field]: value }), "spec.mode: must be fleet"),
    ),
    flags("an output in a fleet", fleetAgent(outputs("a")), "spec.elasticsearchRefs: in fleet mode"),
    flags("two for a Fleet Server", fleetServer(outputs("a", "b")), "and only one"),
    flags("config on 8.12", fleetAgent({ version: "8.12.2", config: {} }), "spec.version: must be 8.13.0"),
    flags("configRef on 8.12", fleetAgent({ version: "8.12.2", configRef: { secretName: "a" } }), "must be 8.13.0"),
    passes("standalone", agent({ version: "8.12.2", config: {}, kibanaRef: {}, ...outputs("a", "b") })),
    passes("in a fleet", fleetAgent({ config: {}, kibanaRef: ref, fleetServerRef: ref })),
    passes("a Fleet Server", fleetServer({ version: "8.12.2", kibanaRef: ref, ...outputs("") })),
  ],
});

// Go clients write the empty maps on the way, so only a value or what Go decodes as non-nil counts.
const HAS_CONTENT =
  /(selfSignedCertificate|labels|annotations|ports|selector)"?: ?[{[]|(type|secretName|clusterIP)"?: ?"?[A-Za-z0-9]|: ?true/;
const BEFORE_CLIENT_CERTIFICATES = /^(7|8\.(\d|1[0-8])|8\.19\.(\d|1[0-8])|9\.[0-2]|9\.3\.[0-7]|9\.4\.[0-3])\b/;

const certifying = (version: string): object =>
  fleetServer({ version, http: { tls: { client: { authentication: true } } } });

const fleetServerOnly = rule({
  id: "es-agent-fleet-server",
  description:
    "Only a Fleet Server has `http`, it refers to no other, and its version knows client certificates if it asks for them.",
  source,
  on: Agent,
  check: ({ spec }) => [
    forbid(
      allOf(not(spec.fleetServerEnabled), textOf(spec.http).matches(HAS_CONTENT)),
      "needs fleetServerEnabled",
      spec.http,
    ),
    forbid(
      allOf(spec.fleetServerEnabled, isFilled(spec.fleetServerRef)),
      "cannot stand beside fleetServerRef; keep one",
    ),
    forbid(
      allOf(spec.http.tls.client.authentication, spec.version.matches(BEFORE_CLIENT_CERTIFICATES)),
      "needs version 8.19.19, 9.3.8, 9.4.4 or 9.5.0, or a later patch",
    ),
  ],
  fixtures: [
    flags(
      "a Service",
      fleetAgent({ http: { service: { spec: { type: "NodePort" } } } }),
      "spec.http: needs fleetServerEnabled",
    ),
    flags("TLS", agent({ http: { tls: { selfSignedCertificate: {} } } }), "spec.http: needs"),
    flags("a reference", fleetServer({ fleetServerRef: ref }), "spec.fleetServerEnabled: cannot stand beside"),
    ...["8.15.0", "8.19.18", "9.2.9", "9.3.7", "9.4.3"].map((version) =>
      flags(version, certifying(version), "authentication: needs version"),
    ),
    ...["8.19.19", "9.3.10", "9.4.4-SNAPSHOT", "9.10.0"].map((version) => passes(version, certifying(version))),
    passes(
      "what a Go client writes",
      fleetAgent({
        fleetServerRef: ref,
        http: { service: { metadata: {}, spec: {} }, tls: { certificate: {}, client: {} } },
      }),
    ),
    passes("a Fleet Server's Service", fleetServer({ http: { service: { spec: { type: "NodePort" } } } })),
  ],
});

const agentOutputs = rule({
  id: "es-agent-outputs",
  description: "Of an Agent's several references each has an `outputName`, and at most one is `default`.",
  source,
  on: Agent,
  check: ({ spec: { elasticsearchRefs: refs } }) =>
    when(
      refs.size().gt(1),
      refs.each(({ outputName }) => check(isSet(outputName), "is missing; each of several references needs one")),
      forbid(
        refs
          .filter(({ outputName }) => outputName.eq("default"))
          .size()
          .gt(1),
        'only one outputName may be "default"',
        refs,
      ),
    ),
  fixtures: [
    flags("no name", agent(outputs("default", "")), "elasticsearchRefs[es-1].outputName: is missing"),
    flags("two defaults", agent(outputs("default", "default")), "spec.elasticsearchRefs: only one"),
    passes("one without a name", agent(outputs(""))),
    passes("two names", agent(outputs("default", "monitoring"))),
  ],
});

const agentPolicyId = rule({
  id: "es-agent-policy-id",
  severity: "warn",
  description: "An Agent in fleet mode names its policy, which ECK is going to demand.",
  source: "pkg/apis/agent/v1alpha1/webhook.go",
  on: Agent,
  check: ({ spec }) =>
    forbid(allOf(spec.policyID.isEmpty(), spec.mode.eq("fleet")), "is missing; name the Fleet policy"),
  fixtures: [
    flags("none", fleetAgent({ policyID: undefined }), "spec.policyID: is missing"),
    passes("one", fleetAgent()),
    passes("standalone", agent()),
  ],
});

export const agentRules = [agentMode, fleetServerOnly, agentOutputs, agentPolicyId];
