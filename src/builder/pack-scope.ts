import { formatFieldPath, validatePolicies } from "../admission/index.ts";
import { ADMISSION_GROUP, BINDING_KIND } from "../admission/resources.ts";
import { isJsonObject, type JsonObject } from "../json.ts";
import type { Kind } from "../schema/shape.ts";

// Whom and what a pack applies to, and where its params come from.

export interface LabelSelector {
  readonly matchLabels?: Readonly<Record<string, string>>;
  readonly matchExpressions?: readonly {
    readonly key: string;
    readonly operator: "In" | "NotIn" | "Exists" | "DoesNotExist";
    readonly values?: readonly string[];
  }[];
}

export interface Subjects {
  readonly users?: readonly string[];
  readonly groups?: readonly string[];
  /** As "namespace/name", or "namespace/*" for all in a namespace. */
  readonly serviceAccounts?: readonly string[];
}

export interface ParamSource {
  readonly name: string;
  /** Left out, each object is judged by the param in its own namespace. */
  readonly namespace?: string;
  /** The namespaces that this param is for. By default all. */
  readonly namespaceSelector?: LabelSelector;
}

export interface Params {
  readonly kind: Kind;
  /** Each gets bindings of its own. */
  readonly from: ParamSource | readonly ParamSource[];
  /** Whether creates are denied while the param is missing. By default they are, unless the pack is advisory. */
  readonly required?: boolean;
}

export interface PackScope {
  /** Only objects in these namespaces are judged, and all cluster-scoped ones. */
  readonly namespaceSelector?: LabelSelector;
  /** Only objects that have, or had, these labels are judged. Whoever writes an object can leave them off. */
  readonly objectSelector?: LabelSelector;
  /** Requests by these are not judged. */
  readonly exemptSubjects?: Subjects;
  /** What `context.params` reads. */
  readonly params?: Params;
}

export const sourcesOf = ({ from }: Params): readonly ParamSource[] => [from].flat();

type Refuse = (problem: string, remedy: string) => never;

const SERVICE_ACCOUNT = /^[a-z0-9-]+\/([a-z0-9.-]+|\*)$/;

export function checkScope(scope: PackScope, refuse: Refuse): void {
  const { namespaceSelector, objectSelector, exemptSubjects = {}, params } = scope;
  checkSelectors({ namespaceSelector, objectSelector }, refuse);
  checkKeys("exemptSubjects", exemptSubjects, ["users", "groups", "serviceAccounts"], refuse);
  for (const [key, names = []] of Object.entries(exemptSubjects) as [string, unknown][]) {
    if (!Array.isArray(names) || names.some((name) => typeof name !== "string" || name === ""))
      refuse(`exemptSubjects.${key} is ${JSON.stringify(names)}`, "Give a list of names.");
  }
  for (const account of exemptSubjects.serviceAccounts?.filter((name) => !SERVICE_ACCOUNT.test(name)) ?? [])
    refuse(`${JSON.stringify(account)} is no service account`, 'Write "namespace/name" or "namespace/*".');
  if (params !== undefined) checkParams(params, refuse);
}

function checkParams(params: Params, refuse: Refuse): void {
  checkKeys("params", params, ["kind", "from", "required"], refuse);
  const { kind, required = true } = params as Partial<Params>;
  if (kind?.shape === undefined) return refuse("params.kind is no kind", "Give ConfigMap, or an imported kind.");
  if (typeof required !== "boolean") refuse(`params.required is ${JSON.stringify(required)}`, "Use true or false.");
  const sources = sourcesOf(params);
  if (sources.length === 0) refuse("params.from is empty", "Name at least one param.");
  for (const source of sources) {
    checkKeys("params.from", source, ["name", "namespace", "namespaceSelector"], refuse);
    const { name, namespace, namespaceSelector } = source;
    for (const given of namespace === undefined ? [name] : [name, namespace]) {
      if (typeof given !== "string" || !/^[a-z0-9]([-a-z0-9.]{0,61}[a-z0-9])?$/.test(given))
        refuse(`${JSON.stringify(given)} in params.from is no name`, "Use up to 63 of a-z, 0-9, - and dots.");
    }
    if (namespace !== undefined && kind.scope === "Cluster")
      refuse(`params.from has a namespace, but ${kind.kind} is cluster-scoped`, "Leave it out.");
    if (sources.find((other) => other.name === name && other.namespace === namespace) !== source)
      refuse(`params.from lists ${name} twice`, "Give it one selector that covers both.");
    checkSelectors({ namespaceSelector }, refuse);
  }
}

function checkKeys(what: string, value: unknown, keys: readonly string[], refuse: Refuse): void {
  const remedy = `Its keys are ${keys.join(", ")}.`;
  if (!isJsonObject(value)) return refuse(`${what} is no object`, remedy);
  for (const key of Object.keys(value).filter((key) => !keys.includes(key)))
    refuse(`${what} has the unknown key "${key}"`, remedy);
}

/** Asks what the server would say of a binding with these selectors. */
function checkSelectors(selectors: Pick<PackScope, "namespaceSelector" | "objectSelector">, refuse: Refuse): void {
  const spec = { policyName: "any", validationActions: ["Deny"], matchResources: selectors as JsonObject };
  const binding = { apiVersion: `${ADMISSION_GROUP}/v1`, kind: BINDING_KIND, metadata: { name: "any" }, spec };
  for (const { path, problem } of validatePolicies([binding]).flatMap(({ faults }) => faults))
    refuse(`${formatFieldPath(path.slice(2))}: ${problem}`, "Write a label selector, as in a Deployment.");
}
