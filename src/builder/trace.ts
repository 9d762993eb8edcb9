import { InputError } from "../errors.ts";
import { nameOf, singular } from "../terms/names.ts";
import { term, type Term } from "../terms/term.ts";
import { Site } from "./site.ts";

/** A rule's function is run once for each form that the compiler needs of it. This is the state of one such run. */
export interface Trace {
  readonly rule: string;
  /** A screen only has to tell that an object is surely valid, so it needs no paths and may take short cuts. */
  readonly purpose: "screen" | "findings";
  /** Sees each condition as it is made, and may put another in its place. */
  readonly intercept?: (condition: Term, site: Site) => Term;
  /** Given if an edit around an old fault makes it a new one: the requests for which that holds. */
  readonly editsCountIf?: Term;
  /** The variables of the loops that are being built. */
  readonly open: Set<Term>;
  /** Values that must end up in the rule, and where they were made. */
  readonly made: Map<object, Site>;
  readonly used: Set<object>;
}

const idle = (): Trace => ({
  rule: "",
  purpose: "screen",
  open: new Set(),
  made: new Map(),
  used: new Set(),
});

let current = idle();

export const trace = (): Trace => current;

export function withTrace<R>(settings: Omit<Trace, "open" | "made" | "used">, action: () => R): R {
  const [outer, limit] = [current, Error.stackTraceLimit];
  current = { ...idle(), ...settings };
  // The builder's own frames lie between a value and the line that made it.
  Error.stackTraceLimit = 16;
  try {
    return action();
  } finally {
    current = outer;
    Error.stackTraceLimit = limit;
  }
}

/** Notes a value that is a mistake to leave unused. */
export function expectUse(value: object): void {
  if (current.purpose === "findings" && !current.made.has(value)) current.made.set(value, new Site());
}

/** Loops over one list share their variable unless one is within the other. That is what lets rules be fused. */
export function withVariable<R>(source: Term, action: (variable: Term) => R, name = singular(nameOf(source))): R {
  for (let nesting = 0; ; nesting++) {
    const variable = term({ op: "variable", name, source, nesting });
    if (current.open.has(variable)) continue;
    const { open } = current;
    open.add(variable);
    try {
      return action(variable);
    } finally {
      open.delete(variable);
    }
  }
}

export function refuse(problem: string, remedy: string, line?: number): never {
  throw new InputError(
    new Site().toString(line),
    current.rule === "" ? problem : `rule ${current.rule}: ${problem}`,
    remedy,
  );
}
