import { CompileError } from "../compile-error.ts";
import type { BinaryOperator, Literal, MapNode, Node } from "../tree.ts";
import { minorOf, NEWEST_KUBERNETES } from "../versions.ts";
import type { TokenKind } from "./lexer.ts";
import { numberLiteral, stringLiteral } from "./literals.ts";
import { Tokens } from "./tokens.ts";

const MAX_CODE_POINTS = 100_000;
/** How deep the server lets one grammar rule, or the finished tree, nest. */
export const MAX_DEPTH: number = 250;

const RESERVED = new Set(
  "as break const continue else for function if import let loop package namespace return var void while".split(" "),
);
const RELATIONS = new Set(["<", "<=", ">", ">=", "==", "!=", "in"]);

// What may come after an expression in each place.
const END = ["<EOF>"];
const PARENTHESIS = [")"];
const ARGUMENT = [")", ","];
const INDEX = ["]"];
const COLON = [":"];
const ITEM = ["]", ","];
const ENTRY = ["}", ","];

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
  private readonly token: Tokens;
  private followers: readonly TokenKind[] = END;
  // The server limits each rule of its grammar separately, and these three can nest the deepest.
  private expressions = 0;
  private relations = 0;
  private calculations = 0;
  /** A bad literal or name is reported only if the syntax is sound. */
  private complaint: CompileError | undefined;

  constructor(
    private readonly text: string,
    private readonly minor: number,
  ) {
    this.token = new Tokens(text, minor >= 33);
  }

  whole(): Node {
    this.token.advance();
    const node = this.expression(END);
    if (!this.token.at("<EOF>")) this.token.unexpected("<EOF>", this.token.peek() === "<EOF>");
    if (this.complaint) throw this.complaint;
    return node;
  }

  private expression(followers: readonly TokenKind[]): Node {
    this.limit(++this.expressions);
    const outer = this.followers;
    this.followers = followers;
    let node = this.disjunction();
    if (this.token.at("?")) {
      const offset = this.token.take();
      this.followers = COLON;
      const then = this.disjunction();
      this.token.expect(":", this.token.atOperand);
      node = { kind: "conditional", condition: node, then, otherwise: this.expression(followers), offset };
    }
    this.followers = outer;
    this.expressions--;
    return node;
  }

  private disjunction(): Node {
    let left = this.conjunction();
    while (this.token.at("||")) {
      const offset = this.token.take();
      left = { kind: "binary", operator: "||", left, right: this.conjunction(), offset };
    }
    return left;
  }

  private conjunction(): Node {
    let left = this.relation();
    while (this.token.at("&&")) {
      const offset = this.token.take();
      left = { kind: "binary", operator: "&&", left, right: this.relation(), offset };
    }
    return left;
  }

  private relation(): Node {
    this.limit(++this.relations);
    let left = this.calculation(0);
    while (RELATIONS.has(this.token.kind)) {
      const operator = this.token.kind as BinaryOperator;
      const offset = this.token.take();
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
      const offset = this.token.take();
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
    for (; this.token.at(operator); count++) this.token.take();
    if (operator === "-" && (!this.token.atOperand || this.token.at("!"))) this.token.noAlternative("-");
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
      if (this.token.at(".")) {
        node = this.selection(node);
      } else if (this.token.at("[")) {
        const offset = this.token.take();
        this.token.expectOperand("?");
        const optional = this.token.accept("?");
        const index = this.expression(INDEX);
        node = optional
          ? { kind: "index", operand: node, index, optional, offset }
          : { kind: "index", operand: node, index, offset };
        this.close("]");
      } else {
        if (this.token.at("{")) this.refuseMessage(node);
        return node;
      }
    }
  }

  private selection(operand: Node): Node {
    const offset = this.token.take();
    const optional = this.token.accept("?");
    const { kind, text } = this.token;
    const field = kind === "quotedName" ? text.slice(1, -1) : text;
    if (kind === "quotedName") {
      if (this.minor < 37) this.complain("unsupported syntax: '`'", this.token.start);
    } else if (kind !== "name") {
      if (kind === "true" || kind === "false" || kind === "null") this.token.unexpected("IDENTIFIER", false);
      this.token.noAlternative(optional ? ".?" : ".");
    }
    this.token.take();
    if (optional) return { kind: "select", operand, field, optional, offset };
    const isName = kind === "name" || this.minor < 37;
    if (!isName || !this.token.at("(")) return { kind: "select", operand, field, offset };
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
        this.token.take();
        if (!this.token.at("name")) this.token.unexpected("IDENTIFIER", this.token.peek() === "name");
        return this.name(offset, true);
      case "string":
        return this.literal(stringLiteral(this.token.text, offset, this.minor), offset);
      case "number":
        return this.literal(numberLiteral(this.token.text, false, offset), offset);
      case "-":
        if (!this.signsNumber()) break;
        this.token.take();
        return this.literal(numberLiteral(this.token.text, true, offset), offset);
      case "true":
      case "false":
        return this.literal({ kind: "literal", type: "bool", value: kind === "true", offset }, offset);
      case "null":
        return this.literal({ kind: "literal", type: "null", value: null, offset }, offset);
      case "(": {
        this.token.take();
        const node = this.expression(PARENTHESIS);
        this.close(")");
        return node;
      }
      case "[":
        return this.list();
      case "{":
        return this.map();
    }
    this.token.expectOperand();
    return this.token.noAlternative("");
  }

  private name(start: number, hasDot: boolean = false): Node {
    const name = this.token.text;
    if (RESERVED.has(name)) this.complain(`reserved identifier: ${name}`, start);
    const offset = this.token.take();
    if (!this.token.at("("))
      return hasDot ? { kind: "identifier", name, hasDot, offset } : { kind: "identifier", name, offset };
    const opening = this.token.start;
    return { kind: "call", name, args: this.arguments(), offset: opening };
  }

  private literal(literal: Literal | string, offset: number): Node {
    this.token.take();
    if (typeof literal !== "string") return literal;
    this.complain(literal, offset);
    return { kind: "literal", type: "null", value: null, offset };
  }

  private arguments(): Node[] {
    this.token.take();
    const args: Node[] = [];
    this.token.expectOperand(")");
    if (!this.token.at(")")) {
      do args.push(this.expression(ARGUMENT));
      while (this.token.accept(","));
    }
    this.close(")");
    return args;
  }

  private list(): Node {
    const offset = this.token.take();
    const items: Node[] = [];
    const optionalItems: number[] = [];
    this.elements("]", (optional) => {
      if (optional) optionalItems.push(items.length);
      items.push(this.expression(ITEM));
    });
    return optionalItems.length > 0 ? { kind: "list", items, optionalItems, offset } : { kind: "list", items, offset };
  }

  private map(): Node {
    const offset = this.token.take();
    const entries: MapNode["entries"][number][] = [];
    this.elements("}", (optional) => {
      const key = this.expression(COLON);
      this.token.expect(":", this.token.atOperand);
      const value = this.expression(ENTRY);
      entries.push(optional ? { key, value, optional } : { key, value });
    });
    return { kind: "map", entries, offset };
  }

  private elements(closing: TokenKind, element: (optional: boolean) => void): void {
    const { token } = this;
    token.expectOperand(closing, ",", "?");
    let hasComma = token.accept(",");
    if (!hasComma) {
      while (token.atOperand || token.at("?")) {
        element(token.accept("?"));
        hasComma = token.accept(",");
        if (!hasComma) break;
      }
    }
    if (!hasComma && !token.at(closing)) token.unexpected(`{'${closing}', ','}`, [closing, ","].includes(token.peek()));
    this.close(closing);
  }

  private close(closing: TokenKind): void {
    this.token.expect(closing, this.followers.includes(this.token.kind));
  }

  private complain(problem: string, offset: number): void {
    this.complaint ??= new CompileError(problem, this.text, offset);
  }

  private limit(depth: number): void {
    if (depth > MAX_DEPTH) throw new CompileError(`expression recursion limit exceeded: ${MAX_DEPTH}`);
  }
}
