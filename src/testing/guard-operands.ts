import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { extname, join } from "node:path";
import { createJiti, type JitiOptions } from "jiti";
import { OPERAND_KEY } from "../builder/operators.ts";
import { operandTestsOf, type OperandTest, type SyntaxPath } from "./operand-tests.ts";

// No object can tell that `||` or `if` looks at it. So users' code is loaded with a test around each such operand.

interface Babel {
  readonly traverse: (tree: unknown, visitor: { enter(path: SyntaxPath): void }) => void;
}
type Parse = (source: string, options: unknown) => unknown;
interface Insertion {
  readonly at: number;
  /** Orders the insertions at one place, so that they nest. */
  readonly rank: number;
  readonly text: string;
}

const GUARD = "__vapsmithOperand";
const KEY = `globalThis.Symbol.for("${OPERAND_KEY}")`;
const DEFINITION = `function ${GUARD}(operator, line, ...values) { values[0]?.[${KEY}]?.(operator, line); return values.at(-1); }`;

/** Adds no line break, so that every line keeps its number. */
function withTests(source: string, tests: readonly OperandTest[]): string {
  const insertions = tests.flatMap(({ subject, operator, line, assignment }, index): Insertion[] => {
    const named = `${JSON.stringify(operator)}, ${line}`;
    if (subject.type === "ObjectPattern") {
      const refuse = GUARD + index;
      return [{ at: subject.start + 1, rank: 0, text: `[${KEY}]: ${refuse}, [${refuse}?.(${named})]: ${refuse}_,` }];
    }
    const { start, end } = assignment ?? subject;
    const target = assignment ? `${source.slice(subject.start, subject.end)}, ` : "";
    return [
      { at: start, rank: source.length - end, text: ` ${GUARD}(${named}, ${target}(` },
      { at: end, rank: -1, text: "))" },
    ];
  });
  insertions.sort((a, b) => a.at - b.at || a.rank - b.rank);
  const pieces = insertions.map(({ at, text }, index) => text + source.slice(at, insertions[index + 1]?.at));
  return tests.length === 0 ? source : `${source.slice(0, insertions[0]?.at)}${pieces.join("")}\n${DEFINITION}\n`;
}

/** A Babel plugin. `take` sees the guarded source, and gives the text that Babel goes on with. */
function babelPlugin(take: (guarded: string) => string): (babel: Babel) => object {
  return ({ traverse }) => ({
    parserOverride(source: string, options: unknown, parse: Parse) {
      const tests: OperandTest[] = [];
      traverse(parse(source, options), { enter: (path) => void tests.push(...operandTestsOf(path, source)) });
      return parse(take(withTests(source, tests)), options);
    },
  });
}

/** The options with which jiti refuses JavaScript's operators on a rule's values. */
export function guardingOperands(): JitiOptions {
  // jiti knows a cached file by its source alone, so it could hand back one without these tests.
  const { fsCache } = createJiti(import.meta.url).options;
  const own = ["guard-operands", "operand-tests"].map(
    (name) => new URL(name + extname(import.meta.url), import.meta.url),
  );
  const version = own.reduce((hash, file) => hash.update(readFileSync(file)), createHash("sha256")).digest("hex");
  return {
    fsCache: typeof fsCache === "string" && join(fsCache, `vapsmith-${version.slice(0, 12)}`),
    transformOptions: { babel: { plugins: [babelPlugin((guarded) => guarded)] } },
  };
}

/** The same TypeScript with those tests. Text that does not parse is left for its own loader to report. */
export function guardOperands(source: string, filename: string): string {
  let result = source;
  const plugin = babelPlugin((guarded) => ((result = guarded), ""));
  createJiti(import.meta.url, { fsCache: false }).transform({
    source,
    filename,
    ts: true,
    babel: { plugins: [plugin] },
  });
  return result;
}
