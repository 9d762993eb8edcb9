import { allOf, check, forbid, has, isSet, listOf, msg, textOf, untyped, when, type Check } from "vapsmith";
import type { Changes, PodRule } from "./pod-rule.ts";
import { shapes, type PodAffinityTerm } from "vapsmith/kinds";

const tolerations = (...list: readonly object[]): Changes => ({ "spec.tolerations": list });

const toleration: PodRule = {
  id: "pod-toleration",
  description: "A toleration's key, operator, value, effect and time fit together.",
  source: "ValidateTolerations",
  check: ({ spec, checkText }) =>
    spec.tolerations.each(({ key, operator, value, effect, tolerationSeconds }) => [
      forbid(allOf(isSet(value), operator.eq("Exists")), msg`"${value}" needs the operator Equal, not Exists`),
      // Lt and Gt are behind a feature gate of Kubernetes 1.35.
      checkText(
        operator,
        operator.eq("Exists").or(allOf(isSet(key), operator.in(["", "Equal", "Lt", "Gt"]))),
        msg`is "${operator}"; use Exists, or with a key also Equal`,
      ),
      checkText(
        effect,
        effect
          .eq("NoExecute")
          .or(allOf(effect.in(["", "NoSchedule", "PreferNoSchedule"]), has(tolerationSeconds).not())),
        msg`is "${effect}"; use NoExecute, or without tolerationSeconds also NoSchedule or PreferNoSchedule`,
      ),
    ]),
  flags: {
    "Exists with a value": [tolerations({ key: "a", operator: "Exists", value: "b" }), 'value: "b" needs'],
    "no key": [tolerations({ effect: "NoSchedule" }), 'operator: is ""; use Exists'],
    "a misspelt operator": [tolerations({ key: "a", operator: "Equals" }), 'is "Equals"'],
    "a time without NoExecute": [tolerations({ key: "a", effect: "NoSchedule", tolerationSeconds: 0 }), "effect: is"],
    "a misspelt effect": [tolerations({ key: "a", effect: "noSchedule" }), 'is "noSchedule"'],
  },
  passes: {
    "everything, a value and a time": tolerations(
      { operator: "Exists" },
      { key: "a", value: "b", effect: "NoExecute", tolerationSeconds: 5 },
    ),
  },
  passesWith: (tag) => [tolerations({ operator: tag, effect: tag, tolerationSeconds: 5 })],
};

const REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution";
const PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution";
const zoneIn = (values?: readonly string[]): object => ({
  matchExpressions: [{ key: "zone", operator: "In", values }],
});
const affinityOf = (kind: string, when: string, value: object): Changes => ({
  [`spec.affinity.${kind}.${when}`]: value,
});

// A requirement has one form in all the places where it can be, so one search of the text finds them all.
const WITHOUT_VALUES = /\{"key":"[^"]*", "operator":"(Not)?In"(, "values":(\[\]|null))?\}/;

const checkTopologyKey = (term: PodAffinityTerm): Check =>
  check(isSet(term.topologyKey), "is missing; name a node label such as kubernetes.io/hostname");

const affinity: PodRule = {
  id: "pod-affinity",
  description: "An affinity term has the values, the weight and the topology key that it needs.",
  source: "validateAffinity",
  check: ({ spec }) =>
    when(
      has(spec.affinity),
      listOf("nodeAffinity", "podAffinity", "podAntiAffinity").each((kind) => {
        const own = untyped(spec.affinity).get(kind).as(shapes.type("PodAffinity"));
        return [
          own[REQUIRED].each(checkTopologyKey),
          own[PREFERRED].each(({ weight, podAffinityTerm }) => [
            check(weight.between(1, 100), msg`${weight} is not from 1 to 100`),
            when(kind.neq("nodeAffinity"), checkTopologyKey(podAffinityTerm)),
          ]),
        ];
      }),
      textOf(spec.affinity)
        .findAll(WITHOUT_VALUES)
        .each((found) => forbid(true, msg`In or NotIn on "${found.after(':"').before('"')}" needs values`, found)),
    ),
  flags: {
    "In without values, beside sound terms": [
      affinityOf("nodeAffinity", REQUIRED, {
        nodeSelectorTerms: [zoneIn(), zoneIn(["a"]), { matchExpressions: [{ key: "zone", operator: "Exists" }] }],
      }),
      'affinity: In or NotIn on "zone" needs values',
    ],
    "no values for pods": [
      affinityOf("podAffinity", REQUIRED, [{ topologyKey: "a", labelSelector: zoneIn([]) }]),
      "needs values",
    ],
    "no key": [affinityOf("podAffinity", REQUIRED, [{ topologyKey: "" }]), "[0].topologyKey: is missing"],
    "no weight": [
      affinityOf("nodeAffinity", PREFERRED, [{ weight: 0, preference: zoneIn(["a"]) }]),
      "weight: 0 is not",
    ],
    "too much weight and no key": [
      affinityOf("podAntiAffinity", PREFERRED, [{ weight: 101, podAffinityTerm: { topologyKey: "" } }]),
      "weight: 101",
      "podAffinityTerm.topologyKey: is missing",
    ],
  },
  passes: {
    "the least and the most weight": {
      ...affinityOf("nodeAffinity", PREFERRED, [{ weight: 1, preference: zoneIn(["a"]) }]),
      ...affinityOf("podAntiAffinity", PREFERRED, [{ weight: 100, podAffinityTerm: { topologyKey: "zone" } }]),
    },
    "no affinity": {},
  },
};

const spread = (fields: object): Changes => ({
  "spec.topologySpreadConstraints": [
    { maxSkew: 1, topologyKey: "zone", whenUnsatisfiable: "DoNotSchedule", ...fields },
  ],
});

const topologySpread: PodRule = {
  id: "pod-topology-spread",
  description: "A spread constraint has a topology key, a skew of at least 1, and says what to do if it cannot be met.",
  source: "validateTopologySpreadConstraints",
  check: ({ spec, checkText }) =>
    spec.topologySpreadConstraints.each(({ topologyKey, maxSkew, whenUnsatisfiable: action }) => [
      check(isSet(topologyKey), "is missing"),
      check(maxSkew.gte(1), msg`is ${maxSkew}; use 1 or more`),
      checkText(
        action,
        action.in(["DoNotSchedule", "ScheduleAnyway"]),
        msg`"${action}" is neither DoNotSchedule nor ScheduleAnyway`,
      ),
    ]),
  flags: {
    "nothing filled in": [
      spread({ maxSkew: 0, topologyKey: "", whenUnsatisfiable: "" }),
      "topologyKey: is missing",
      "maxSkew: is 0",
      "whenUnsatisfiable",
    ],
  },
  passes: { "no selector": spread({}) },
  passesWith: (tag) => [spread({ whenUnsatisfiable: tag })],
};

const dnsConfig: PodRule = {
  id: "pod-dns-config",
  description: "A pod with the DNS policy `None` lists its own name servers.",
  source: "validatePodDNSConfig",
  check: ({ spec }) =>
    forbid(allOf(spec.dnsPolicy.eq("None"), spec.dnsConfig.nameservers.isEmpty()), "None needs dnsConfig.nameservers"),
  flags: { "no dnsConfig": [{ "spec.dnsPolicy": "None" }, "dnsPolicy: None needs dnsConfig"] },
  passes: {
    "a name server": { "spec.dnsPolicy": "None", "spec.dnsConfig.nameservers": ["192.0.2.1"] },
    "another policy": { "spec.dnsPolicy": "Default" },
  },
};

export const schedulingRules = [toleration, affinity, topologySpread, dnsConfig];
