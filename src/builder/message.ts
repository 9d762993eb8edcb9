import { Bool } from "./bool.ts";
import { IntOrString, Quantity, Unknown } from "./dynamic.ts";
import { describe, termOf } from "./expr.ts";
import { List } from "./list.ts";
import { Int, Num } from "./numbers.ts";
import { literal, quoted, type Template } from "./path.ts";
import { Str } from "./str.ts";
import { refuse } from "./trace.ts";
import { Version } from "./version.ts";

type Printable =
  Str | Int | Num | Bool | Version | IntOrString | Quantity | Unknown | List<Str> | Message | string | number;

/** The text of a finding. */
export class Message {
  /** @internal */
  constructor(readonly template: Template) {}
}

/**
 * A message with values in it. They are cut short and stripped of control characters. Name the offending value: an
 * update is refused only for a message that the old object did not get.
 *
 * @example msg`no template named "${call.template}"`
 */
export function msg(parts: TemplateStringsArray, ...values: readonly Printable[]): Message {
  const pieces = parts.flatMap((part, index) => (index < values.length ? [part, values[index]] : [part]));
  // Neighbouring literals are escaped together, as only then can it be seen what they spell.
  const merged = pieces.reduce<unknown[]>((all, piece) => {
    const last = all.at(-1);
    const isLiteral = typeof piece === "string" || typeof piece === "number";
    return isLiteral && typeof last === "string" ? [...all.slice(0, -1), `${last}${piece}`] : [...all, piece];
  }, []);
  const templates = merged.map(templateOfPiece);
  return new Message({
    pattern: templates.map(({ pattern }) => pattern).join(""),
    values: templates.flatMap((piece) => piece.values),
  });
}

export function templateOfPiece(piece: unknown): Template {
  if (typeof piece === "string") return { pattern: literal(piece), values: [] };
  if (piece instanceof Message) return piece.template;
  if (piece instanceof Int || piece instanceof Num || piece instanceof Bool)
    return { pattern: "%s", values: [termOf(piece)] };
  if (piece instanceof Str) return { pattern: "%s", values: [quoted(termOf(piece))] };
  if (piece instanceof List) return templateOfPiece((piece as List<Str>).join(", "));
  if (
    piece instanceof Version ||
    piece instanceof IntOrString ||
    piece instanceof Quantity ||
    piece instanceof Unknown
  ) {
    return templateOfPiece(piece.asText());
  }
  return refuse(
    `a message cannot hold ${describe(piece)}`,
    "Use a string, or msg`…` with strings, numbers and lists of strings.",
  );
}
