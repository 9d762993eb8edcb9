import { InputError } from "../errors.ts";
import type { Json } from "../json.ts";
import { jsonPieces } from "./read-json.ts";
import { type Path, readTree, YamlFault, type YamlNode } from "./read-tree.ts";
import { type Span, spanOf } from "./spans.ts";
import { templateTagIn } from "./templates.ts";

export type { Path };
export type Part = "key" | "value";

/** A place in a file. Lines and columns count from 1. */
export interface Position {
  readonly line: number;
  readonly column: number;
  /** The text of that line. */
  readonly source: string;
}

/** A fault in a file, at a known place. */
export class SourceError extends InputError {
  constructor(
    readonly file: string,
    readonly position: Position,
    problem: string,
    remedy?: string,
  ) {
    super(`${file}:${position.line}:${position.column}`, problem, remedy);
  }
}

/** A document that is no YAML until some tool has filled it in. */
export class TemplateError extends SourceError {}

/** One document of a file. Places are worked out on demand, since most documents are never asked. */
export class SourceDocument {
  readonly value: Json;
  private tree?: YamlNode;
  private lineStarts?: number[];

  constructor(
    readonly file: string,
    /** It ends with a line break. */
    private readonly text: string,
    private readonly firstLine: number,
  ) {
    try {
      this.value = this.read();
    } catch (error) {
      throw error instanceof YamlFault ? this.explain(error) : error;
    }
  }

  /**
   * Where the value at a path is written, or else the deepest part of the path that exists. A scalar is found at its
   * text, unless its key is asked for; a map or list is found at its key.
   *
   * @example document.locate(["spec", "templates", 0, "name"]) // { line: 7, column: 13, source: "    - name: main" }
   */
  locate(path: Path, part: Part = "value"): Position {
    const { key, value, scalar } = this.span(path);
    const isInline = scalar !== undefined && !scalar.isBlock && scalar.end > value;
    return this.position(part === "value" && isInline ? value : (key ?? value));
  }

  /** Where the character at `offset` of the string at a path is written, as near as folding and escapes allow. */
  locateWithin(path: Path, string: string, offset: number): Position {
    const { value, scalar } = this.span(path);
    if (!scalar) return this.locate(path);
    let at = scalar.isBlock ? this.text.indexOf("\n", value) : value;
    // The visible characters of a string appear in its source in the same order, whatever the quoting style.
    for (const character of string.slice(0, offset + 1).replace(/\s/g, "")) {
      const next = this.text.indexOf(character, at);
      if (next < 0 || next >= scalar.end) return this.locate(path);
      at = next + 1;
    }
    return this.position(Math.max(value, at - 1));
  }

  private read(): Json {
    // eslint-disable-next-line no-control-regex -- these are what kubectl refuses
    const control = /[\0-\x08\v\f\x0e-\x1f]/.exec(this.text);
    if (control) {
      const code = control[0].charCodeAt(0).toString(16).toUpperCase().padStart(4, "0");
      throw new YamlFault(control.index, `control character U+${code} is not allowed`);
    }
    return readTree(this.text).value;
  }

  private span(path: Path): Span {
    return spanOf(this.text, (this.tree ??= readTree(this.text, { withChildren: true })), path);
  }

