import { print } from "../cel/print.ts";
import { childrenOf, identifier, mapChildren, snippet } from "../cel/snippet.ts";
import type { Node } from "../cel/tree.ts";
import { RESERVED } from "./lower/scope.ts";
import { KNOWN } from "./variable-names.ts";

export const variable = (name: string): Node => ({ kind: "select", operand: identifier("variables"), field: name });

/** 0 stands for the new object and, in an update, 1 for the old one. */
export const SIDE = identifier("side");
export const SIDES = variable("sides");
export const OBJECTS = variable("objects");

/** Code is written once, and run for the new object and the old. */
export const forEachSide = (value: Node): Node => snippet`${SIDES}.map(side, ${value})`;
export const ofThisSide = (values: Node): Node => snippet`${values}[side]`;

function nameRead(node: Node): string | undefined {
  return node.kind === "select" && node.operand.kind === "identifier" && node.operand.name === "variables"
    ? node.field
    : undefined;
}

/** The variables of a policy, in the order that they are declared in. */
export class Variables {
  private readonly declared = new Map<string, Node>();
  private readonly adopted = new Map<Variables, Map<string, Node>>();
  private readonly names = new Map<string, string>();

  constructor() {
    this.add("sides", snippet`oldObject == null ? [0] : [0, 1]`);
    this.add("objects", snippet`[dyn(object), dyn(oldObject)]`);
  }

  /** Declares a variable under this name, or a numbered one like it, and returns the node that reads it. */
  add(wanted: string, value: Node): Node {
    const text = print(value);
    const known = this.names.get(text);
    if (known !== undefined) return variable(known);
    let name = wanted;
    for (let suffix = 2; this.declared.has(name) || RESERVED.has(name) || Object.hasOwn(KNOWN, name); suffix++)
      name = `${wanted}${suffix}`;
    this.declared.set(name, value);
    this.names.set(text, name);
    return variable(name);
  }

  /** Declares one of the variables that `add` keeps clear of, whatever the fields of an object are called. */
  addKnown(name: keyof typeof KNOWN, value: Node): Node {
    this.declared.set(name, value);
    return variable(name);
  }

  /** Declares the variables of another policy that an expression needs, and returns the expression as it reads here. */
  adopt(other: Variables, expression: Node): Node {
    const adopted = this.adopted.get(other) ?? new Map<string, Node>();
    this.adopted.set(other, adopted);
    const renamed = (node: Node): Node => adopted.get(nameRead(node) ?? "") ?? mapChildren(node, renamed);
    for (const { name, value } of other.neededBy([expression]))
      if (!adopted.has(name)) adopted.set(name, this.add(name.replace(/\d+$/, ""), renamed(value)));
    return renamed(expression);
  }

  /** The variables that these expressions need. The server sets up every variable of a policy for every request. */
  neededBy(expressions: readonly Node[]): { name: string; value: Node }[] {
    const needed = new Set<string>();
    const pending = new Set(expressions);
    for (const node of pending) {
      const name = nameRead(node);
      const value = this.declared.get(name ?? "");
      if (name !== undefined) needed.add(name);
      for (const inner of value ? [value] : childrenOf(node)) pending.add(inner);
    }
    return [...this.declared].filter(([name]) => needed.has(name)).map(([name, value]) => ({ name, value }));
  }
}
