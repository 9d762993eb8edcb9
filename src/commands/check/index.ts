export { checkFiles, type CheckOptions } from "./check-files.ts";
export { createJudge, type Judge, type JudgeOptions } from "./judge.ts";
export { resolvePath } from "./resolve-path.ts";
export { verdictOf, withFindings } from "./verdict.ts";
