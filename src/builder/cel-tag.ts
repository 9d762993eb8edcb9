import { CompileError, parse } from "../cel/index.ts";
import { SPLICE } from "../cel/snippet.ts";
import { term, type Term } from "../terms/term.ts";
import { atom, type Bool } from "./bool.ts";
import { lift } from "./codec.ts";
import { INNER, firstPath, innerOf } from "./expr.ts";
import { List, computedList, sequenceOf } from "./list.ts";
import { Int } from "./numbers.ts";
import { flattened, materialize } from "./sequence.ts";
import { Str } from "./str.ts";
import { refuse } from "./trace.ts";

type Tag<T> = (parts: TemplateStringsArray, ...values: readonly unknown[]) => T;

function spliced(value: unknown): Term {
  if (!(value instanceof List) || value[INNER].location !== undefined) return innerOf(lift(value)).term;
  return flattened(materialize(sequenceOf(value), spliced));
}

function handWritten(parts: TemplateStringsArray, values: readonly unknown[]): Term {
  const text = parts.raw.map((part, index) => (index === 0 ? part : ` ${SPLICE}${index - 1} ${part}`)).join("");
  try {
    return term({ op: "cel", text, tree: parse(text) }, values.map(spliced));
  } catch (error) {
    if (!(error instanceof CompileError)) throw error;
    return refuse(`the CEL does not parse: ${error.problem}`, "Correct the text of cel`…`.");
  }
}

/**
 * Hand-written CEL, for what the builder lacks. Spliced values are safe to read and stay values, whatever text they
 * hold; what the CEL does with them must not fail, as an error denies the object. `cel` is a condition; `cel.string`,
 * `cel.int` and `cel.strings` give the other types.
 *
 * @example cel`sets.equivalent(${spec.zones}, ${spec.regions})`
 */
export const cel: Tag<Bool> & { readonly string: Tag<Str>; readonly int: Tag<Int>; readonly strings: Tag<List<Str>> } =
  Object.assign(
    (parts: TemplateStringsArray, ...values: readonly unknown[]) =>
      atom(handWritten(parts, values), firstPath(...values)),
    {
      string: (parts: TemplateStringsArray, ...values: readonly unknown[]) =>
        new Str({ term: handWritten(parts, values), path: firstPath(...values) }),
      int: (parts: TemplateStringsArray, ...values: readonly unknown[]) =>
        new Int({ term: handWritten(parts, values), path: firstPath(...values) }),
      strings(parts: TemplateStringsArray, ...values: readonly unknown[]) {
        const path = firstPath(...values);
        return computedList(handWritten(parts, values), (item) => new Str({ term: item, path }), path);
      },
    },
  );
