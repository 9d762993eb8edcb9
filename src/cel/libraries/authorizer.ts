import { BOOL, STRING, struct, type Type } from "../types.ts";
import { isMap, lookUp, sizeOf } from "../values/collections.ts";
import { Box, CelError, type Result, type Value } from "../values/value.ts";
import { type Cost, type Library, method, type Overload, scan } from "./library.ts";

/** Something that `authorizer` allows. A field that is left out, or "*", matches anything, but see `subresource`. */
export interface Permission {
  /** By default the user of the request; a service account is "system:serviceaccount:NAMESPACE:NAME". */
  readonly user?: string;
  readonly verb?: string;
  readonly group?: string;
  readonly resource?: string;
  /** As in RBAC, a permission that names a resource does not cover its subresources. */
  readonly subresource?: string;
  readonly namespace?: string;
  readonly name?: string;
  /** A non-resource path such as "/healthz". */
  readonly path?: string;
}

export const AUTHORIZER: Type = struct("kubernetes.authorization.Authorizer");
export const RESOURCE_CHECK: Type = struct("kubernetes.authorization.ResourceCheck");
const PATH_CHECK = struct("kubernetes.authorization.PathCheck");
const GROUP_CHECK = struct("kubernetes.authorization.GroupCheck");
const DECISION = struct("kubernetes.authorization.Decision");

export const PERMISSION_FIELDS = [
  "user",
  "verb",
  "group",
  "resource",
  "subresource",
  "namespace",
  "name",
  "path",
] as const;

/** Every stage from `authorizer` to a decision: the question so far. */
class Question extends Box {
  constructor(
    readonly typeName: string,
    private readonly granted: readonly Permission[],
    private readonly asked: Permission,
  ) {
    super();
  }

  equals(): CelError {
    return new CelError("no such overload");
  }

  toString(): string {
    return this.typeName;
  }

  with(type: Type, more: Permission): Question {
    return new Question(type.name, this.granted, { ...this.asked, ...more });
  }

  isAllowed(): boolean {
    const covers = (pattern: string | undefined, value: string = ""): boolean =>
      pattern === undefined || pattern === "*" || pattern === value;
    return this.granted.some((permission) =>
      PERMISSION_FIELDS.every((field) => covers(permission[field], this.asked[field])),
    );
  }
}

function textAt(value: Value, ...path: string[]): string {
  const found = path.reduce<Value>((at, key) => (isMap(at) ? (lookUp(at, key) ?? null) : null), value);
  return typeof found === "string" ? found : "";
}

/** The value of `authorizer`. */
export function authorizerFor(request: Value, permissions: readonly Permission[]): Value {
  const user = textAt(request, "userInfo", "username");
  const granted = permissions.map((permission) => ({
    ...permission,
    user: permission.user ?? user,
    subresource: permission.subresource ?? ((permission.resource ?? "*") === "*" ? "*" : ""),
  }));
  return new Question(AUTHORIZER.name, granted, { user });
}

/** The value of `authorizer.requestResource`. */
export function requestResourceFor(request: Value, permissions: readonly Permission[]): Value {
  return (authorizerFor(request, permissions) as Question).with(RESOURCE_CHECK, {
    group: textAt(request, "resource", "group"),
    resource: textAt(request, "resource", "resource"),
    subresource: textAt(request, "subResource"),
    namespace: textAt(request, "namespace"),
    name: textAt(request, "name"),
  });
}

function serviceAccount(question: Question, namespace: string, name: string): Result {
  const isLabel = (text: string): boolean => /^[a-z\d](?:[-a-z\d]*[a-z\d])?$/.test(text);
  if (name.length > 253 || !name.split(".").every(isLabel)) return new CelError("Invalid service account name");
  if (namespace.length > 63 || !isLabel(namespace)) return new CelError("Invalid service account namespace");
  return question.with(AUTHORIZER, { user: `system:serviceaccount:${namespace}:${name}` });
}

function step(name: string, from: Type, to: Type, field: keyof Permission): Overload {
  return method(name, [from, STRING], to, (question: Question, text: string) =>
    (field === "path" || field === "resource") && !/\P{White_Space}/u.test(text)
      ? new CelError(`${field} must not be empty`)
      : question.with(to, { [field]: text }),
  );
}

const selectorCost: Cost = (_check, selector) => 10 + scan(sizeOf(selector)) + Math.ceil(sizeOf(selector) / 2) * 50;

export const authorizer: Library = {
  since: 28,
  overloads: (minor) => [
    method("serviceAccount", [AUTHORIZER, STRING, STRING], AUTHORIZER, serviceAccount),
    step("path", AUTHORIZER, PATH_CHECK, "path"),
    step("group", AUTHORIZER, GROUP_CHECK, "group"),
    step("resource", GROUP_CHECK, RESOURCE_CHECK, "resource"),
    ...(["subresource", "namespace", "name"] as const).map((field) =>
      step(field, RESOURCE_CHECK, RESOURCE_CHECK, field),
    ),
    step("check", PATH_CHECK, DECISION, "verb"),
    step("check", RESOURCE_CHECK, DECISION, "verb"),
    method("allowed", [DECISION], BOOL, (question: Question) => question.isAllowed()),
    method("reason", [DECISION], STRING, () => ""),
    method("errored", [DECISION], BOOL, () => false),
    method("error", [DECISION], STRING, () => ""),
    // As in RBAC, a selector does not change the answer.
    ...(minor >= 32 ? ["fieldSelector", "labelSelector"] : []).map((name) =>
      method(name, [RESOURCE_CHECK, STRING], RESOURCE_CHECK, (question: Question) => question),
    ),
  ],
  strictCosts: { check: () => 350_000, fieldSelector: selectorCost, labelSelector: selectorCost },
};
