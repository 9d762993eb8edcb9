import { type Command, Option } from "commander";
import type { Example } from "../commands/init.ts";

export function registerInit(program: Command): void {
  program
    .command("init")
    .description("Start a project with an example pack; no file is overwritten")
    .argument("[folder]", "where", ".")
    .addOption(
      new Option("--example <name>", "rules for a CRD of your own, or for Pods and workloads")
        .choices(["crd", "workloads"] satisfies Example[])
        .default("crd"),
    )
    .action(async (folder: string, { example }: { example: Example }) => {
      const { initCommand } = await import("../commands/init.ts");
      initCommand(folder, example);
    });
}
