import { execFile } from "node:child_process";
import { InputError } from "../errors.ts";
import { inMebibytes, READ_LIMITS } from "./limits.ts";

export type ToolOutcome =
  | { readonly status: "done"; readonly output: string }
  | { readonly status: "failed"; readonly complaint: string }
  | { readonly status: "missing" };

/** A kustomization or chart that could not be rendered, so that its objects are unknown. */
export class NotRendered extends InputError {
  constructor(
    place: string,
    override readonly cause: string,
    override readonly remedy: string,
  ) {
    super(place, `not checked: ${cause}`, remedy);
  }
}

/** Runs one of the user's programs from `PATH`, without a shell. */
export function runTool(program: string, args: readonly string[], env: NodeJS.ProcessEnv = {}): Promise<ToolOutcome> {
  const options = { env: { ...process.env, ...env }, maxBuffer: READ_LIMITS.fileBytes };
  return new Promise((resolve) => {
    execFile(program, args, options, (error, output, errors) => {
      if (!error) return resolve({ status: "done", output });
      if (error.code === "ENOENT") return resolve({ status: "missing" });
      const complaint =
        error.code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER"
          ? `it printed more than ${inMebibytes(READ_LIMITS.fileBytes)}`
          : // Notices of deprecation come before the error.
            errors.replace(/^[^]*?^error: /im, "").trim() || error.message;
      resolve({ status: "failed", complaint });
    }).stdin?.end();
  });
}
