/** Requests with the server's answers. The unit tests put them to the simulator, the cluster tests to a real server. */
import { binding, crd, freeForm, policy, rule, thing } from "./builders.ts";

const gadgetSpec = {
  type: "object",
  properties: {
    size: { type: "integer", default: 3 },
    note: { type: "string" },
    maybe: { type: "string", nullable: true, default: "d" },
    inner: { type: "object", default: {}, properties: { deep: { type: "string", default: "x" } } },
    ports: { type: "array", items: { type: "object", properties: { protocol: { type: "string", default: "TCP" } } } },
    byName: { type: "object", additionalProperties: { type: "object", properties: { on: { type: "boolean" } } } },
    free: { ...freeForm, properties: { closed: { type: "object" } } },
    embedded: { ...freeForm, "x-kubernetes-embedded-resource": true },
  },
};
const settings = (name, namespace, data, labels = {}) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name, namespace, labels },
  data,
});

export const surroundings = [
  crd("Thing", "things", { versions: ["v1", "v2"] }),
  crd("Gadget", "gadgetry", { schema: { type: "object", properties: { spec: gadgetSpec } } }),
  crd("Globe", "globes", { scope: "Cluster" }),
  { apiVersion: "v1", kind: "Namespace", metadata: { name: "prod", labels: { tier: "prod" } } },
  settings("limits", "default", { max: "1" }, { set: "limits" }),
  settings("more-limits", "default", { max: "5" }, { set: "limits" }),
  settings("limits", "prod", { max: "9" }),
];

const NO = [{ expression: "false", message: "no" }];
const WARN = { validationActions: ["Warn"] };
const MISSING = "expression 'object.spec.missing == 1' resulted in error: no such key: missing";
const BUDGET = "validation failed due to running out of cost budget, no further validation rules will be run";
const says = (...texts) => texts.map((messageExpression) => ({ expression: "false", messageExpression }));
const rules = (...resourceRules) => ({ resourceRules: resourceRules.map(rule) });
const globe = { ...thing(), kind: "Globe" };
const v2 = { ...thing(), apiVersion: "example.com/v2" };
const configMaps = { apiVersion: "v1", kind: "ConfigMap" };
const overLimit = [
  { expression: "object.spec.n <= int(params.data.max)", messageExpression: "'over ' + string(params.data.max)" },
];

/** `contains` costs the product of a tenth of each length: here 900² and a little. */
const dear = "object.spec.text.contains(object.spec.text)";
const long = thing({ text: "x".repeat(9000) });
const count = (length) => Array.from({ length }, (_, index) => index);
const dearVariables = (length) => count(length).map((index) => ({ name: `v${index}`, expression: dear }));
const readAll = (length) =>
  count(length)
    .map((index) => `variables.v${index}`)
    .join(" && ");

