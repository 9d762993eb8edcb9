export { checkFiles, type CheckOptions, type Progress } from "./check-files.ts";
export { createJudge, type Judge, type JudgeOptions } from "./judge.ts";
export { defaultPolicies, loadPolicies, notesOn, type PolicySet } from "./policy-set.ts";
export { resolvePath } from "./resolve-path.ts";
export { exitStatusOf, summarize, type Summary, verdictOf, withFindings } from "./summary.ts";
export type * from "./types.ts";
