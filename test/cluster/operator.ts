import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { delimiter, dirname } from "node:path";
import { promisify } from "node:util";
import { findTool } from "../../src/testing/api-server.ts";

/** The first block of code in a language under a heading of a page of the manual. */
export function printed(page: string, heading: string, language = "sh"): string {
  const text = readFileSync(new URL(`../../docs/${page}`, import.meta.url), "utf8");
  const block = new RegExp(`^#+ ${heading}\n.*?^\`\`\`${language}\n(.*?)^\`\`\``, "ms").exec(text)?.[1];
  if (block === undefined) throw new Error(`${page} has no ${language} under "${heading}"`);
  return block;
}

/** Runs shell commands in a folder, with kubectl and Helm pointed at a cluster. */
export async function shellOf(cwd: string, kubeconfig: string): Promise<(script: string) => Promise<string>> {
  const tools = [dirname(await findTool("kubectl")), dirname(await findTool("helm"))];
  const env = { ...process.env, KUBECONFIG: kubeconfig, HOME: cwd, PATH: [...tools, process.env.PATH].join(delimiter) };
  return async (script) => (await promisify(execFile)("sh", ["-ec", script], { cwd, env, maxBuffer: 1e8 })).stdout;
}
