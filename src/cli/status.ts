import { type Command, InvalidArgumentError, Option } from "commander";
import type { StatusFlags } from "../commands/status.ts";

function seconds(value: string): number {
  if (/^[1-9]\d{0,4}s?$/.test(value)) return parseInt(value);
  throw new InvalidArgumentError("Give a whole number of seconds from 1 to 99999.");
}

export function registerStatus(program: Command): void {
  program
    .command("status")
    .description("Show the packs in a cluster, with their versions and modes")
    .option("--wait", "wait until the server enforces them; this creates a policy of its own for a moment")
    .addOption(new Option("--timeout <seconds>", "how long to wait").argParser(seconds).default(120))
    .option("-n, --namespace <name>", "where --wait sends its dry runs (default: that of the context)")
    .addOption(new Option("--format <format>", "of the output").choices(["text", "json"]).default("text"))
    .option("--kubeconfig <file>", "as for kubectl")
    .option("--context <name>", "as for kubectl")
    .action(async (flags: StatusFlags) => {
      const { statusCommand } = await import("../commands/status.ts");
      process.exitCode = await statusCommand(flags);
    });
}
