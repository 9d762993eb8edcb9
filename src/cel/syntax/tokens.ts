import { CompileError } from "../compile-error.ts";
import { Lexer, type TokenKind } from "./lexer.ts";

const PUNCTUATION_ORDER = "[ ] { } ( ) . , - ! ?".split(" ");
const OPERAND_PUNCTUATION = "[ { ( . - !".split(" ");
const OPERAND_WORDS = "'true', 'false', 'null', NUM_FLOAT, NUM_INT, NUM_UINT, STRING, BYTES, IDENTIFIER";
const OPERAND_STARTS = new Set([...OPERAND_PUNCTUATION, "true", "false", "null", "number", "string", "name"]);

/** The tokens of an expression, and syntax errors worded as the server's generated parser words them. */
export class Tokens extends Lexer {
  at(kind: TokenKind): boolean {
    return this.kind === kind;
  }

  get atOperand(): boolean {
    return OPERAND_STARTS.has(this.kind);
  }

  /** Passes the token at hand, and returns its offset. */
  take(): number {
    const { start } = this;
    this.advance();
    return start;
  }

  accept(kind: TokenKind): boolean {
    if (this.kind !== kind) return false;
    this.advance();
    return true;
  }

  /** `couldFollow` says that the token at hand would be in place had the wanted one been there. */
  expect(kind: TokenKind, couldFollow: boolean): void {
    if (this.accept(kind)) return;
    const isExtra = this.peek() === kind;
    if (!isExtra && couldFollow) this.fail(`missing '${kind}' at '${this.text}'`);
    this.unexpected(`'${kind}'`, isExtra);
  }

  /** Requires the start of an operand, or one of `others`. */
  expectOperand(...others: TokenKind[]): void {
    if (this.atOperand || others.includes(this.kind)) return;
    const wanted = PUNCTUATION_ORDER.filter((kind) => OPERAND_PUNCTUATION.includes(kind) || others.includes(kind));
    const next = this.peek();
    const list = [...wanted.map((kind) => `'${kind}'`), OPERAND_WORDS].join(", ");
    this.unexpected(`{${list}}`, OPERAND_STARTS.has(next) || others.includes(next));
  }

  unexpected(wanted: string, isExtra: boolean): never {
    this.fail(`${isExtra ? "extraneous" : "mismatched"} input '${this.text}' expecting ${wanted}`);
  }

  /** `before` is the text since the parser last knew what it was reading. */
  noAlternative(before: string): never {
    this.fail(`no viable alternative at input '${before}${this.at("<EOF>") ? "" : this.text}'`);
  }

  fail(problem: string): never {
    throw new CompileError(`Syntax error: ${problem}`, this.source, this.start);
  }
}
