import { crd, thing } from "./builders.ts";

const [string, integer] = [{ type: "string" }, { type: "integer" }];
const validated = (schema, ...rules) => ({
  ...schema,
  "x-kubernetes-validations": rules.map((rule) => (typeof rule === "string" ? { rule } : rule)),
});
const object = (properties, more = {}) => ({ type: "object", properties, ...more });
const keyed = { "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"] };
const short = { type: "string", maxLength: 20 };

const spec = object({
  mode: { ...string, enum: ["fast", "slow"] },
  code: { ...string, pattern: "^(?i)[[:alpha:]]+$", minLength: 2, maxLength: 3 },
  size: { ...integer, minimum: 1, maximum: 10, exclusiveMaximum: true },
  step: { type: "number", multipleOf: 0.1 },
  port: { "x-kubernetes-int-or-string": true, anyOf: [integer, string], pattern: "^[a-z]+$" },
  at: validated({ ...string, format: "date-time" }, "self > timestamp('2020-01-01T00:00:00Z')"),
  wait: validated({ ...string, format: "duration" }, "self <= duration('1h')"),
  ratio: validated({ type: "number" }, "self * 2.0 < 5.0"),
  net: { ...string, format: "cidr" },
  note: { ...string, nullable: true },
  tags: { type: "array", items: short, maxItems: 2, "x-kubernetes-list-type": "set" },
  limits: { type: "object", additionalProperties: { ...integer, minimum: 0 }, maxProperties: 1 },
  free: { type: "object", "x-kubernetes-preserve-unknown-fields": true },
  source: object({ git: string, url: string }, { oneOf: [{ required: ["git"] }, { required: ["url"] }] }),
  target: object({ host: string, scheme: { ...string, default: "https" } }, { required: ["host", "scheme"] }),
  range: validated(object({ min: { ...integer, default: 1 }, max: integer }), {
    rule: "self.min <= self.max",
    messageExpression: "'below the minimum'",
    fieldPath: ".max",
  }),
  odd: validated(object({ "x-y": integer, namespace: short }), "self.x__dash__y > 0 && self.__namespace__ != 'a'"),
  owner: validated(short, { rule: "self == oldSelf", message: "is immutable" }),
  zones: validated({ type: "array", items: short, maxItems: 5, "x-kubernetes-list-type": "set" }, "self == oldSelf"),
  serial: validated(integer, { rule: "oldSelf.hasValue() || self == 1", optionalOldSelf: true }),
  disks: {
    type: "array",
    maxItems: 5,
    ...keyed,
    items: object({ name: short, size: validated(integer, "self >= oldSelf") }, { required: ["name"] }),
  },
});

export const THINGS = crd("Thing", "things", {
  schema: object({ spec, status: object({ phase: { ...string, enum: ["Ready"] } }) }),
});

const builtIn = (apiVersion, kind, metadata, more = {}) => ({ apiVersion, kind, metadata, ...more });
const ports = { spec: { ports: [{ port: 80 }] } };

