/** A fault in what the user gave us. The command line prints it without a stack trace and exits with status 2. */
export class InputError extends Error {
  override readonly name: string = "InputError";

  constructor(
    /** Where: a file with line and column, a flag or a rule. */
    readonly place: string,
    /** What is wrong there. */
    readonly problem: string,
    /** What to do about it. */
    readonly remedy?: string,
  ) {
    super(`${place}: ${problem}${remedy === undefined ? "" : `\n  ${remedy}`}`);
  }
}
