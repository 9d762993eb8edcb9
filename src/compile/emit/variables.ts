import { print } from "../../cel/print.ts";
import { childrenOf, identifier, snippet } from "../../cel/snippet.ts";
import type { Node } from "../../cel/tree.ts";
import { RESERVED } from "../lower/scope.ts";
import { KNOWN } from "../finding.ts";
import type { Judged } from "../plan/planned-rule.ts";

export const variable = (name: string): Node => ({ kind: "select", operand: identifier("variables"), field: name });

/** The new object and, in an update, the old one. */
export const OBJECTS_IN_REQUEST = snippet`oldObject == null ? [dyn(object)] : [dyn(object), dyn(oldObject)]`;
export const SIDES_IN_REQUEST = snippet`oldObject == null ? [0] : [0, 1]`;
export const OBJECTS = variable("objects");

/** Code is written once, and run for each side: 0 stands for the new object, and 1 for the old one. */
export const forEachSide = (value: Node): Node => snippet`variables.sides.map(side, ${value})`;
export const ofThisSide = (values: Node): Node => snippet`${values}[side]`;

function nameRead(node: Node): string | undefined {
  return node.kind === "select" && node.operand.kind === "identifier" && node.operand.name === "variables"
    ? node.field
    : undefined;
}

/** The variables of a policy, in the order that they are declared in. */
export class Variables {
  private readonly declared = new Map<string, Node>();
  private readonly taken = new Set([...RESERVED, ...Object.values(KNOWN)]);
  private readonly names = new Map<string, string>();

  constructor(readonly judged: Judged = "both") {
    this.add("sides", judged === "both" ? SIDES_IN_REQUEST : snippet`[0]`);
    this.add("objects", judged === "both" ? OBJECTS_IN_REQUEST : snippet`[dyn(${identifier(judged)})]`);
  }

  /** Declares a variable under this name, or a numbered one like it, and returns the node that reads it. */
  add(wanted: string, value: Node): Node {
    const text = print(value);
    const known = this.names.get(text);
    if (known !== undefined) return variable(known);
    const name = this.reserve(wanted);
    this.names.set(text, name);
    return this.addReserved(name, value);
  }

  /** Keeps this name, or a numbered one like it, for `addReserved`. */
  reserve(wanted: string): string {
    let name = wanted;
    for (let suffix = 2; this.taken.has(name); suffix++) name = `${wanted}${suffix}`;
    this.taken.add(name);
    return name;
  }

  /** For a name from `reserve` or `KNOWN`. */
  addReserved(name: string, value: Node): Node {
    this.declared.set(name, value);
    return variable(name);
  }

  /** The variables that these expressions need. */
  neededBy(expressions: readonly Node[]): { name: string; value: Node }[] {
    const needed = this.namesReadBy(expressions);
    return [...this.declared].filter(([name]) => needed.has(name)).map(([name, value]) => ({ name, value }));
  }

  namesReadBy(expressions: readonly Node[]): Set<string> {
    const needed = new Set<string>();
    const pending = new Set(expressions);
    for (const node of pending) {
      const name = nameRead(node);
      const value = this.declared.get(name ?? "");
      if (name !== undefined) needed.add(name);
      for (const inner of value ? [value] : childrenOf(node)) pending.add(inner);
    }
    return needed;
  }
}
