import type { BinaryOperator, Call, Literal, Node } from "./tree.ts";

const CONDITIONAL = 1;
const UNARY = 7;
const MEMBER = 8;
const PRECEDENCE: Readonly<Record<BinaryOperator, number>> = {
  "||": 2,
  "&&": 3,
  "==": 4,
  "!=": 4,
  "<": 4,
  "<=": 4,
  ">": 4,
  ">=": 4,
  in: 4,
  "+": 5,
  "-": 5,
  "*": 6,
  "/": 6,
  "%": 6,
};

const WIDTH = 200;
/** Indentation counts against the size of a policy, so it is one space a level and has an end. */
const DEEPEST_INDENT = 3;
const MACROS = ["all", "exists", "exists_one", "map", "filter"];

/** CEL text, broken over lines where it is long, with no more parentheses than it needs. */
export function print(node: Node): string {
  return new Printer().broken(node, 0);
}

class Printer {
  private readonly lines = new Map<Node, string>();

  broken(node: Node, depth: number): string {
    const line = this.flat(node);
    if (line.length <= WIDTH) return line;
    const breakAt = (level: number): string => `\n${" ".repeat(Math.min(level, DEEPEST_INDENT))}`;
    return layOut(
      node,
      (inner, deeper) => this.broken(inner, depth + deeper),
      (deeper) => breakAt(depth + deeper),
    );
  }

  private flat(node: Node): string {
    const line = this.lines.get(node) ?? layOut(node, (inner) => this.flat(inner), undefined);
    this.lines.set(node, line);
    return line;
  }
}

type Render = (node: Node, deeper: number) => string;
/** A line break with indentation, or undefined to stay on one line. */
type Break = ((deeper: number) => string) | undefined;

/** Backquotes need Kubernetes 1.37. */
const fieldName = (field: string): string =>
  /^(?!(?:in|true|false|null)$)[A-Za-z_]\w*$/.test(field) ? field : `\`${field}\``;

function layOut(node: Node, render: Render, lineBreak: Break): string {
  const operand = (inner: Node, least: number, deeper = 0): string =>
    precedenceOf(inner) < least ? `(${render(inner, deeper + 1)})` : render(inner, deeper);
  const gap = (deeper: number): string => lineBreak?.(deeper) ?? " ";
  switch (node.kind) {
    case "literal":
      return literal(node);
    case "identifier":
      return node.hasDot ? `.${node.name}` : node.name;
    case "select":
      return `${operand(node.operand, MEMBER)}.${node.optional ? "?" : ""}${fieldName(node.field)}`;
    case "index":
      return `${operand(node.operand, MEMBER)}[${node.optional ? "?" : ""}${render(node.index, 1)}]`;
    case "call":
      return `${node.target ? `${operand(node.target, MEMBER)}.` : ""}${node.name}(${argumentsOf(node, render, lineBreak)})`;
    case "unary":
      return node.operator + operand(node.operand, MEMBER);
    case "binary": {
      const level = PRECEDENCE[node.operator];
      const isJunction = node.operator === "&&" || node.operator === "||";
      const left = operand(node.left, level === PRECEDENCE.in ? level + 1 : level);
      const right = operand(node.right, isJunction ? level : level + 1);
      return `${left} ${node.operator}${lineBreak && !fitsAfter(left, right) ? lineBreak(0) : " "}${right}`;
    }
    case "conditional": {
      const [test, then] = [operand(node.condition, CONDITIONAL + 1), operand(node.then, CONDITIONAL + 1, 1)];
      const head = `${test} ?${fitsAfter(test, then) ? " " : gap(1)}${then} :`;
      const otherwise = render(node.otherwise, 0);
      return head + (otherwise.length <= 8 ? " " : gap(0)) + otherwise;
    }
    case "list":
      return `[${filled(
        node.items.map((item, index) => (node.optionalItems?.includes(index) ? "?" : "") + render(item, 1)),
        lineBreak,
      )}]`;
    case "map":
      if (isTable(node))
        return `{${filled(
          node.entries.map(({ key, value }) => `${render(key, 1)}:${render(value, 1)}`),
          lineBreak,
          "",
        )}}`;
      return `{${filled(
        node.entries.map(({ key, value, optional }) => `${optional ? "?" : ""}${render(key, 1)}: ${render(value, 1)}`),
        lineBreak,
      )}}`;
  }
}

