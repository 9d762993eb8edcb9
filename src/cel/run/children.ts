import { canBeIndex } from "../check/constants.ts";
import { VARIABLES_TYPE_NAME } from "../check/declarations.ts";
import { BuiltMap, goTypeOf, isPlainMap, lookUp } from "../values/collections.ts";
import { textOf } from "../values/json.ts";
import { isDouble, magnitudeOf } from "../values/numbers.ts";
import { Box, CelError, isList, type List, NO_OVERLOAD, type Result, typeName, type Value } from "../values/value.ts";
import type { Activation } from "./frame.ts";

/** The value of `variables`. */
export class Variables extends Box {
  readonly typeName: string = VARIABLES_TYPE_NAME;

  constructor(private readonly activation: Activation) {
    super();
  }

  get(key: Value): Result | undefined {
    return typeof key === "string" ? this.activation.variable?.(key) : NO_OVERLOAD;
  }

  equals(other: Value): boolean | CelError {
    return other instanceof Variables || NO_OVERLOAD;
  }

  toString(): string {
    return "variables";
  }
}

/** What a field or index selects; undefined if there is nothing. */
export function child(parent: Value, key: Value, isNative: boolean): Result | undefined {
  if (!canBeIndex(key)) return new CelError(`invalid qualifier type: ${keyTypeOf(key, isNative)}`);
  if (isList(parent)) return item(parent, key);
  if (parent instanceof Variables) return parent.get(key);
  return parent instanceof BuiltMap || isPlainMap(parent) ? lookUp(parent, key) : undefined;
}

/** Objects reach the server's error messages as Go's own types. A list is taken to be part of an object. */
function keyTypeOf(key: Value, isNative: boolean): string {
  if (key === null) return "<nil>";
  if (!isNative) return goTypeOf(key);
  return isList(key) ? "[]interface {}" : isPlainMap(key) ? "map[string]interface {}" : goTypeOf(key);
}

function item(list: List, key: Value): Result | undefined {
  const index = magnitudeOf(key);
  if (index === undefined) return new CelError(`unsupported index type '${typeName(key)}' in list`);
  const isWhole = isDouble(key) ? Number.isInteger(index) && Math.abs(Number(index)) < 2 ** 63 : index < 2 ** 63;
  return isWhole ? list[Number(index)] : new CelError(`unsupported index value ${textOf(key)} in list`);
}

export function missing(parent: Value, key: Value): CelError {
  return new CelError(`${isList(parent) ? "index out of bounds" : "no such key"}: ${textOf(key)}`);
}
