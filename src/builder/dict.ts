import type { Shape } from "../schema/shape.ts";
import { constant, equal, field, size } from "../terms/build.ts";
import { atom, type Bool } from "./bool.ts";
import type { Check, Checks } from "./check.ts";
import { Expr, INNER, firstPath, innerOf, lazyRecord, termOf, type Inner } from "./expr.ts";
import { List, type Lifted } from "./list.ts";
import { make } from "./makers.ts";
import { Int } from "./numbers.ts";
import { extended, stepInto } from "./path.ts";
import { presenceOf } from "./presence.ts";
import { Str, keyOf, textTerm, type Text } from "./str.ts";
import { withVariable } from "./trace.ts";

/** A map with string keys, such as labels. An absent field reads as empty. The order of its entries is not fixed. */
export class Dict<out T> extends Expr {
  /** @internal */
  constructor(
    inner: Inner,
    private readonly valueShape: Shape,
  ) {
    super(inner);
  }

  /** An absent value if there is no such key. */
  get(key: Text): T {
    const { location, term, path } = innerOf(this);
    return make.located(field(location?.term ?? term, textTerm(key)), this.valueShape, stepInto(path, keyOf(key))) as T;
  }

  has(key: Text): Bool {
    return presenceOf(innerOf(this.get(key)));
  }

  size(): Int {
    return new Int({ term: size(termOf(this)), path: firstPath(this) });
  }

  isEmpty(): Bool {
    return atom(equal(size(termOf(this)), constant(0)), firstPath(this));
  }

  /** Every key, also one whose value is null. */
  keys(): List<Str> {
    const { term: map, path } = this[INNER];
    return List.over<Str>(
      (fold, body) =>
        withVariable(
          map,
          (key) => fold.loop(map, key, body(new Str({ term: key, path: extended(path, { to: "key", key }, key) }))),
          "key",
        ),
      path,
    );
  }

  values(): List<T> {
    return this.keys().map((key) => this.get(key)) as List<T>;
  }

  entries(): List<{ readonly key: Str; readonly value: T }> {
    return this.keys().map((key) =>
      lazyRecord(["key", "value"], (part) => (part === "key" ? key : this.get(key))),
    ) as List<{ key: Str; value: T }>;
  }

  /** Checks every entry. @example labels.each((value, key) => check(value.size().lte(63), "is too long")) */
  each(checks: (value: T, key: Str) => Checks): Check {
    return this.keys().each((key) => {
      const value = this.get(key);
      innerOf(value);
      return checks(value, key);
    });
  }
}

export const locatedDict = (inner: Inner, values: Shape): Dict<unknown> => new Dict(inner, values);

/** A table of strings or whole numbers to look things up in. @example dictOf({ jan: 1, feb: 2 }).get(name.lower()) */
export function dictOf<Value extends string | number>(table: Readonly<Record<string, Value>>): Dict<Lifted<Value>> {
  const isText = Object.values(table).some((value) => typeof value === "string");
  return new Dict({ term: constant(table) }, { kind: isText ? "string" : "integer" });
}
