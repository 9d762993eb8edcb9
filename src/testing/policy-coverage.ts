import { isPolicy } from "../admission/index.ts";
import { type Expression, Policy } from "../admission/policy.ts";
import type { AdmissionOptions } from "../admission/types.ts";
import { NEWEST_KUBERNETES, parse } from "../cel/index.ts";
import { print } from "../cel/print.ts";
import type { Node } from "../cel/tree.ts";
import { isGenerated, type PolicySet } from "../input/policy-set.ts";
import type { Coverable } from "./coverage.ts";

/** A validation or match condition as a whole, or a condition within one of a policy's expressions. */
export interface PolicyCondition extends Coverable {
  readonly policy: string;
  /** Such as `validations[0]`. */
  readonly expression: string;
  readonly isWhole: boolean;
  /** The names of the tests. */
  readonly trueIn: string[];
  readonly falseIn: string[];
}

const QUANTIFIERS = ["all", "exists", "exists_one", "existsOne"];

/** The evaluator has a tree of its own for each text, in which the same node has the same offset. */
const keyOf = ({ policy, name }: Pick<Expression, "policy" | "name">, { kind, offset }: Node): string =>
  [policy, name, kind, offset].join(" ");

/** Which conditions of hand-written policies were seen true and false. Those of generated ones belong to their rules. */
export class PolicyCoverage {
  private readonly byKey = new Map<string, PolicyCondition>();
  private seen: Set<string[]> | undefined;

  constructor({ resources, sources }: PolicySet, kubernetes = NEWEST_KUBERNETES) {
    for (const resource of resources.filter((each) => isPolicy(each) && !isGenerated(each))) {
      const source = sources?.get(resource);
      if (!source) continue;
      const policy = new Policy(resource, { kubernetes });
      const tests = policy.validations.map(({ test }) => test);
      for (const expression of [...policy.matchConditions, ...policy.variables.values(), ...tests]) {
        const { text, slot, name } = expression;
        const root = parse(text, kubernetes);
        const whole = slot === "variable" || root.kind === "literal" ? [] : [root];
        // A validation that is one condition counts once.
        const parts = conditionsIn(root, whole.length > 0).filter(
          (node) => whole.length === 0 || node !== unnegated(root),
        );
        for (const node of [...whole, ...parts]) {
          const isWhole = node === root;
          const path = [...source.path, ...expression.path];
          const { line, column } = source.document.locateWithin(path, text, startOf(node));
          this.byKey.set(keyOf(expression, node), {
            policy: policy.name,
            expression: name,
            isWhole,
            position: { file: source.document.file, line, column },
            source: print(node).replace(/\n */g, " "),
            rules: [isWhole ? `all of ${name}` : name],
            trueIn: [],
            falseIn: [],
          });
        }
      }
    }
  }

  get conditions(): PolicyCondition[] {
    return [...this.byKey.values()];
  }

  readonly observe: AdmissionOptions["observe"] = (expression) => (node) => {
    const condition = this.byKey.get(keyOf(expression, node));
    if (!condition) return undefined;
    return (value) => {
      if (typeof value === "boolean") this.seen?.add(value ? condition.trueIn : condition.falseIn);
      return value;
    };
  };

  /** Runs a test that gives its difference. What it saw counts only if it holds. */
  record(name: string, run: () => string[]): string[] {
    const seen = (this.seen = new Set());
    const difference = run();
    this.seen = undefined;
    if (difference.length === 0) for (const tests of seen) tests.push(name);
    return difference;
  }
}

/** The tests within a node that are made of no other tests. `isTest` says that the node's own value is used as one. */
function conditionsIn(node: Node, isTest: boolean): Node[] {
  const inTests = (...nodes: Node[]): Node[] => nodes.flatMap((each) => conditionsIn(each, true));
  if (node.kind === "binary" && (node.operator === "&&" || node.operator === "||"))
    return inTests(node.left, node.right);
  if (node.kind === "unary" && node.operator === "!") return inTests(node.operand);
  if (node.kind === "conditional") {
    return [...inTests(node.condition), ...[node.then, node.otherwise].flatMap((each) => conditionsIn(each, isTest))];
  }
  const predicate = predicateOf(node);
  const inner = childrenOf(node).flatMap((child) => conditionsIn(child, child === predicate));
  return isTest && !predicate && node.kind !== "literal" ? [node, ...inner] : inner;
}

const unnegated = (node: Node): Node => (node.kind === "unary" ? node.operand : node);

function predicateOf(node: Node): Node | undefined {
  if (node.kind !== "call" || !node.target) return undefined;
  if (node.name === "filter" || QUANTIFIERS.includes(node.name)) return node.args.at(-1);
  return node.name === "map" && node.args.length === 3 ? node.args[1] : undefined;
}

function childrenOf(node: Node): Node[] {
  switch (node.kind) {
    case "literal":
    case "identifier":
      return [];
    case "select":
    case "unary":
      return [node.operand];
    case "index":
      return [node.operand, node.index];
    case "call":
      return node.target ? [node.target, ...node.args] : [...node.args];
    case "binary":
      return [node.left, node.right];
    case "conditional":
      return [node.condition, node.then, node.otherwise];
    case "list":
      return [...node.items];
    case "map":
      return node.entries.flatMap(({ key, value }) => [key, value]);
  }
}

function startOf(node: Node): number {
  const [first] = childrenOf(node);
  return Math.min(node.offset ?? 0, first ? startOf(first) : Infinity);
}
