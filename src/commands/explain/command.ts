import { formatExplanation } from "../../report/explain.ts";
import { print } from "../print.ts";
import { findConfig, loadBundledProject, loadProject } from "../project/load.ts";
import { explainRule } from "./explain-rule.ts";

/** Outside a project, the rule is looked up in the packs that come with vapsmith. */
export function explainCommand(name: string, { config }: { readonly config?: string }): Promise<number> {
  return print(async () => {
    const project = (config ?? findConfig()) ? await loadProject(config) : await loadBundledProject();
    return { text: formatExplanation(explainRule(project, name)), status: 0 };
  });
}
