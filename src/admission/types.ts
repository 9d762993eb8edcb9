import type { CompileOptions, Permission } from "../cel/index.ts";
import type { Json, JsonObject } from "../json.ts";
import type { ObjectShape } from "../schema/shape.ts";

export interface AdmissionRequest {
  /** Absent for a DELETE. */
  readonly object?: JsonObject;
  readonly oldObject?: JsonObject;
  /** By default CREATE, UPDATE or DELETE, going by which objects there are. */
  readonly operation?: "CREATE" | "UPDATE" | "DELETE" | "CONNECT";
  /** By default derived from the object's kind. Needed for a subresource whose object is of another kind. */
  readonly resource?: { readonly group: string; readonly version: string; readonly resource: string };
  readonly subresource?: string;
  /** For an object that has no name, such as the options of a CONNECT. */
  readonly name?: string;
  /** For an object that names none; "default" if left out. */
  readonly namespace?: string;
  /** By default the Namespace of that name among the resources, or else one with no labels but its name. */
  readonly namespaceObject?: JsonObject;
  readonly user?: { readonly username: string; readonly groups?: readonly string[] };
  /** What `authorizer` allows. By default, nothing. */
  readonly permissions?: readonly Permission[];
  /** Params that the cluster holds during this request, beside or in place of those among the resources. */
  readonly params?: readonly JsonObject[];
}

export type Action = "Deny" | "Warn" | "Audit";

/** A validation that was false, or could not be evaluated, under one binding. */
export interface Failure {
  readonly policy: string;
  readonly binding: string;
  readonly actions: readonly Action[];
  readonly message: string;
  readonly reason: string;
  /** The message is that of an evaluation error. */
  readonly isError: boolean;
  /** The annotations of the policy. */
  readonly annotations: Readonly<Record<string, string>>;
  /** The value of one of the policy's variables for this request, free of cost limits; undefined on an error. */
  variable(name: string): Json | undefined;
}

/** An error that `failurePolicy: Ignore` let pass. A server does not tell its client of it. */
export type IgnoredError = Pick<Failure, "policy" | "message">;

/** What one policy cost under one binding. */
export interface Spending {
  readonly policy: string;
  readonly binding: string;
  readonly matchConditions: number;
  /** What counts against the binding's budget. */
  readonly total: number;
  /** The dearest single expression or variable. */
  readonly dearest: { readonly name: string; readonly cost: number };
}

export interface AdmissionResult {
  readonly verdict: "allow" | "warn" | "deny";
  /** Some bound policy's rules and selectors cover the request. */
  readonly matched: boolean;
  /** Where the object would be stored; absent if it is cluster-scoped. */
  readonly namespace?: string;
  readonly failures: readonly Failure[];
  readonly ignored: readonly IgnoredError[];
  readonly auditAnnotations: Readonly<Record<string, string>>;
  readonly spending: readonly Spending[];
}

export interface AdmissionOptions {
  /** A minor version such as "1.30". By default the newest that is known. */
  readonly kubernetes?: string;
  /** Evaluate without the server's cost limits. */
  readonly unlimited?: boolean;
  /** Kinds whose CRD is not among the resources. For any other kind the plural and the scope are guessed. */
  readonly kinds?: readonly KnownKind[];
  /** Whether a policy is known to compile. Of such a policy, only the conditions that a request reaches are checked. */
  readonly isSound?: (policy: JsonObject) => boolean;
  /** Asked once for each expression, when it is compiled. What it returns is the evaluator's `observe` hook. */
  readonly observe?: (expression: PolicyExpression) => CompileOptions["observe"];
}

/** How a kind is served. A `Kind` of the schema layer is one. */
export interface KnownKind {
  readonly group: string;
  readonly kind: string;
  readonly plural: string;
  readonly scope: "Namespaced" | "Cluster";
  readonly hasStatusSubresource?: boolean;
  /** Objects of this version get the defaults in this shape. */
  readonly version?: string;
  readonly shape?: ObjectShape;
}

/** One CEL expression of a policy. */
export interface PolicyExpression {
  readonly policy: string;
  readonly slot: NonNullable<CompileOptions["slot"]>;
  /** Where it stands, such as `variables.names`, `matchConditions.changed` or `validations[0].messageExpression`. */
  readonly name: string;
  readonly text: string;
}

export interface Admission {
  /** Throws a `PolicyError` if the request reaches an expression that the server would not compile. */
  admit(request: AdmissionRequest): AdmissionResult;
}
