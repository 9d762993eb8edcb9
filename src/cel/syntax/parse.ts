import { CompileError } from "../compile-error.ts";
import type { BinaryOperator, Literal, MapNode, Node } from "../tree.ts";
import { minorOf, NEWEST_KUBERNETES } from "../versions.ts";
import { Lexer, type TokenKind } from "./lexer.ts";
import { numberLiteral, stringLiteral } from "./literals.ts";

const MAX_CODE_POINTS = 100_000;
/** How deep the server lets one grammar rule, or the finished tree, nest. */
export const MAX_DEPTH: number = 250;

const RESERVED = new Set(
  "as break const continue else for function if import let loop package namespace return var void while".split(" "),
);
const RELATIONS = new Set(["<", "<=", ">", ">=", "==", "!=", "in"]);
const OPERAND_STARTS = new Set("[ { ( . - ! true false null number string name".split(" "));
const AN_OPERAND =
  "{'[', '{', '(', '.', '-', '!', 'true', 'false', 'null', NUM_FLOAT, NUM_INT, NUM_UINT, STRING, BYTES, IDENTIFIER}";

/**
 * Reads CEL text with the server's grammar and limits. Throws a CompileError.
 * @example parse("a.b > 1") // { kind: "binary", operator: ">", left: …, right: … }
 */
export function parse(text: string, kubernetes: string = NEWEST_KUBERNETES): Node {
  if (text.length > MAX_CODE_POINTS) {
    const size = text.length - (text.match(/[\ud800-\udbff]/g)?.length ?? 0);
    if (size > MAX_CODE_POINTS) {
      throw new CompileError(`expression code point size exceeds limit: size: ${size}, limit ${MAX_CODE_POINTS}`);
    }
  }
  return new Parser(text, minorOf(kubernetes)).whole();
}

/** Each node's offset is where the server points when it reports that node: the operator, the dot, the parenthesis. */
class Parser {
  private readonly token: Lexer;
  // The server limits each rule of its grammar separately, and these three can nest the deepest.
  private expressions = 0;
  private relations = 0;
  private calculations = 0;
  /** A bad literal or name is reported only if the syntax is sound. */
  private complaint: CompileError | undefined;

  constructor(
    private readonly text: string,
    minor: number,
  ) {
    this.token = new Lexer(text, minor >= 33);
  }

  whole(): Node {
    this.token.advance();
    const node = this.expression();
    if (!this.at("<EOF>")) this.unexpected("<EOF>", this.token.peek() === "<EOF>");
    if (this.complaint) throw this.complaint;
    return node;
  }

  private expression(): Node {
    this.limit(++this.expressions);
    let node = this.disjunction();
    if (this.at("?")) {
      const offset = this.take();
      const then = this.disjunction();
      this.expect(":");
      node = { kind: "conditional", condition: node, then, otherwise: this.expression(), offset };
    }
    this.expressions--;
    return node;
  }

  private disjunction(): Node {
    let left = this.conjunction();
    while (this.at("||")) {
      const offset = this.take();
      left = { kind: "binary", operator: "||", left, right: this.conjunction(), offset };
    }
    return left;
  }

  private conjunction(): Node {
    let left = this.relation();
    while (this.at("&&")) {
      const offset = this.take();
      left = { kind: "binary", operator: "&&", left, right: this.relation(), offset };
    }
    return left;
  }

  private relation(): Node {
    this.limit(++this.relations);
    let left = this.calculation(0);
    while (RELATIONS.has(this.token.kind)) {
      const operator = this.token.kind as BinaryOperator;
      const offset = this.take();
      this.limit(++this.relations);
      left = { kind: "binary", operator, left, right: this.calculation(0), offset };
      this.relations--;
    }
    this.relations--;
    return left;
  }

  private calculation(above: number): Node {
    this.limit(++this.calculations);
    let left = this.unary();
    for (;;) {
      const operator = this.token.kind as BinaryOperator;
      const isProduct = operator === "*" || operator === "/" || operator === "%";
      const precedence = isProduct ? 2 : Number(operator === "+" || operator === "-");
      if (precedence <= above) break;
      const offset = this.take();
      left = { kind: "binary", operator, left, right: this.calculation(precedence), offset };
    }
    this.calculations--;
    return left;
  }

  private unary(): Node {
    const operator = this.token.kind;
    if (operator !== "!" && operator !== "-") return this.member();
    if (operator === "-" && this.signsNumber()) return this.member();
    const offset = this.token.start;
    let count = 0;
    for (; this.at(operator); count++) this.take();
    const operand = this.member();
    return count % 2 === 0 ? operand : { kind: "unary", operator, operand, offset };
  }

  /** Whether the minus at hand belongs to a literal. A uint takes no sign. */
  private signsNumber(): boolean {
    if (this.token.peek() !== "number") return false;
    const unsigned = /\s*(?:0x[\da-fA-F]+|\d+)[uU]/y;
    unsigned.lastIndex = this.token.end;
    return !unsigned.test(this.text);
  }

  private member(): Node {
    let node = this.primary();
    for (;;) {
      if (this.at(".")) {
        node = this.selection(node);
      } else if (this.at("[")) {
        const offset = this.take();
        const optional = this.accept("?");
        node = { kind: "index", operand: node, index: this.expression(), ...(optional && { optional }), offset };
        this.expect("]");
      } else {
        if (this.at("{")) this.refuseMessage(node);
        return node;
      }
    }
  }

