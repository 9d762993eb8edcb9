import { isBinding, isPolicy, kindOf, type KnownKind, nameOf } from "../admission/index.ts";
import { decodeBinding, decodePolicy } from "../admission/decode.ts";
import type { ParamRef, Selector } from "../admission/resources.ts";
import { InputError } from "../errors.ts";
import type { JsonObject } from "../json.ts";
import type { Client } from "./client.ts";
import { findServed, knownKindOf } from "./discover.ts";
import { listAll, nameSelector, RefusedError } from "./list-objects.ts";

export interface Params {
  readonly objects: readonly JsonObject[];
  /** Those of the param kinds that the cluster serves. */
  readonly kinds: readonly KnownKind[];
  /** The bindings whose params may not be read. */
  readonly refused: ReadonlyMap<JsonObject, InputError>;
}

/** The params that a cluster holds for some bindings, as far as requests in `namespace`, or else in any, need them. */
export async function listParams(
  client: Client,
  resources: readonly JsonObject[],
  namespace?: string,
): Promise<Params> {
  const paramKinds = new Map(
    resources.filter(isPolicy).map((each) => [nameOf(each), decodePolicy(each).spec.paramKind]),
  );
  const objects: JsonObject[] = [];
  const kinds: KnownKind[] = [];
  const refused = new Map<JsonObject, InputError>();
  for (const binding of resources.filter(isBinding)) {
    const { policyName = "", paramRef } = decodeBinding(binding).spec;
    const paramKind = paramKinds.get(policyName);
    if (!paramKind) continue;
    try {
      const served = await findServed(client, kindOf(paramKind));
      if (!served) continue;
      kinds.push(knownKindOf(served));
      if (!paramRef) continue;
      const scope = served.isNamespaced ? paramRef.namespace || namespace : undefined;
      objects.push(...(await listAll(client, served, { namespace: scope, selectors: selectorsOf(paramRef) })));
    } catch (error) {
      if (!(error instanceof RefusedError)) throw error;
      const problem = `left out, as its params cannot be read: ${error.reply.message}`;
      refused.set(
        binding,
        new InputError(`binding "${nameOf(binding)}"`, problem, `Let this user list ${error.place}.`),
      );
    }
  }
  return { objects, kinds, refused };
}

function selectorsOf({ name, selector }: ParamRef): Record<string, string> {
  return name ? nameSelector(name) : { labelSelector: selectorText(selector ?? {}) };
}

function selectorText({ matchLabels = {}, matchExpressions = [] }: Selector): string {
  return [
    ...Object.entries(matchLabels).map(([key, value]) => `${key}=${value}`),
    ...matchExpressions.map(({ key = "", operator = "", values = [] }) => {
      if (operator === "Exists") return key;
      return operator === "DoesNotExist" ? `!${key}` : `${key} ${operator.toLowerCase()} (${values.join(",")})`;
    }),
  ].join(",");
}
