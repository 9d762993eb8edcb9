import type { Shape, Type } from "../schema/shape.ts";
import {
  EMPTY_TEXT,
  FALSE,
  ZERO,
  choose,
  constant,
  double,
  equal,
  field,
  is,
  item,
  method,
  not,
  operator,
  or,
  read,
  size,
} from "../terms/build.ts";
import { suggestName } from "../terms/names.ts";
import type { JsonType, Term } from "../terms/term.ts";
import { atom, type Bool } from "./bool.ts";
import type { Dict } from "./dict.ts";
import { Expr, firstPath, innerOf } from "./expr.ts";
import { listOf, type List } from "./list.ts";
import { make } from "./makers.ts";
import { Int, type Num } from "./numbers.ts";
import { stepInto } from "./path.ts";
import { textAt } from "./plain-value.ts";
import { ANY } from "./presence.ts";
import type { Quantity } from "./quantity.ts";
import { Str, keyOf, textTerm, type Text } from "./str.ts";

/** A value whose type is not fixed by its shape. */
abstract class Dynamic extends Expr {
  /** A string as it is, and a number or boolean as it is written. "" if absent. */
  asText(): Str {
    return new Str({ term: textAt(this.where()), path: firstPath(this) });
  }

  protected where(): Term {
    const { location, term } = innerOf(this);
    return location?.term ?? term;
  }

  protected holds(...types: readonly JsonType[]): Bool {
    return atom(or(...types.map((type) => is(this.where(), type))), firstPath(this));
  }

  protected view<T>(shape: Shape): T {
    return make.located(this.where(), shape, firstPath(this)) as T;
  }
}

/** A field such as a port or `maxSurge`. */
export class IntOrString extends Dynamic {
  isInt(): Bool {
    return this.holds("int");
  }

  isString(): Bool {
    return this.holds("string");
  }

  /** 0 unless it is an integer. */
  asInt(): Int {
    return this.view({ kind: "integer" });
  }

  /** "" unless it is a string. */
  asString(): Str {
    return this.view({ kind: "string" });
  }

  /** An integer, or a string of digits, as a number; otherwise 0. */
  toInt(): Int {
    const term = choose(is(this.where(), "int"), read(this.where(), "int"), innerOf(this.asString().toInt()).term);
    return new Int({ term, path: firstPath(this) });
  }
}

/** Free-form JSON, such as Helm values. Each view reads a value of another type as absent. */
export class Unknown extends Dynamic {
  /** The value under these keys, each within the last. @example values.get("global", "psql", "host").asString() */
  get(...keys: readonly Text[]): Unknown {
    const location = keys.reduce((parent: Term, key) => field(parent, textTerm(key)), this.where());
    return make.located(location, ANY, keys.map(keyOf).reduce(stepInto, firstPath(this))) as Unknown;
  }

  /** Has a map looked up once, under this name, which shortens every read below it. Anything else reads as `{}`. */
  shared(name: string): Unknown {
    const map = choose(is(this.where(), "map"), read(this.where(), "map"), ZERO.map);
    return make.located(suggestName(map, name), ANY, firstPath(this)) as Unknown;
  }

  /**
   * The values at these dotted paths, absent or not. Each `get` of a deep value spells out a test for every level,
   * whereas this writes the descent once: it keeps a policy that reads hundreds of settings small.
   *
   * @example values.entriesAt(["global.busybox", "redis.enabled"]).each(({ value }) => forbid(has(value), "is gone"))
   */
  entriesAt(paths: readonly string[]): List<{ readonly key: Str; readonly value: Unknown }> {
    const depth = Math.max(0, ...paths.map((path) => path.split(".").length));
    const valueAt = (path: Str): Term => {
      const keys = method(textTerm(path), "split", constant("."));
      let value = read(this.where(), "any");
      for (let level = 0; level < depth; level++) {
        const below = read(field(value, item(keys, constant(level), EMPTY_TEXT)), "any");
        value = choose(operator(size(keys), ">", constant(level)), below, value);
      }
      return value;
    };
    return listOf(...paths).map((key) => ({
      key,
      value: make.located(valueAt(key), ANY, stepInto(firstPath(this), keyOf(key))) as Unknown,
    }));
  }

  isString(): Bool {
    return this.holds("string");
  }

  isInt(): Bool {
    return this.holds("int");
  }

  isNumber(): Bool {
    return this.holds("int", "double");
  }

  isBool(): Bool {
    return this.holds("bool");
  }

  isList(): Bool {
    return this.holds("list");
  }

  isMap(): Bool {
    return this.holds("map");
  }

  /** It is this very string, number or boolean. */
  eq(value: string | number | boolean): Bool {
    const literal =
      typeof value === "string"
        ? textTerm(value)
        : typeof value === "number"
          ? double(value)
          : value
            ? not(FALSE)
            : FALSE;
    // From 1.37, the other order fails on a map or list of a built-in kind.
    return atom(equal(literal, read(this.where(), "any")), firstPath(this));
  }

  asString(): Str {
    return this.view({ kind: "string" });
  }

  asInt(): Int {
    return this.view({ kind: "integer" });
  }

  asNum(): Num {
    return this.view({ kind: "number" });
  }

  asBool(): Bool {
    return this.view({ kind: "boolean" });
  }

  asIntOrString(): IntOrString {
    return this.view({ kind: "int-or-string" });
  }

  asQuantity(): Quantity {
    return this.view({ kind: "quantity" });
  }

  asList(): List<Unknown> {
    return this.view({ kind: "list", items: ANY });
  }

  asDict(): Dict<Unknown> {
    return this.view({ kind: "map", values: ANY });
  }

  /** The value as an imported type. @example nodeSet.podTemplate.as(PodTemplateSpec) */
  as<T>(type: Type<T>): T {
    return this.view(type.shape);
  }
}
