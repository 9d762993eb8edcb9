/** `npm run bench [topic…]`: each topic is a module whose `run` prints its figures. */
const TOPICS: readonly string[] = ["build", "check", "evaluator", "audit", "admission"];

const asked = process.argv.slice(2);
for (const topic of asked.length > 0 ? asked : TOPICS) {
  if (!TOPICS.includes(topic)) throw new Error(`no topic "${topic}"; there are: ${TOPICS.join(", ")}`);
  console.log(`\n## ${topic}\n`);
  const { run } = (await import(`./${topic}.ts`)) as { run: () => Promise<void> | void };
  await run();
}
