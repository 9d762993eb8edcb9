import { dirname } from "node:path";
import { isFolder } from "../../input/files.ts";
import { loadPolicies } from "../../input/policy-set.ts";
import { hasFailed } from "../../report/outcomes.ts";
import { formatPolicyTests, formatPolicyTestsJunit } from "../../report/policy-tests.ts";
import { wantsColour } from "../../report/text.ts";
import { type PolicyTestOptions, runPolicyTests } from "../../testing/policy-tests.ts";
import { print } from "../print.ts";

export interface PolicyTestFlags extends Omit<PolicyTestOptions, "onProgress"> {
  readonly policies?: readonly string[];
  readonly crds?: readonly string[];
  readonly format: "text" | "junit";
}

/** Runs YAML tests; by default those in the policies' folders. Gives 2 if some could not be run, and 1 if one fails. */
export function policyTestCommand(given: readonly string[], flags: PolicyTestFlags): Promise<number> {
  return print(async (onProgress) => {
    const policies = await loadPolicies(flags.policies, { crds: flags.crds });
    const beside = (flags.policies ?? []).map((path) => (path !== "-" && isFolder(path) ? path : dirname(path)));
    const run = await runPolicyTests(policies, given.length > 0 ? given : beside, { ...flags, onProgress });
    const text =
      flags.format === "junit" ? formatPolicyTestsJunit(run) : formatPolicyTests(run, wantsColour(process.stdout));
    const { outcomes, replay, errors, notes } = run;
    const hasFailures = [...outcomes, ...(replay?.outcomes ?? [])].some(hasFailed);
    return { text, notes, errors, status: errors.length > 0 ? 2 : hasFailures ? 1 : 0 };
  });
}
