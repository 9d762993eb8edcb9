#!/usr/bin/env node
import { createRequire } from "node:module";
import { Command, CommanderError } from "commander";
import { newerVersionNote } from "../cel/versions.ts";
import { InputError } from "../errors.ts";
import { registerAudit } from "./audit.ts";
import { registerBuild } from "./build.ts";
import { registerCheck } from "./check.ts";
import { registerEval } from "./eval.ts";
import { registerExplain } from "./explain.ts";
import { registerImport } from "./import.ts";
import { registerInit } from "./init.ts";
import { registerStatus } from "./status.ts";
import { registerTest } from "./test.ts";

const { version } = createRequire(import.meta.url)("vapsmith/package.json") as { version: string };

const program = new Command("vapsmith")
  .description("Compile rules written in TypeScript into Kubernetes ValidatingAdmissionPolicies")
  .version(version, "--version")
  .exitOverride();

program.hook("preAction", (_, command) => {
  const note = newerVersionNote(command.opts<{ kubernetes?: string }>().kubernetes ?? "");
  if (note !== undefined) console.error(`note: ${note}`);
});

registerInit(program);
registerBuild(program);
registerTest(program);
registerExplain(program);
registerCheck(program);
registerAudit(program);
registerStatus(program);
registerImport(program);
registerEval(program);

process.stdout.on("error", ({ code, message }: NodeJS.ErrnoException) => {
  // A reader such as `head` may leave early, which is no fault.
  if (code === "EPIPE") return;
  console.error(`error: standard output: cannot write to it (${message})`);
  process.exit(2);
});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else {
    console.error(error instanceof InputError ? `error: ${error.message}` : error);
    process.exitCode = 2;
  }
}