/** An object, the paths at which it is refused, and its stored version. The cluster tests confirm each with kubectl. */
export const REFUSAL_CASES: [object: any, paths: string[], old?: any][] = [
  [thing({ mode: "fast", code: "Ab", size: 9, step: 0.3, port: 80, note: null, free: { a: 1 } }), []],
  [thing({ mode: "Fast" }), ["spec.mode"]],
  [thing({ mode: null }), []],
  [thing({ code: "a1" }), ["spec.code"]],
  [thing({ code: "abcd" }), ["spec.code"]],
  [thing({ size: 10 }), ["spec.size"]],
  [thing({ size: 0 }), ["spec.size"]],
  [thing({ size: "3" }), ["spec.size"]],
  [thing({ step: 0.25 }), ["spec.step"]],
  [thing({ port: "http" }), []],
  [thing({ port: "80" }), ["spec.port"]],
  [thing({ at: "2024-05-01T10:00:00+02:00", wait: "30m", ratio: 2, net: "10.0.0.0/8" }), []],
  [thing({ at: "2019-05-01T10:00:00Z" }), ["spec.at"]],
  [thing({ wait: "2h" }), ["spec.wait"]],
  [thing({ ratio: 3 }), ["spec.ratio"]],
  [thing({ net: "10.0.0.0/33" }), ["spec.net"]],
  [thing({ tags: ["a", "a"] }), ["spec.tags.1"]],
  [thing({ tags: ["a", "b", "c"] }), ["spec.tags"]],
  [thing({ tags: [null] }), ["spec.tags.0"]],
  [thing({ limits: { a: -1 } }), ["spec.limits.a"]],
  [thing({ limits: { a: 1, b: 1 } }), ["spec.limits"]],
  [thing({ source: { git: "a" } }), []],
  [thing({ source: { git: "a", url: "b" } }), ["spec.source"]],
  [thing({ source: {} }), ["spec.source"]],
  [thing({ target: { host: "a" } }), []],
  [thing({ target: { host: null } }), ["spec.target"]],
  [thing({ range: { max: 1 } }), []],
  [thing({ range: { max: 0 } }), ["spec.range.max"]],
  [thing({ range: {} }), ["spec.range"]],
  [thing({ odd: { "x-y": 1, namespace: "b" } }), []],
  [thing({ odd: { "x-y": 1, namespace: "a" } }), ["spec.odd"]],
  [thing({ disks: [{ name: "a" }, { name: "a", size: 1 }] }), ["spec.disks.1"]],
  [thing({ mdoe: "fast" }), ["spec.mdoe"]],
  [thing({}, {}, { status: { phase: "Other" } }), []],
  [thing({ serial: 2 }), ["spec.serial"]],
  [thing({ serial: 2 }), [], thing({ serial: 1 })],
  [thing({ owner: "b" }), ["spec.owner"], thing({ owner: "a" })],
  [thing({ owner: "b" }), [], thing({})],
  [thing({ zones: ["b", "a"] }), [], thing({ zones: ["a", "b"] })],
  [
    thing({
      disks: [
        { name: "b", size: 1 },
        { name: "a", size: 5 },
      ],
    }),
    [],
    thing({ disks: [{ name: "a", size: 5 }] }),
  ],
  [
    thing({ disks: [{ name: "b" }, { name: "a", size: 4 }] }),
    ["spec.disks.1.size"],
    thing({ disks: [{ name: "a", size: 5 }] }),
  ],

  [{ ...thing(), kind: "thing" }, ["kind"]],
  [{ ...thing(), apiVersion: "example.com/v2" }, ["apiVersion"]],
  [{ ...thing(), apiVersion: "v1" }, ["apiVersion"]],
  [builtIn("extensions/v1beta1", "Ingress", { name: "a" }), ["apiVersion"]],
  [builtIn("batch/v1beta1", "CronJob", { name: "a" }), ["apiVersion"]],
  [builtIn("v1", "Configmap", { name: "a" }), ["kind"]],

  [thing({}, { name: "Nightly_Export" }), ["metadata.name"]],
  [thing({}, { name: "a".repeat(253) }), []],
  [thing({}, { name: "a".repeat(254) }), ["metadata.name"]],
  [thing({}, { name: undefined }), ["metadata"]],
  [thing({}, { name: undefined, generateName: "a-" }), []],
  [thing({}, { name: undefined, generateName: "A-" }), ["metadata.generateName"]],
  [thing({}, { namespace: "a.b" }), ["metadata.namespace"]],
  [thing({}, { labels: { version: 1.4 } }), ["metadata.labels.version"]],
  [thing({}, { labels: { "a.b/c": "", d: "E_f" }, annotations: { "Example.com/A": "any text" } }), []],
  [thing({}, { labels: { a: "two words" } }), ["metadata.labels.a"]],
  [thing({}, { labels: { "a/b/c": "d" } }), ["metadata.labels.a/b/c"]],
  [thing({}, { annotations: { a: true } }), ["metadata.annotations.a"]],
  [thing({}, { annotations: { a: "x".repeat(262_144) } }), ["metadata.annotations"]],
  [thing({}, { lables: { a: "b" } }), ["metadata.lables"]],
  [builtIn("rbac.authorization.k8s.io/v1", "ClusterRole", { name: "system:My_Role" }), []],
  [builtIn("policy/v1", "PodDisruptionBudget", { name: "My_Budget" }), []],
  [builtIn("v1", "Service", { name: "a.b" }, ports), ["metadata.name"]],
  [builtIn("v1", "Service", { name: "a-b" }, ports), []],
  [builtIn("v1", "Namespace", { name: "1a" }), []],
  [builtIn("v1", "Namespace", { name: "a.b" }), ["metadata.name"]],
];
