/** `npm run bench [topic…] [-- --manifests FOLDER | --released FOLDER]`: each topic is a module whose `run` prints its figures. */
import { parseArgs } from "node:util";

const TOPICS: readonly string[] = ["build", "check", "evaluator", "audit", "admission"];

const { values, positionals: asked } = parseArgs({
  options: { manifests: { type: "string" }, released: { type: "string" } },
  allowPositionals: true,
});
for (const topic of asked.length > 0 ? asked : TOPICS) {
  if (!TOPICS.includes(topic)) throw new Error(`no topic "${topic}"; there are: ${TOPICS.join(", ")}`);
  console.log(`\n## ${topic}\n`);
  const { run } = (await import(`./${topic}.ts`)) as { run: (options: typeof values) => Promise<void> | void };
  await run(values);
}
