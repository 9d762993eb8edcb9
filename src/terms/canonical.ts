import { rebuild } from "./build.ts";
import { keepName } from "./names.ts";
import { all, each, when, type Plan } from "./plan.ts";
import { term, type Term } from "./term.ts";

// A loop's variable is numbered by the loops that were open while it was built, so one list can come out as several
// terms. Numbered by the loops within it instead, it is one term wherever it stands, and is computed once.

/** Above the numbers that a rule's own loops use. */
const FIRST_NUMBER = 200;

interface Binding {
  readonly variable: Term;
  readonly done: Map<Term, Term>;
  readonly outer?: Binding;
}

const closed = new Map<Term, Term>();
const heights = new Map<Term, number>();

export function withCanonicalLoops(plan: Plan, binding?: Binding): Plan {
  switch (plan.step) {
    case "report":
      return { ...plan, finding: canonical(plan.finding, binding) };
    case "all":
      return all(plan.plans.map((inner) => withCanonicalLoops(inner, binding)));
    case "when":
      return when(canonical(plan.condition, binding), withCanonicalLoops(plan.plan, binding));
    case "each": {
      const source = canonical(plan.source, binding);
      const inner = bind(plan.variable, source, binding);
      return each(source, canonical(plan.variable, inner), withCanonicalLoops(plan.plan, inner));
    }
  }
}

function bind(variable: Term, source: Term, outer: Binding | undefined, nesting?: number): Binding {
  if (variable.op !== "variable") throw new RangeError(`a loop cannot bind a term of the form ${variable.op}`);
  const renamed = term({ op: "variable", name: variable.name, source, nesting: nesting ?? variable.nesting });
  return { variable, done: new Map([[variable, renamed]]), outer };
}

function canonical(subject: Term, innermost: Binding | undefined): Term {
  let binding = innermost;
  while (binding !== undefined && !subject.free.has(binding.variable)) binding = binding.outer;
  const done = binding?.done ?? closed;
  const known = done.get(subject);
  if (known !== undefined) return known;
  const inner =
    subject.op === "loop"
      ? bind(subject.variable, canonical(subject.source, binding), binding, FIRST_NUMBER + heightOf(subject))
      : binding;
  const result = rebuild(
    subject,
    subject.args.map((part, index) => canonical(part, index === 0 ? binding : inner)),
  );
  done.set(subject, keepName(subject, result));
  return result;
}

function heightOf(subject: Term): number {
  const height = heights.get(subject) ?? Math.max(0, ...subject.args.map(heightOf)) + (subject.op === "loop" ? 1 : 0);
  heights.set(subject, height);
  return height;
}
