export { checkFiles, type CheckOptions, type Progress } from "./check-files.ts";
export { createJudge, type Judge, type JudgeOptions } from "./judge.ts";
export { defaultPolicies, loadPolicies, notesOn, type PolicySet } from "../../input/policy-set.ts";
export { resolvePath } from "./resolve-path.ts";
export { exitStatusOf, summarize, type Summary, verdictOf, withFindings } from "../../report/summary.ts";
export type * from "../../input/results.ts";
