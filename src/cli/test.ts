import { type Command, Option } from "commander";
import type { TestFlags } from "../commands/test/command.ts";
import type { PolicyTestFlags } from "../commands/test/policy-command.ts";
import { InputError } from "../errors.ts";
import { collect } from "./repeated.ts";

const names = (value: string, earlier: string[] = []): string[] => [...earlier, ...value.split(",")];

export function registerTest(program: Command): void {
  program
    .command("test")
    .description("Run the fixtures on the compiled policies, or YAML tests on anyone's policies")
    .argument("[tests...]", "files or folders of YAML tests (default: the folders of --policies)")
    .option("--policies <path>", "run YAML tests on these policies, given as for check; may be repeated", collect)
    .option("--crds <path>", "for YAML tests: CRDs of the objects and params; may be repeated", collect)
    .option("--kubernetes <version>", "for YAML tests: the minor version to answer as (default: the newest known)")
    .option("--pack <names>", "only these packs", names)
    .option("--rule <ids>", "only these rules", names)
    .option("--no-coverage", "leave out the conditions that nothing drives both ways")
    .option("--mutate", "change each condition, and list the changes that no fixture notices")
    .option("--cluster", "also replay the requests on throwaway API servers, and compare")
    .addOption(new Option("--format <format>", "of the output").choices(["text", "junit"]).default("text"))
    .option("--config <file>", "the config (default: the nearest vapsmith.config.ts)")
    .action(test);
}

async function test(paths: string[], flags: TestFlags & PolicyTestFlags): Promise<void> {
  const refuse = (others: readonly (keyof typeof flags)[], problem: string, remedy: string): void => {
    const stray = others.find((flag) => flags[flag] !== undefined);
    if (stray) throw new InputError(`--${stray}`, problem, remedy);
  };
  if (paths.length > 0 || flags.policies) {
    refuse(["pack", "rule", "mutate", "config"], "this is for fixtures, not for YAML tests", "Leave it out.");
    const { policyTestCommand } = await import("../commands/test/policy-command.ts");
    process.exitCode = await policyTestCommand(paths, flags);
  } else {
    refuse(["crds", "kubernetes"], "this is for YAML tests", "Give --policies. Fixtures go by the config.");
    const { testCommand } = await import("../commands/test/command.ts");
    process.exitCode = await testCommand(flags);
  }
}