/** Each request is followed by its denial, or by the list of its warnings. */
const SCENARIOS: Record<string, { spec: any; bind?: any; requests: [any, string | string[]][] }> = {
  "message-fallbacks": {
    spec: {
      validations: [
        { expression: "false", message: " static ", messageExpression: "' computed '" },
        { expression: "false", message: "for an error", messageExpression: "string(object.spec.missing)" },
        { expression: "false", message: "for a blank", messageExpression: "' '" },
        { expression: "false", message: "for two lines", messageExpression: "'a\\nb'" },
        { expression: "false", message: "for 5121 bytes", messageExpression: "string(object.spec.text)" },
        { expression: " 1 > 2 " },
        { expression: "true", message: "holds" },
      ],
    },
    bind: WARN,
    requests: [
      [
        { object: thing({ text: `${"é".repeat(2560)}x` }) },
        ["computed", "for an error", "for a blank", "for two lines", "for 5121 bytes", "failed expression: 1 > 2"],
      ],
    ],
  },
  "dropped-warning": { spec: { validations: says("'a\\tb'") }, bind: WARN, requests: [[{ object: thing() }, []]] },
  "audit-only": {
    spec: { validations: NO },
    bind: { validationActions: ["Audit"] },
    requests: [[{ object: thing() }, []]],
  },
  "error-fails": {
    spec: { validations: [{ expression: "object.spec.missing == 1" }] },
    requests: [[{ object: thing() }, MISSING]],
  },
  "error-warns": {
    spec: { validations: [{ expression: "object.spec.missing == 1" }] },
    bind: WARN,
    requests: [[{ object: thing() }, [MISSING]]],
  },
  "error-ignored": {
    spec: { failurePolicy: "Ignore", validations: [{ expression: "object.spec.missing == 1" }, ...NO] },
    requests: [[{ object: thing() }, "no"]],
  },
  "lazy-variables": {
    spec: {
      variables: [
        { name: "broken", expression: "object.spec.missing" },
        { name: "uses", expression: "variables.broken == 1" },
      ],
      validations: [{ expression: "object.spec.skip == true || variables.uses" }],
    },
    requests: [
      [{ object: thing({ skip: true }) }, []],
      [
        { object: thing({ skip: false }) },
        "expression 'object.spec.skip == true || variables.uses' resulted in error: " +
          'composited variable "uses" fails to evaluate: composited variable "broken" fails to evaluate: no such key: missing',
      ],
    ],
  },
  conditions: {
    spec: {
      matchConditions: [
        { name: "a", expression: "object.spec.a == 1" },
        { name: "b", expression: "object.spec.b == 1" },
        { name: "no-namespace", expression: "namespaceObject == null" },
      ],
      validations: NO,
    },
    requests: [
      [{ object: thing({ a: 1, b: 1 }) }, "no"],
      [{ object: thing({ b: 2 }) }, []],
      [{ object: thing({ b: 1 }) }, "expression 'object.spec.a == 1' resulted in error: no such key: a"],
      [
        { object: thing() },
        "[expression 'object.spec.a == 1' resulted in error: no such key: a, expression 'object.spec.b == 1' resulted in error: no such key: b]",
      ],
    ],
  },
  "conditions-in-budget": {
    spec: { matchConditions: count(3).map((n) => ({ name: `c${n}`, expression: dear })), validations: NO },
    requests: [[{ object: long }, "no"]],
  },
  "conditions-over-budget": {
    spec: { matchConditions: count(4).map((n) => ({ name: `c${n}`, expression: dear })), validations: NO },
    requests: [[{ object: long }, BUDGET]],
  },
  "expression-limit": {
    spec: { validations: [{ expression: dear }] },
    requests: [
      [{ object: long }, []],
      [
        { object: thing({ text: "x".repeat(10_010) }) },
        `expression '${dear}' resulted in error: operation cancelled: actual cost limit exceeded`,
      ],
    ],
  },
  "variables-in-budget": {
    spec: { variables: dearVariables(12), validations: [{ expression: readAll(12) }, { expression: readAll(12) }] },
    requests: [[{ object: long }, []]],
  },
  "variables-over-budget": {
    spec: { variables: dearVariables(13), validations: [{ expression: readAll(13) }] },
    requests: [[{ object: long }, BUDGET]],
  },
  "budget-ignored": {
    spec: { failurePolicy: "Ignore", variables: dearVariables(13), validations: [...NO, { expression: readAll(13) }] },
    requests: [[{ object: long }, []]],
  },
  "message-charged-again": {
    spec: {
      variables: dearVariables(7),
      validations: [{ expression: readAll(7), messageExpression: `string(${readAll(7)})` }],
    },
    requests: [[{ object: long }, `failed messageExpression: ${BUDGET}`]],
  },
  "annotation-error-denies": {
    spec: { auditAnnotations: [{ key: "k", valueExpression: "string(object.spec.missing)" }] },
    bind: WARN,
    requests: [
      [{ object: thing() }, "expression 'string(object.spec.missing)' resulted in error: no such key: missing"],
    ],
  },
  "no-authorizer-in-messages": {
    spec: {
      variables: [{ name: "may", expression: "authorizer.path('/healthz').check('get').allowed()" }],
      validations: [{ expression: "!variables.may", message: "static", messageExpression: "string(variables.may)" }],
    },
    requests: [[{ object: thing(), permissions: [{}] }, "static"]],
  },
  "no-authorizer-in-annotations": {
    spec: { auditAnnotations: [{ key: "k", valueExpression: "authorizer.path('/').check('get').reason()" }] },
    requests: [
      [
        { object: thing(), permissions: [{}] },
        "expression 'authorizer.path('/').check('get').reason()' resulted in error: no such attribute(s): authorizer",
      ],
    ],
  },
  operations: {
    spec: {
      matchConstraints: rules({ operations: ["UPDATE", "DELETE"] }),
      validations: says(
        "request.operation + (object == null ? ' of nothing' : ' to ' + string(object.metadata.generation))",
      ),
    },
    bind: WARN,
    requests: [
      [{ object: thing() }, []],
      [{ object: thing({ n: 2 }), oldObject: thing({ n: 1 }) }, ["UPDATE to 2"]],
      [{ object: thing({}, {}, { status: { n: 1 } }), oldObject: thing() }, ["UPDATE to 1"]],
      [{ oldObject: thing() }, ["DELETE of nothing"]],
      [{ object: thing(), oldObject: thing(), subresource: "status" }, []],
    ],
  },
  subresources: {
    spec: {
      matchConstraints: rules({ resources: ["things/*"], operations: ["UPDATE"] }),
      validations: says("'%s %s %s'.format([request.?subResource.orValue('main'), object.spec.n, has(object.status)])"),
    },
    requests: [
      [{ object: thing({ n: 2 }, {}, { status: { a: 1 } }), oldObject: thing({ n: 1 }) }, "main 2 false"],
      [
        { object: thing({ n: 2 }, {}, { status: { a: 1 } }), oldObject: thing({ n: 1 }), subresource: "status" },
        "status 1 true",
      ],
    ],
  },
  "names-and-exclusions": {
    spec: {
      matchConstraints: {
        ...rules({ resourceNames: ["a", "b"] }),
        excludeResourceRules: [rule({ resourceNames: ["b"] })],
      },
      validations: NO,
    },
    requests: [
      [{ object: thing() }, "no"],
      [{ object: thing({}, { name: "b" }) }, []],
      [{ object: thing({}, { name: "c" }) }, []],
    ],
  },
  "cluster-scope": {
    spec: {
      matchConstraints: rules({ resources: ["*"], scope: "Cluster" }),
      validations: says(
        "string(namespaceObject == null && !has(request.namespace) && !has(object.metadata.namespace))",
      ),
    },
    requests: [
      [{ object: thing() }, []],
      [{ object: globe }, "true"],
    ],
  },
  "namespace-selector": {
    spec: { matchConstraints: rules({ resources: ["*"] }), validations: NO },
    bind: {
      matchResources: { namespaceSelector: { matchExpressions: [{ key: "tier", operator: "In", values: ["prod"] }] } },
    },
    requests: [
      [{ object: thing() }, []],
      [{ object: thing({}, { namespace: "prod" }) }, "no"],
      [{ object: globe }, "no"],
    ],
  },
  "namespace-itself": {
    spec: {
      matchConstraints: rules({ apiGroups: [""], resources: ["namespaces"], scope: "Cluster" }),
      validations: says("request.namespace + ' ' + string(namespaceObject == null)"),
    },
    bind: { matchResources: { namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": "new" } } } },
    requests: [
      [{ object: { apiVersion: "v1", kind: "Namespace", metadata: { name: "new" } } }, "new true"],
      [{ object: { apiVersion: "v1", kind: "Namespace", metadata: { name: "other" } } }, []],
    ],
  },
  "object-selector": {
    spec: { matchConstraints: rules({ operations: ["UPDATE"] }), validations: NO },
    bind: { matchResources: { objectSelector: { matchExpressions: [{ key: "watched", operator: "Exists" }] } } },
    requests: [
      [{ object: thing(), oldObject: thing() }, []],
      [{ object: thing(), oldObject: thing({}, { labels: { watched: "" } }) }, "no"],
    ],
  },
  "equivalent-version": {
    spec: {
      validations: says("'%s %s %s'.format([object.apiVersion, request.kind.version, request.requestKind.version])"),
    },
    requests: [[{ object: v2 }, "example.com/v1 v1 v2"]],
  },
  "exact-version": {
    spec: { matchConstraints: { ...rules({}), matchPolicy: "Exact" }, validations: NO },
    requests: [[{ object: v2 }, []]],
  },
  "filled-in": {
    spec: {
      validations: says(
        "string(size(object.metadata.name)) + ' ' + string(request.name == object.metadata.name)",
        "string(object.metadata.namespace) + ' ' + namespaceObject.metadata.labels['kubernetes.io/metadata.name']",
        "'%s %s %s'.format([has(object.status), has(object.metadata.annotations), has(object.metadata.uid)])",
      ),
    },
    bind: WARN,
    requests: [
      [
        { object: thing({}, { name: undefined, generateName: "x".repeat(70), annotations: {} }, { status: { a: 1 } }) },
        ["63 true", "default default", "false false true"],
      ],
    ],
  },
  "pruning-and-defaults": {
    spec: {
      matchConstraints: rules({ resources: ["gadgetry"] }),
      validations: [
        {
          expression: `object.spec != {
            'size': dyn(3), 'maybe': dyn(null), 'inner': dyn({'deep': 'x'}), 'ports': dyn([{'protocol': 'TCP'}]),
            'byName': dyn({'a': {'on': true}}), 'free': dyn({'kept': dyn({'a': null}), 'closed': dyn({})}),
            'embedded': dyn({'apiVersion': dyn('v1'), 'kind': dyn('A'), 'metadata': dyn({'name': 'e'})})}`,
          message: "as expected",
        },
      ],
    },
    requests: [
      [
        {
          object: {
            ...thing({
              ...{
                size: null,
                note: null,
                maybe: null,
                typo: 1,
                ports: [{ typo: 1 }],
                byName: { a: { on: true, typo: 1 } },
              },
              free: { kept: { a: null }, closed: { typo: 1 } },
              embedded: { apiVersion: "v1", kind: "A", metadata: { name: "e", typo: 1 } },
            }),
            kind: "Gadget",
          },
        },
        "as expected",
      ],
    ],
  },
  "param-by-name": {
    spec: { paramKind: configMaps, matchConstraints: rules({ resources: ["*"] }), validations: overLimit },
    bind: { paramRef: { name: "limits", parameterNotFoundAction: "Deny" } },
    requests: [
      [{ object: thing({ n: 2 }) }, "over 1"],
      [{ object: thing({ n: 2 }, { namespace: "prod" }) }, []],
      [
        { object: globe },
        "failed to configure binding: cannot use namespaced paramRef in policy binding that matches cluster-scoped resources",
      ],
    ],
  },
  "param-by-selector": {
    spec: { paramKind: configMaps, validations: overLimit },
    bind: {
      ...WARN,
      paramRef: { namespace: "default", selector: { matchLabels: { set: "limits" } }, parameterNotFoundAction: "Deny" },
    },
    requests: [[{ object: thing({ n: 7 }, { namespace: "prod" }) }, ["over 1", "over 5"]]],
  },
  "param-missing-denies": {
    spec: { paramKind: configMaps, matchConditions: [{ name: "never", expression: "false" }], validations: NO },
    bind: { ...WARN, paramRef: { name: "absent", parameterNotFoundAction: "Deny" } },
    requests: [
      [
        { object: thing() },
        "failed to configure binding: no params found for policy binding with `Deny` parameterNotFoundAction",
      ],
    ],
  },
  "param-missing-allows": {
    spec: { paramKind: configMaps, validations: NO },
    bind: { paramRef: { name: "absent", parameterNotFoundAction: "Allow" } },
    requests: [[{ object: thing() }, []]],
  },
  "param-not-referenced": {
    spec: { paramKind: configMaps, validations: says("string(params == null)") },
    requests: [[{ object: thing() }, "true"]],
  },
  "param-kind-unknown": {
    spec: { paramKind: { apiVersion: "example.com/v1", kind: "Absent" }, validations: NO },
    bind: WARN,
    requests: [
      [
        { object: thing() },
        "failed to configure policy: failed to find resource referenced by paramKind: 'example.com/v1, Kind=Absent'",
      ],
    ],
  },
};

/** A label keeps each scenario's policy to its own objects, so that all can share one server. */
export const scenarios = Object.entries(SCENARIOS).map(([name, { spec, bind, requests }]) => {
  const own = policy(name, spec);
  own.spec.matchConstraints = { ...own.spec.matchConstraints, objectSelector: { matchLabels: { scenario: name } } };
  const labelled = (object) =>
    object && { ...object, metadata: { ...object.metadata, labels: { ...object.metadata.labels, scenario: name } } };
  return {
    name,
    resources: [own, binding(name, bind)],
    requests: requests.map(([request, answer]) => ({
      request: { ...request, object: labelled(request.object), oldObject: labelled(request.oldObject) },
      answer: typeof answer === "string" ? answer : answer.toSorted(),
    })),
  };
});

const validations = [{ expression: "true" }];
const matching = (more) => ({ validations, matchConstraints: rules(more) });

/** What the server refuses to create, each with the field and a part of the cause that all versions share. */
export const refusals: [resource: any, path: string, cause: string][] = [
  [policy("Upper", { validations }), "metadata.name", "a lowercase RFC 1123 subdomain must consist of"],
  [policy("p", {}), "spec.validations", "validations or auditAnnotations must contain at least one item"],
  [policy("p", { validations, failurePolicy: "fail" }), "spec.failurePolicy", 'supported values: "Fail", "Ignore"'],
  [policy("p", { validations, matchConstraints: null }), "spec.matchConstraints", "Required value"],
  [policy("p", { validations, paramKind: { apiVersion: "v1" } }), "spec.paramKind.kind", "Required value"],
  [
    policy("p", matching({ operations: ["PATCH"] })),
    "spec.matchConstraints.resourceRules[0].operations[0]",
    "Unsupported value",
  ],
  [
    policy("p", matching({ apiGroups: ["*", "apps"] })),
    "spec.matchConstraints.resourceRules[0].apiGroups",
    "must not specify other API groups",
  ],
  [
    policy("p", matching({ resources: ["*", "pods"] })),
    "spec.matchConstraints.resourceRules[0].resources",
    "other resources without subresources",
  ],
  [
    policy("p", matching({ resources: ["a/*", "a/b"] })),
    "spec.matchConstraints.resourceRules[0].resources[1]",
    "if 'a/*' is present",
  ],
  [
    policy("p", { validations, variables: [{ name: "a-b", expression: "1" }] }),
    "spec.variables[0].name",
    "a valid CEL identifier",
  ],
  [
    policy("p", {
      validations,
      variables: [
        { name: "a", expression: "variables.b" },
        { name: "b", expression: "1" },
      ],
    }),
    "spec.variables[0].expression",
    "compilation failed: ERROR: <input>:1:10: undefined field 'b'\n | variables.b\n | .........^",
  ],
  [
    policy("p", {
      validations,
      variables: [{ name: "a", expression: "true" }],
      matchConditions: [{ name: "c", expression: "variables.a" }],
    }),
    "spec.matchConditions[0].expression",
    "undeclared reference to 'variables'",
  ],
  [
    policy("p", { variables: [{ name: "a", expression: "1" }], validations: [{ expression: "variables.a == 'x'" }] }),
    "spec.validations[0].expression",
    "found no matching overload for '_==_' applied to '(int, string)'",
  ],
  [
    policy("p", { validations: [{ expression: "object.spec.on" }] }),
    "spec.validations[0].expression",
    "must evaluate to bool",
  ],
  [
    policy("p", { validations: [{ expression: "params.a == 1" }] }),
    "spec.validations[0].expression",
    "undeclared reference to 'params'",
  ],
  [
    policy("p", { validations: says("authorizer.path('/').check('get').reason()") }),
    "spec.validations[0].messageExpression",
    "undeclared reference to 'authorizer'",
  ],
  [
    policy("p", { validations: [{ expression: "true", message: "a\nb" }] }),
    "spec.validations[0].message",
    "must not contain line breaks",
  ],
  [
    policy("p", { validations: [{ expression: "true", reason: "Unauthorized" }] }),
    "spec.validations[0].reason",
    "Unsupported value",
  ],
  [policy("p", { validations: [{ expression: "true", mesage: "a" }] }), "spec.validations[0].mesage", "unknown field"],
  [
    policy("p", { auditAnnotations: [{ key: "k", valueExpression: "1" }] }),
    "spec.auditAnnotations[0].valueExpression",
    "must evaluate to one of [string null_type]",
  ],
  [
    binding("b", { validationActions: ["Deny", "Warn"] }),
    "spec.validationActions",
    "must not contain both Deny and Warn",
  ],
  [binding("b", { validationActions: [] }), "spec.validationActions", "Required value"],
  [binding("b", { paramRef: { name: "a" } }), "spec.paramRef.parameterNotFoundAction", "Required value"],
  [
    policy("p", {
      validations,
      matchConstraints: { ...rules({}), objectSelector: { matchExpressions: [{ key: "a", operator: "In" }] } },
    }),
    "spec.matchConstraints.objectSelector.matchExpressions[0].values",
    "must be specified when `operator` is 'In' or 'NotIn'",
  ],
];
