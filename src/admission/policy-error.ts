import { InputError } from "../errors.ts";
import type { JsonObject } from "../json.ts";
import { nameOf, textOf } from "./metadata.ts";

export type FieldPath = readonly (string | number)[];

/** One cause for which the server refuses a policy or binding. */
export interface FieldFault {
  readonly path: FieldPath;
  /** As the server words it. For an expression it goes on with the line and a caret. */
  readonly problem: string;
  /** For a fault inside an expression: the cause alone, and its offset in the expression's text. */
  readonly within?: { readonly text: string; readonly offset: number; readonly problem: string };
}

export function formatFieldPath(path: FieldPath): string {
  return path.map((step, index) => (typeof step === "number" ? `[${step}]` : index > 0 ? `.${step}` : step)).join("");
}

/** A policy or binding that the server would refuse to create. */
export class PolicyError extends InputError {
  constructor(
    /** The very object that was passed in, so that a caller can find its file. */
    readonly resource: JsonObject,
    readonly faults: readonly FieldFault[],
  ) {
    super(
      `${textOf(resource.kind)} ${JSON.stringify(nameOf(resource))}`,
      faults.map(({ path, problem }) => `${formatFieldPath(path)}: ${problem}`).join("\n"),
    );
  }
}
