import { Bool } from "./bool.ts";
import type { IntOrString, Unknown } from "./dynamic.ts";
import { Expr, describe, termOf } from "./expr.ts";
import type { List } from "./list.ts";
import { make } from "./makers.ts";
import { Int, Num } from "./numbers.ts";
import { literal, type Template } from "./path.ts";
import type { Quantity } from "./quantity.ts";
import { Str } from "./str.ts";
import type { Timestamp } from "./timestamp.ts";
import { refuse } from "./trace.ts";
import type { Version } from "./version.ts";

type Printable =
  | Str
  | Int
  | Num
  | Bool
  | Version
  | Timestamp
  | IntOrString
  | Quantity
  | Unknown
  | List<Str>
  | Message
  | string
  | number;

/** The text of a finding. */
export class Message {
  /** @internal */
  constructor(readonly template: Template) {}
}

/**
 * A message with values in it. They are cut short and stripped of control characters.
 *
 * @example msg`no template named "${call.template}"`
 */
export function msg(parts: TemplateStringsArray, ...values: readonly Printable[]): Message {
  const pieces = parts.flatMap((part, index) => (index < values.length ? [part, values[index]] : [part]));
  const templates = pieces.map((piece) => templateOfPiece(typeof piece === "number" ? String(piece) : piece));
  return new Message({
    pattern: templates.map(({ pattern }) => pattern).join(""),
    values: templates.flatMap((piece) => piece.values),
  });
}

export function templateOfPiece(piece: unknown): Template {
  if (typeof piece === "string") return { pattern: literal(piece), values: [] };
  if (piece instanceof Message) return piece.template;
  if (piece instanceof Int || piece instanceof Num || piece instanceof Bool || piece instanceof Str)
    return { pattern: "%s", values: [termOf(piece)] };
  if (make.sequenceOf(piece)) return templateOfPiece((piece as List<Str>).join(", "));
  if (piece instanceof Expr && "asText" in piece) return templateOfPiece((piece as Version | Unknown).asText());
  return refuse(
    `a message cannot hold ${describe(piece)}`,
    "Use a string, or msg`…` with strings, numbers and lists of strings.",
  );
}
