import { operationOf } from "./operations.ts";
import type { Term } from "./term.ts";

const hints = new WeakMap<Term, string>();

/** Suggests what to call a term if the compiler gives it a variable. The first suggestion stands. */
export function suggestName(subject: Term, name: string): Term {
  if (!hints.has(subject)) hints.set(subject, name);
  return subject;
}

/** Passes the suggestion for a term on to what it was rewritten as. */
export function keepName(original: Term, rewritten: Term): Term {
  const hint = hints.get(original);
  return hint === undefined ? rewritten : suggestName(rewritten, hint);
}

/** A word for what a term holds. */
export function nameOf(subject: Term): string {
  const hint = hints.get(subject);
  if (hint !== undefined) return hint;
  switch (subject.op) {
    case "root":
    case "variable":
      return subject.name;
    case "field":
      return subject.key.op === "constant" && typeof subject.key.value === "string"
        ? identifierFrom(subject.key.value)
        : "value";
    case "read":
    case "fieldOr":
      return nameOf(subject.location);
    case "typed":
    case "flat":
    case "mark":
      return nameOf(subject.operand);
    case "choose":
      return nameOf(subject.ifTrue);
    case "item":
      return singular(nameOf(subject.list));
    case "loop":
      return subject.macro === "map" ? plural(nameOf(subject.body)) : "holds";
    case "is":
      return identifierFrom(`has ${nameOf(subject.location)}`);
    case "not":
    case "and":
    case "or":
      return "holds";
    case "call": {
      const { isCondition, result } = operationOf(subject.name);
      return isCondition ? "holds" : (result ?? nameOf(subject.first));
    }
    case "list":
      return subject.args.length === 1 && subject.args[0] ? nameOf(subject.args[0]) : "entry";
    default:
      return "value";
  }
}

export function singular(name: string): string {
  if (name.endsWith("ies")) return `${name.slice(0, -3)}y`;
  if (/(ch|ss|as)es$/.test(name)) return name.slice(0, -2);
  return /[^s]s$/.test(name) ? name.slice(0, -1) : "item";
}

function plural(name: string): string {
  return name.endsWith("s") ? name : `${name.replace(/(?<![aeou])y$/, "ie")}s`;
}

export function identifierFrom(text: string): string {
  const words = text
    .split("/")
    .at(-1)
    ?.match(/[A-Za-z][A-Za-z0-9]*/g) ?? ["value"];
  return words.map((word, index) => (index === 0 ? word : word.charAt(0).toUpperCase() + word.slice(1))).join("");
}
