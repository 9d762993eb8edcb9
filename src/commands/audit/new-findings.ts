import { SEVERITIES } from "../../severity.ts";
import type { ReportedFinding } from "../../input/results.ts";

/**
 * The findings that are not among the `known` ones, or are there less grave. A rule may move to another policy, and
 * change its wording or its path; a policy without rules has only its name and its message to go by.
 */
export function newFindings(
  found: readonly ReportedFinding[],
  known: readonly ReportedFinding[],
): readonly ReportedFinding[] {
  const unpaired = [...known];
  const pairs = (finding: ReportedFinding, byPath: boolean): boolean => {
    const index = unpaired.findIndex(
      (old) =>
        old.rule === finding.rule &&
        (old.rule !== undefined || (old.policy === finding.policy && old.message === finding.message)) &&
        (!byPath || old.path === finding.path) &&
        SEVERITIES.indexOf(old.severity) <= SEVERITIES.indexOf(finding.severity),
    );
    if (index >= 0) unpaired.splice(index, 1);
    return index >= 0;
  };
  return found.filter((finding) => !pairs(finding, true)).filter((finding) => !pairs(finding, false));
}
