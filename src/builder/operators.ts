import { refuse } from "./trace.ts";

/** Under this key a rule's value has `refuseOperator`. Code that was loaded with `guardOperands` looks for it. */
export const OPERAND_KEY = "vapsmith.operand";
export const OPERAND: unique symbol = Symbol.for(OPERAND_KEY);

const IF_OPTIONAL = "Test an optional argument with `=== undefined` or `??`.";
const REMEDIES: readonly (readonly [operators: string, remedy: string])[] = [
  ["|| ||=", `Use .or(), or .orElse() for an empty string. ${IF_OPTIONAL}`],
  ["&& &&=", "Use .and(), or when(condition, …checks)."],
  ["!", "Use not(condition), or not(has(field))."],
  ["?:", `Use choose(condition, a, b), or when(condition, …checks). ${IF_OPTIONAL}`],
  ["if", `Use when(condition, …checks) or unless(…). ${IF_OPTIONAL}`],
  ["switch", "Use when(value.eq(…), …checks) for each case."],
  ["while for", "Use a list's .each(), .some() or .every()."],
  ["?? ??= =", "An absent field reads as zero: use withDefault(field, fallback), or .orElse() for an empty string."],
  ["=== ==", "Use .eq() or same(a, b), and not(has(field)) for an absent field."],
  ["!== !=", "Use .neq() or not(same(a, b)), and has(field) for a field that is there."],
  ["<", "Use .lt()."],
  ["<=", "Use .lte()."],
  [">", "Use .gt()."],
  [">=", "Use .gte()."],
  ["+", "Use .plus(), text`…` for a string or msg`…` for a message."],
  ["-", "Use .minus()."],
  ["*", "Use .times()."],
  ["%", "Use .mod()."],
  ["in", "Use has(field), dict.has(key) or value.in(list)."],
  ["typeof", "Use has(field), or untyped(field).isString() and its like."],
];

export function refuseOperator(operator: string, line: number): never {
  const [, remedy] = REMEDIES.find(([operators]) => operators.split(" ").includes(operator)) ?? [];
  return refuse(
    `JavaScript's \`${operator}\` cannot see a value that is known only at admission`,
    remedy ?? "No method does that; write it with cel`…`.",
    line,
  );
}