  private selection(operand: Node): Node {
    const offset = this.take();
    const optional = this.accept("?");
    const { kind, text: field } = this.token;
    if (kind === "quotedName") {
      this.complain("unsupported syntax: '`'", this.token.start);
    } else if (kind !== "name") {
      if (kind === "true" || kind === "false" || kind === "null") this.unexpected("IDENTIFIER", false);
      this.fail(`no viable alternative at input '.${optional ? "?" : ""}${kind === "<EOF>" ? "" : field}'`);
    }
    this.take();
    if (optional) return { kind: "select", operand, field, optional, offset };
    if (!this.at("(")) return { kind: "select", operand, field, offset };
    const opening = this.token.start;
    return { kind: "call", name: field, target: operand, args: this.arguments(), offset: opening };
  }

  /** `Name{field: value}` builds a protocol buffer message, and a policy's environment declares none of its own. */
  private refuseMessage(node: Node): void {
    let name = "";
    for (; node.kind === "select"; node = node.operand) name = `.${node.field}${name}`;
    if (node.kind !== "identifier") return;
    name = node.name + name;
    const problem = name.startsWith("google.protobuf.")
      ? `message literals such as ${name}{…} cannot be evaluated locally`
      : `undeclared reference to '${name}' (in container '')`;
    throw new CompileError(problem, this.text, this.token.start);
  }

  private primary(): Node {
    const { kind, start: offset } = this.token;
    switch (kind) {
      case "name":
        return this.name(offset);
      case ".":
        this.take();
        if (!this.at("name")) this.unexpected("IDENTIFIER", this.token.peek() === "name");
        return this.name(offset);
      case "string":
        return this.literal(stringLiteral(this.token.text, offset), offset);
      case "number":
        return this.literal(numberLiteral(this.token.text, false, offset), offset);
      case "-":
        if (!this.signsNumber()) break;
        this.take();
        return this.literal(numberLiteral(this.token.text, true, offset), offset);
      case "true":
      case "false":
        return this.literal({ kind: "literal", type: "bool", value: kind === "true", offset }, offset);
      case "null":
        return this.literal({ kind: "literal", type: "null", value: null, offset }, offset);
      case "(": {
        this.take();
        const node = this.expression();
        this.expect(")");
        return node;
      }
      case "[":
        return this.list();
      case "{":
        return this.map();
    }
    return this.unexpected(AN_OPERAND, OPERAND_STARTS.has(this.token.peek()));
  }

  private name(start: number): Node {
    const name = this.token.text;
    if (RESERVED.has(name)) this.complain(`reserved identifier: ${name}`, start);
    const offset = this.take();
    if (!this.at("(")) return { kind: "identifier", name, offset };
    const opening = this.token.start;
    return { kind: "call", name, args: this.arguments(), offset: opening };
  }

  private literal(literal: Literal | string, offset: number): Node {
    this.take();
    if (typeof literal !== "string") return literal;
    this.complain(literal, offset);
    return { kind: "literal", type: "null", value: null, offset };
  }

  private arguments(): Node[] {
    this.take();
    const args: Node[] = [];
    if (!this.at(")")) {
      do args.push(this.expression());
      while (this.accept(","));
    }
    this.expect(")");
    return args;
  }

  private list(): Node {
    const offset = this.take();
    const items: Node[] = [];
    const optionalItems: number[] = [];
    this.elements("]", (optional) => {
      if (optional) optionalItems.push(items.length);
      items.push(this.expression());
    });
    return { kind: "list", items, ...(optionalItems.length > 0 && { optionalItems }), offset };
  }

  private map(): Node {
    const offset = this.take();
    const entries: MapNode["entries"][number][] = [];
    this.elements("}", (optional) => {
      const key = this.expression();
      this.expect(":");
      const value = this.expression();
      entries.push(optional ? { key, value, optional } : { key, value });
    });
    return { kind: "map", entries, offset };
  }

  private elements(closing: TokenKind, element: (optional: boolean) => void): void {
    if (!this.accept(",")) {
      while (!this.at(closing)) {
        element(this.accept("?"));
        if (!this.accept(",")) break;
      }
    }
    this.expect(closing);
  }

  private at(kind: TokenKind): boolean {
    return this.token.kind === kind;
  }

  /** Passes the token at hand, and returns its offset. */
  private take(): number {
    const { start } = this.token;
    this.token.advance();
    return start;
  }

  private accept(kind: TokenKind): boolean {
    if (!this.at(kind)) return false;
    this.token.advance();
    return true;
  }

  private expect(kind: TokenKind): void {
    if (this.accept(kind)) return;
    const isExtra = this.token.peek() === kind;
    if (!isExtra && kind === ")" && this.at("<EOF>")) this.fail("missing ')' at '<EOF>'");
    this.unexpected(`'${kind}'`, isExtra);
  }

  private unexpected(wanted: string, isExtra: boolean): never {
    this.fail(`${isExtra ? "extraneous" : "mismatched"} input '${this.token.text}' expecting ${wanted}`);
  }

  private fail(problem: string): never {
    throw new CompileError(`Syntax error: ${problem}`, this.text, this.token.start);
  }

  private complain(problem: string, offset: number): void {
    this.complaint ??= new CompileError(problem, this.text, offset);
  }

  private limit(depth: number): void {
    if (depth > MAX_DEPTH) throw new CompileError(`expression recursion limit exceeded: ${MAX_DEPTH}`);
  }
}
