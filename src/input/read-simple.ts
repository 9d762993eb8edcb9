import type { Json, JsonObject } from "../json.ts";
import { READ_LIMITS } from "./limits.ts";
import { readScalar } from "./read-scalar.ts";
import { blockScalar, doubleQuoted, foldSpace, singleQuoted } from "./read-strings.ts";
import { type Path, type Span, tooDeep } from "./read-tree.ts";

/** Thrown, and caught in this file, at anything that is not plainly right. */
const NOT_SIMPLE = new Error("left to the full parser");

const UNUSUAL = /[\r\x85\u2028\u2029\uFEFF]|^\.\.\./m;
const INDICATORS = "?:,[]{}#&*!|>'\"%@`\t\n";
const PLAIN_END = /:[ \n]| #|[\t\n]/g;
const PLAIN_END_IN_FLOW = /:[ \n,\]}]| #|[\t\n,?[\]{}]/g;
const BLOCK_HEADER = /[|>]([-+]?[1-9]?|[1-9][-+])(?= *\n| +#)/y;
const LONGEST_KEY = 1000;
const SPACE = 32;

export interface SimpleDocument {
  readonly value: Json;
  /** Only where spans were asked for. */
  span(path: Path): Span;
}

/**
 * Reads the YAML that nearly all manifests are, many times faster than the `yaml` package. At anything else (anchors,
 * tags, explicit keys and every mistake) it gives the offset where it stopped. The text must end with a line break.
 */
export function readSimple(text: string, { withSpans = false } = {}): SimpleDocument | number {
  const unusual = text.search(UNUSUAL);
  return unusual >= 0 ? unusual : new SimpleReader(text, withSpans ? new Map() : undefined).read();
}

class SimpleReader implements SimpleDocument {
  value: Json = null;
  private start = 0;
  private at = 0;
  /** The column of `at`, once `nextLine` has found content; -1 at the end of the text. */
  private indent = 0;
  /** Where the last scalar ended. */
  private scalarEnd = 0;

  constructor(
    private readonly text: string,
    private readonly spans: Map<Json | undefined, Map<string | number, Span>> | undefined,
  ) {}

  read(): this | number {
    try {
      this.skipLines();
      if (this.at < this.text.length) [this.start, this.value] = [this.at, this.block(-1, 0)];
      return this.indent < 0 ? this : this.at;
    } catch (error) {
      if (error === NOT_SIMPLE) return this.at;
      throw error;
    }
  }

  span(path: Path): Span {
    let span: Span = { value: this.start };
    let node: Json | undefined = this.value;
    for (const step of path) {
      const child: Span | undefined = this.spans?.get(node)?.get(step);
      if (!child) break;
      [span, node] = [child, (node as JsonObject)[step]];
    }
    return span;
  }

  /** A node that starts at `indent`. Like all that read block nodes, it stops at the next line with content. */
  private block(parentIndent: number, depth: number): Json {
    if (depth > READ_LIMITS.depth) throw tooDeep(this.at);
    if (this.isAtDash()) return this.sequence(depth);
    const start = this.at;
    const isMapping = this.key() !== undefined;
    this.at = start;
    return isMapping ? this.mapping(depth) : this.inline(parentIndent, depth);
  }

  private sequence(depth: number): Json[] {
    const [items, indent] = [[] as Json[], this.indent];
    while (this.indent === indent && this.isAtDash()) {
      const dash = this.at++;
      const isBelow = this.isAtLineEnd();
      if (isBelow) this.nextLine();
      else this.indent += this.at - dash;
      const start = this.indent > indent ? this.at : dash;
      items.push(this.indent > indent ? this.block(indent, depth + 1) : null);
      this.record(items, items.length - 1, undefined, start);
    }
    if (this.indent > indent) throw NOT_SIMPLE;
    return items;
  }

  private mapping(depth: number): JsonObject {
    const [object, indent] = [{}, this.indent];
    while (this.indent === indent) {
      const keyStart = this.at;
      const key = this.key();
      if (key === undefined) throw NOT_SIMPLE;
      const isBelow = this.isAtLineEnd();
      if (isBelow) this.nextLine();
      const isEmpty = isBelow && this.indent <= indent && !(this.indent === indent && this.isAtDash());
      const start = isEmpty ? keyStart : this.at;
      assign(object, key, isEmpty ? null : isBelow ? this.block(indent, depth + 1) : this.inline(indent, depth + 1));
      this.record(object, key, keyStart, start);
    }
    if (this.indent > indent) throw NOT_SIMPLE;
    return object;
  }

  /** Reads `key:`, or gives undefined if something else stands here. */
  private key(isInFlow = false): string | undefined {
    const start = this.at;
    const first = this.text.charAt(start);
    const isQuoted = first === '"' || first === "'";
    if (!isQuoted && !this.isAtPlain()) return undefined;
    const name = isQuoted ? this.quoted() : this.plainLine(isInFlow);
    this.skipSpaces();
    if (this.text[this.at] !== ":") return undefined;
    if (!this.isBlank(this.at + 1) && !(isQuoted && isInFlow)) throw NOT_SIMPLE;
    if (this.at++ - start > LONGEST_KEY || (isQuoted && this.text.slice(start, this.at).includes("\n")))
      throw NOT_SIMPLE;
    if (isQuoted) return name;
    const key = plainValue(name);
    if (key === "<<" || typeof key === "object") throw NOT_SIMPLE;
    return String(key);
  }

  private inline(parentIndent: number, depth: number): Json {
    if (depth > READ_LIMITS.depth) throw tooDeep(this.at);
    const first = this.text[this.at];
    if (first === "|" || first === ">") return this.blockText(parentIndent);
    const value = this.isAtPlain() ? this.plainLines(parentIndent) : this.flow(depth);
    if (!this.isAtLineEnd()) throw NOT_SIMPLE;
    this.nextLine();
    return value;
  }

  /** kubectl asks for no indentation inside brackets or quotes, though the standard does. */
  private flow(depth: number): Json {
    if (depth > READ_LIMITS.depth) throw tooDeep(this.at);
    const first = this.text[this.at];
    if (first === '"' || first === "'") return this.quoted();
    if (this.isAtPlain()) return plainValue(this.plainLine(true));
    if (first !== "[" && first !== "{") throw NOT_SIMPLE;
    const [collection, closer]: [Json[] | JsonObject, string] = first === "[" ? [[], "]"] : [{}, "}"];
    this.at++;
    while (this.nextToken() !== closer) {
      const keyStart = Array.isArray(collection) ? undefined : this.at;
      const key = Array.isArray(collection) ? collection.length : this.key(true);
      if (key === undefined) throw NOT_SIMPLE;
      this.nextToken();
      const start = this.at;
      assign(collection, key, this.flow(depth + 1));
      this.record(collection, key, keyStart, start);
      const separator = this.nextToken();
      if (separator === ",") this.at++;
      else if (separator !== closer) throw NOT_SIMPLE;
    }
    this.at++;
    return collection;
  }

  private plainLine(isInFlow: boolean): string {
    const [start, pattern] = [this.at, isInFlow ? PLAIN_END_IN_FLOW : PLAIN_END];
    pattern.lastIndex = start;
    let end = pattern.exec(this.text)?.index ?? this.text.length;
    while (this.text.charCodeAt(end - 1) === SPACE) end--;
    this.at = this.scalarEnd = end;
    return this.text.slice(start, end);
  }

  private plainLines(parentIndent: number): Json {
    let text = this.plainLine(false);
    for (;;) {
      const end = this.at;
      let lineStart = -1;
      for (; this.isBlank(this.at); this.at++) if (this.text[this.at] === "\n") lineStart = this.at + 1;
      if (lineStart < 0 || this.at - lineStart <= parentIndent || /^[#\t]?$/.test(this.text.charAt(this.at))) {
        this.at = end;
        return plainValue(text);
      }
      if (this.text[this.at] === ":") throw NOT_SIMPLE;
      text += foldSpace(this.text.slice(end, this.at)) + this.plainLine(false);
    }
  }

  private quoted(): string {
    const [start, quote] = [this.at + 1, this.text.charAt(this.at)];
    const stop = quote === '"' ? /\\[^]|"/g : /''?/g;
    stop.lastIndex = start;
    let match = stop.exec(this.text);
    while (match && match[0] !== quote) match = stop.exec(this.text);
    if (!match) throw NOT_SIMPLE;
    this.at = this.scalarEnd = match.index + 1;
    const body = this.text.slice(start, match.index);
    const value = quote === '"' ? doubleQuoted(body) : singleQuoted(body);
    if (value === undefined) throw NOT_SIMPLE;
    return value;
  }

  private blockText(parentIndent: number): string {
    BLOCK_HEADER.lastIndex = this.at;
    const header = BLOCK_HEADER.exec(this.text)?.[0];
    if (header === undefined || parentIndent < 0) throw NOT_SIMPLE;
    const stated = /\d/.exec(header)?.[0];
    let indent = stated === undefined ? undefined : parentIndent + Number(stated);
    const lines: string[] = [];
    let start = this.text.indexOf("\n", this.at) + 1;
    for (let end; start < this.text.length; start = end + 1) {
      end = this.text.indexOf("\n", start);
      this.at = start;
      this.skipSpaces();
      if (this.at < end) {
        if (indent === undefined && this.text[this.at] === "\t") throw NOT_SIMPLE;
        indent ??= this.at - start;
        if (this.at - start < indent) break;
      } else if (indent === undefined && end > start) {
        throw NOT_SIMPLE;
      }
      lines.push(this.text.slice(Math.min(end, start + (indent ?? 0)), end));
    }
    if (indent === undefined || indent <= parentIndent || lines.every((line) => line === "")) throw NOT_SIMPLE;
    this.at = this.scalarEnd = start;
    this.skipLines();
    return blockScalar(lines, header);
  }

  private record(parent: Json[] | JsonObject, step: string | number, key: number | undefined, value: number): void {
    if (!this.spans) return;
    const child = (parent as JsonObject)[step];
    const isScalar = (typeof child !== "object" || child === null) && this.scalarEnd > value && key !== value;
    const scalar = isScalar ? { end: this.scalarEnd, isBlock: "|>".includes(this.text.charAt(value)) } : undefined;
    this.spans.set(
      parent,
      (this.spans.get(parent) ?? new Map<string | number, Span>()).set(step, { key, value, scalar }),
    );
  }

  private isBlank(at: number): boolean {
    return this.text[at] === " " || this.text[at] === "\n";
  }

  private isAtDash(): boolean {
    return this.text[this.at] === "-" && this.isBlank(this.at + 1);
  }

  private isAtPlain(): boolean {
    return !INDICATORS.includes(this.text.charAt(this.at)) && !this.isAtDash();
  }

  private isAtLineEnd(): boolean {
    this.skipSpaces();
    return this.text[this.at] === "\n" || this.text[this.at] === "#";
  }

  private skipSpaces(): void {
    const { text } = this;
    let { at } = this;
    while (at < text.length && text.charCodeAt(at) === SPACE) at++;
    this.at = at;
  }

  private nextLine(): void {
    this.at = this.text.indexOf("\n", this.at) + 1;
    this.skipLines();
  }

  /** From the start of a line, past blank lines and comments. */
  private skipLines(): void {
    let start = this.at;
    while (this.isAtLineEnd()) start = this.at = this.text.indexOf("\n", this.at) + 1;
    this.indent = this.at < this.text.length ? this.at - start : -1;
  }

  private nextToken(): string | undefined {
    for (; ; this.at++) {
      if (this.text[this.at] === "#") this.at = this.text.indexOf("\n", this.at);
      else if (!this.isBlank(this.at) && this.text[this.at] !== "\t") return this.text[this.at];
    }
  }
}

function plainValue(text: string): Json {
  const value = readScalar(text);
  if (typeof value === "number" && !Number.isFinite(value)) throw NOT_SIMPLE;
  return value;
}

function assign(parent: Json[] | JsonObject, key: string | number, value: Json): void {
  if (key !== "__proto__") (parent as JsonObject)[key] = value;
  else Object.defineProperty(parent, key, { value, enumerable: true, writable: true, configurable: true });
}