function argumentsOf({ name, target, args }: Call, render: Render, lineBreak: Break): string {
  const [variable, ...rest] = args;
  if (lineBreak === undefined || variable === undefined || target === undefined || !MACROS.includes(name)) {
    return filled(
      args.map((inner) => render(inner, 1)),
      lineBreak,
    );
  }
  // A macro over a list of one only names a value, so what follows is not a level deeper.
  const deeper = target.kind === "list" && target.items.length === 1 ? 0 : 1;
  const texts = rest.map((inner) => render(inner, deeper));
  const isShort = texts.join().length <= WIDTH / 2;
  // A short filter stays on the line of its variable.
  const gap = (index: number): string =>
    isShort || (index < texts.length - 1 && (texts[index]?.length ?? 0) <= WIDTH / 4) ? " " : lineBreak(deeper);
  return texts.reduce((line, text, index) => `${line},${gap(index)}${text}`, render(variable, 0));
}

/** Names and numbers that only the code reads, of which a policy may have thousands. */
const isTable = ({ entries }: Node & { kind: "map" }): boolean =>
  entries.length > 2 &&
  entries.every(({ value, optional }) => !optional && value.kind === "literal" && value.type === "int");

function fitsAfter(before: string, next: string): boolean {
  return before.length - before.lastIndexOf("\n") + next.length <= WIDTH && !next.includes("\n");
}

/** As many items on a line as fit. */
function filled(items: readonly string[], lineBreak: Break, space = " "): string {
  if (lineBreak === undefined) return items.join(`,${space}`);
  return items.reduce(
    (text, item, index) => (index === 0 ? item : `${text},${fitsAfter(text, item) ? space : lineBreak(1)}${item}`),
    "",
  );
}

function precedenceOf(node: Node): number {
  if (node.kind === "binary") return PRECEDENCE[node.operator];
  if (node.kind === "conditional") return CONDITIONAL;
  const isNegative = node.kind === "literal" && literal(node).startsWith("-");
  return node.kind === "unary" || isNegative ? UNARY : MEMBER;
}

function literal(node: Literal): string {
  switch (node.type) {
    case "string":
      return quote(node.value);
    case "bytes":
      return `b'${[...node.value].map((byte) => `\\x${byte.toString(16).padStart(2, "0")}`).join("")}'`;
    case "uint":
      return `${node.value}u`;
    case "double":
      return /[.e]/.test(String(node.value)) ? String(node.value) : `${node.value}.0`;
    default:
      return String(node.value);
  }
}

const ESCAPES: Readonly<Record<string, string>> = {
  "\\": "\\\\",
  "'": "\\'",
  "\n": "\\n",
  "\r": "\\r",
  "\t": "\\t",
  "\b": "\\b",
};

/** Invisible characters are escaped, so that the text is safe in YAML and in a terminal. */
function quote(text: string): string {
  const escape = (character: string): string => {
    const code = character.codePointAt(0) ?? 0;
    // Half a surrogate pair is no character, and CEL refuses it.
    const digits = (code >= 0xd800 && code <= 0xdfff ? 0xfffd : code).toString(16);
    return ESCAPES[character] ?? (code > 0xffff ? `\\U${digits.padStart(8, "0")}` : `\\u${digits.padStart(4, "0")}`);
  };
  return `'${text.replace(/[\\'\p{C}\p{Zl}\p{Zp}]/gu, escape)}'`;
}
