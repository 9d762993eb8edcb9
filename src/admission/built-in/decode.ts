import { isJsonObject, type Json, type JsonObject } from "../../json.ts";
import { own } from "../../schema/table.ts";
import { apiVersionOf, type GroupVersionKind } from "../metadata.ts";
import { ADJUSTMENTS } from "./adjustments.ts";
import { DEFAULTS } from "./defaults.ts";
import type { GoType } from "./go-type.ts";
import { goTypes } from "./go-types.generated.ts";
import { canonicalQuantity } from "./quantity.ts";

let types: Readonly<Record<string, GoType>> | undefined;
const goType = (name: string): GoType | undefined => own((types ??= goTypes()), name);

/** A built-in kind whose defaults are known, on one version of Kubernetes. */
export class BuiltInKind {
  private constructor(
    readonly name: string,
    /** 34 for Kubernetes 1.34. */
    readonly minor: number,
  ) {}

  static of(type: GroupVersionKind, minor: number): BuiltInKind | undefined {
    return goType(type.kind)?.apiVersion === apiVersionOf(type) ? new BuiltInKind(type.kind, minor) : undefined;
  }

  get hasStatus(): boolean {
    return goType(this.name)?.holds?.status !== undefined;
  }

  emptyStatus(): Json {
    return this.value({}, goType(this.name)?.holds?.status);
  }

  /**
   * A copy as the server decodes it, with its defaults. The server would refuse an unknown field or a wrong type; here
   * they stay, as a newer server may know better.
   */
  decode(object: JsonObject): JsonObject {
    return this.struct(object, this.name);
  }

  private struct(given: JsonObject, name: string): JsonObject {
    const { holds, keepsZero, always = {} } = goType(name) ?? {};
    const decoded = (field: string, value: Json): Json => this.value(value, own(holds, field));
    const isKept = (field: string, value: Json): boolean =>
      value !== null && (!isZero(value) || keepsZero?.includes(field) === true || /^\w/.test(own(holds, field) ?? ""));
    const struct: JsonObject = Object.fromEntries(
      Object.entries(given).flatMap(([field, value = null]) =>
        isKept(field, value) ? [[field, decoded(field, value)]] : [],
      ),
    );
    for (const [field, fallback] of Object.entries(own(DEFAULTS, name) ?? {})) {
      const value = struct[field] === undefined && typeof fallback === "function" ? fallback(struct) : fallback;
      if (value !== undefined && typeof value !== "function") struct[field] ??= decoded(field, value);
    }
    for (const [field, value = null] of Object.entries(always)) struct[field] ??= value && decoded(field, value);
    own(ADJUSTMENTS, name)?.(struct, this.minor);
    return struct;
  }

  /** Without a type, it is a plain value or a list or map of them. */
  private value(value: Json, type: string | undefined): Json {
    if (type === undefined) return mapItems(value, (item) => item ?? "");
    if (type === "quantity") return canonicalQuantity(value);
    if (type === "{}quantity") return mapItems(value, (item) => canonicalQuantity(item ?? 0, { isResource: true }));
    if (/^\W/.test(type)) return mapItems(value, (item) => this.value(item ?? {}, type.slice(2)));
    return isJsonObject(value) ? this.struct(value, type) : value;
  }
}

function isZero(value: Json): boolean {
  return typeof value === "object" && value !== null ? Object.keys(value).length === 0 : !value;
}

function mapItems(value: Json, convert: (item: Json) => Json): Json {
  if (Array.isArray(value)) return value.map(convert);
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item = null]) => [key, convert(item)]));
}
