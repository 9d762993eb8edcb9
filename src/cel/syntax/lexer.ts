import { CompileError } from "../compile-error.ts";

/** Punctuation and keywords are their own kind. */
export type TokenKind = string;

const SPACE = /(?:[ \t\r\n\f]+|\/\/[^\n]*)+/y;
const NUMBER = /0x[\da-fA-F]+[uU]?|\d*\.\d+(?:[eE][+-]?\d+)?|\d+(?:[eE][+-]?\d+|[uU])?/y;
const STRING_OPENING = /[bB]?[rR]?['"]/y;
const QUOTED_NAME = /`[\w.\-/ ]*/y;
const ESCAPE = /\\(?:[abfnrtv"'\\?`]|[0-3][0-7]{2}|[xX][\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8})/y;
const ESCAPE_START = /\\(?:[0-3][0-7]?|[xX][\da-fA-F]?|u[\da-fA-F]{0,3}|U[\da-fA-F]{0,7})?/y;

/** The tokens that are always one character, by its code. */
const SINGLES = Array.from({ length: 128 }, (_, code) =>
  [..."[]{}().,-?:+*/%"].find((each) => each.charCodeAt(0) === code),
);

/** Reading past the end would make the engine discard its optimised code. */
const codeAt = (text: string, at: number): number => (at < text.length ? text.charCodeAt(at) : -1);
const isDigit = (code: number): boolean => code >= 48 && code <= 57;
const isLetter = (code: number): boolean => (code >= 97 && code <= 122) || (code >= 65 && code <= 90) || code === 95;

/** Reads one token at a time, so that the first fault in the text is the one reported. */
export class Lexer {
  /** "name", "quotedName", "number", "string", "<EOF>", or the token's own text. */
  kind: TokenKind = "";
  start: number = 0;
  end: number = 0;

  constructor(
    protected readonly source: string,
    private readonly knowsQuotedNames: boolean,
  ) {}

  get text(): string {
    return this.kind === "<EOF>" ? this.kind : this.source.slice(this.start, this.end);
  }

  /** The kind of the token after this one. */
  peek(): TokenKind {
    const { kind, start, end } = this;
    try {
      this.advance();
      return this.kind;
    } catch {
      return "";
    } finally {
      this.kind = kind;
      this.start = start;
      this.end = end;
    }
  }

  advance(): void {
    const { source } = this;
    let at = this.end;
    let code = codeAt(source, at);
    while (code === 32 || code === 10) code = codeAt(source, ++at);
    if (code < 32 || code === 47) code = codeAt(source, (at = this.reach(SPACE, at)));
    this.start = at;
    if (at >= source.length) return this.found("<EOF>", at);
    if (isLetter(code)) return this.word();
    if (isDigit(code) || (code === 46 && isDigit(source.charCodeAt(at + 1)))) {
      return this.found("number", this.reach(NUMBER, at));
    }
    if (code === 39 || code === 34) return this.string(at, false);
    const single = SINGLES[code];
    if (single) return this.found(single, at + 1);
    this.punctuation(source.charAt(at), source.charAt(at + 1));
  }

  private found(kind: TokenKind, end: number): void {
    this.kind = kind;
    this.end = end;
  }

  private reach(pattern: RegExp, at: number): number {
    pattern.lastIndex = at;
    return pattern.test(this.source) ? pattern.lastIndex : at;
  }

  private word(): void {
    const { source, start } = this;
    let end = start + 1;
    let code = codeAt(source, end);
    while (isLetter(code) || isDigit(code)) code = codeAt(source, ++end);
    if ((code === 39 || code === 34) && this.reach(STRING_OPENING, start) === end + 1) {
      return this.string(end, /r/i.test(source.charAt(end - 1)));
    }
    const word = end - start <= 5 ? source.slice(start, end) : "";
    this.found(word === "in" || word === "true" || word === "false" || word === "null" ? word : "name", end);
  }

  private string(opening: number, raw: boolean): void {
    const { source } = this;
    const quote = source.charAt(opening);
    const isLong = source[opening + 1] === quote && source[opening + 2] === quote;
    const closing = isLong ? quote.repeat(3) : quote;
    for (let at = opening + closing.length; ;) {
      const character = source[at];
      if (character === quote && source.startsWith(closing, at)) return this.found("string", at + closing.length);
      if (character === undefined || (!isLong && (character === "\n" || character === "\r"))) {
        // An unclosed ''' reads as an empty string and then another.
        if (isLong) return this.found("string", opening + 2);
        this.unrecognized(at, opening);
      }
      if (character === "\\" && !raw) {
        const end = this.reach(ESCAPE, at);
        if (end === at) this.unrecognized(this.reach(ESCAPE_START, at), opening);
        at = end;
      } else {
        at++;
      }
    }
  }

  private punctuation(first: string, second: string): void {
    const { start } = this;
    switch (first) {
      case "<":
        return second === "=" ? this.found("<=", start + 2) : this.found("<", start + 1);
      case ">":
        return second === "=" ? this.found(">=", start + 2) : this.found(">", start + 1);
      case "!":
        return second === "=" ? this.found("!=", start + 2) : this.found("!", start + 1);
      case "=":
        return second === "=" ? this.found("==", start + 2) : this.unrecognized(start + 1);
      case "&":
        return second === "&" ? this.found("&&", start + 2) : this.unrecognized(start + 1);
      case "|":
        return second === "|" ? this.found("||", start + 2) : this.unrecognized(start + 1);
      case "`": {
        if (!this.knowsQuotedNames) this.unrecognized(start);
        const end = this.reach(QUOTED_NAME, start);
        return end > start + 1 && this.source[end] === "`" ? this.found("quotedName", end + 1) : this.unrecognized(end);
      }
      default:
        return this.unrecognized(start);
    }
  }

  /** Quotes the text up to and including the character at `fault`. */
  private unrecognized(fault: number, start: number = this.start): never {
    const width = (this.source.codePointAt(fault) ?? 0) > 0xffff ? 2 : 1;
    const text = this.source.slice(start, fault + width);
    throw new CompileError(`Syntax error: token recognition error at: '${text}'`, this.source, start);
  }
}