  private position(offset: number): Position {
    const starts = (this.lineStarts ??= [0, ...Array.from(this.text.matchAll(/\n/g), ({ index }) => index + 1)]);
    // A fault at the very end belongs to the last line.
    const at = Math.min(offset, this.text.length - 1);
    let [low, high] = [0, starts.length - 1];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((starts[middle] ?? 0) <= at) low = middle;
      else high = middle;
    }
    const [start = 0, next = 0] = [starts[low], starts[high]];
    return { line: this.firstLine + low, column: at - start + 1, source: this.text.slice(start, next - 1) };
  }

  private explain(fault: YamlFault): SourceError {
    const position = this.position(fault.offset);
    const tag = this.templateTagNear(position);
    if (tag !== undefined) {
      const remedy = "Name the folder of its chart, or pipe in what its tool renders.";
      return new TemplateError(this.file, this.position(tag), "this is an unrendered template", remedy);
    }
    const braces = /(?<=^\s*(- +)*([\w./-]+: +)?)\{\{/.exec(position.source.slice(0, 500));
    if (braces) {
      const problem = 'a value that starts with "{{" is read as a map';
      return new SourceError(this.file, { ...position, column: braces.index + 1 }, problem, "Quote the value.");
    }
    if (position.source.startsWith("```")) {
      return new SourceError(this.file, position, "this is a Markdown fence", "Remove the line.");
    }
    const comment = /^\s*[{/]/.test(this.text) && /(?<=^|[\s,{[])\/[/*]/m.exec(this.text.slice(0, fault.offset + 2));
    if (comment) return new SourceError(this.file, this.position(comment.index), "JSON has no comments", "Remove it.");
    if (/^ *\t/.test(position.source)) {
      const at = { ...position, column: position.source.indexOf("\t") + 1 };
      return new SourceError(this.file, at, "a tab is used for indentation", "Indent with spaces.");
    }
    if (position.source.includes("\u00a0")) {
      const at = { ...position, column: position.source.indexOf("\u00a0") + 1 };
      return new SourceError(
        this.file,
        at,
        `${fault.message}; this is a no-break space (U+00A0)`,
        "Use a plain space.",
      );
    }
    return new SourceError(this.file, position, fault.message);
  }

  /** A tag on a line of its own trips the reader only on the next. Tags elsewhere may be a manifest's own text. */
  private templateTagNear({ line }: Position): number | undefined {
    const lines = this.text.split("\n", line - this.firstLine + 1);
    const previous = lines.slice(0, -1).findLastIndex((each) => !/^\s*(#|$)/.test(each));
    for (const index of [previous, lines.length - 1]) {
      const source = lines[index] ?? "";
      const column = templateTagIn(source);
      const isBare = index === previous ? /^\s*$/ : /^[^"'#]*$/;
      if (column >= 0 && isBare.test(source.slice(0, column))) return (this.lineStarts?.[index] ?? 0) + column;
    }
    return undefined;
  }
}

/** Like kubectl, splits at every line that starts with `---` before any YAML is parsed. */
function* yamlPieces(text: string): Generator<{ start: number; end: number; stray?: boolean }> {
  let start = 0;
  for (const { 0: separator, index } of text.matchAll(/---(?<![^\n]---)[^\n]*\n?/g)) {
    yield { start, end: index };
    start = index + separator.length;
    if (!/^---\s*(#|$)/.test(separator)) yield { start: index, end: start, stray: true };
  }
  yield { start, end: text.length };
}

/**
 * The documents of a YAML or JSON file, one at a time, without the empty ones. A document that cannot be read is
 * given as an error, and the next ones still follow.
 */
export function* readDocuments(fileText: string, file: string): Generator<SourceDocument | SourceError> {
  const text = fileText.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  let [line, counted] = [1, 0];
  for (const piece of jsonPieces(text) ?? yamlPieces(text)) {
    line += text.slice(counted, piece.start).split("\n").length - 1;
    counted = piece.start;
    const source = text.slice(piece.start, piece.end);
    if ("stray" in piece) {
      const position = { line, column: 4, source: source.trimEnd() };
      yield new SourceError(file, position, 'only a comment may follow "---" on its line');
      continue;
    }
    try {
      const document = new SourceDocument(file, source.endsWith("\n") ? source : `${source}\n`, line);
      if (document.value !== null) yield document;
    } catch (error) {
      if (!(error instanceof SourceError)) throw error;
      yield error;
    }
  }
}

/**
 * The documents of a YAML or JSON text as kubectl reads them, without the empty ones. Throws an `InputError` with
 * line and column. Values that an alias repeats are shared, so copy one before changing it.
 *
 * @example readYaml("a: yes\n---\nb: 0755\n", "x.yaml") // [{ a: true }, { b: 493 }]
 */
export function readYaml(text: string, file: string): Json[] {
  return Array.from(readDocuments(text, file), (document) => {
    if (document instanceof SourceError) throw document;
    return document.value;
  });
}
