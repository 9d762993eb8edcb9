/** Longer lines are shown as a window around the caret. */
const SHOWN_WIDTH = 160;

/** An expression that the server refuses. `message` reads "ERROR: <input>:1:5: cause", then the line and a caret. */
export class CompileError extends Error {
  override readonly name: string = "CompileError";
  /** From 1, in code points; absent where the whole expression is at fault, or it was given as a tree. */
  readonly position?: { readonly line: number; readonly column: number };

  constructor(
    /** The cause alone, in the server's words. */
    readonly problem: string,
    text?: string,
    offset?: number,
  ) {
    super(problem);
    if (text === undefined || offset === undefined) return;
    const linesBefore = text.slice(0, offset).split("\n");
    const before = [...(linesBefore.at(-1) ?? "")];
    const after = [...(text.slice(offset).split("\n", 1)[0] ?? "")];
    this.position = { line: linesBefore.length, column: before.length + 1 };
    const head = before.slice(-SHOWN_WIDTH / 2);
    const shown = [...head, ...after].slice(0, SHOWN_WIDTH).join("");
    this.message = [
      `ERROR: <input>:${this.position.line}:${this.position.column}: ${problem}`,
      ` | ${shown.replace(/\p{Cc}/gu, " ")}`,
      ` | ${".".repeat(head.length)}^`,
    ].join("\n");
  }
}
