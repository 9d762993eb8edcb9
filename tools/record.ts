// npx tsx tools/record.ts TOPIC < cases
// Asks real servers, and adds their answers to the conformance vectors. Each line of input is an expression, or JSON
// with `expr` and `spec` as compare-random.ts prints it. With --print the vectors are shown instead of stored.
// Servers after 1.34 must be on PATH.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { isDeepStrictEqual, parseArgs } from "node:util";
import { VARIABLES } from "./grammar.ts";
import { Oracle, probeObject, SURROUNDINGS } from "./oracle.ts";
import { activationOf, type Answer, answerLocally, type Vector, type VectorFile } from "./vectors.ts";

const FILE = new URL("../test/conformance/recorded-vectors.json", import.meta.url);
const VERSIONS = ["1.30", "1.32", "1.34", "1.35", "1.36", "1.37"];

const { values, positionals } = parseArgs({ options: { print: { type: "boolean" } }, allowPositionals: true });
const [topic] = positionals;
if (topic === undefined) throw new Error("usage: record.ts [--print] TOPIC < cases");

const cases = (await text(process.stdin))
  .split("\n")
  .filter((line) => line !== "")
  .map((line) => (line.startsWith('{"expr":') ? (JSON.parse(line) as { expr: string; spec?: string }) : { expr: line }))
  .map(({ expr, spec = "{}" }) => ({ expr, spec }));

const servers: Record<string, string> = {};
const answers = new Map<string, Answer[]>();
for (const kubernetes of VERSIONS) {
  const oracle = await Oracle.start(kubernetes);
  try {
    servers[kubernetes] = await oracle.version();
    const queries = cases.map((query) => {
      const activation = activationOf(SURROUNDINGS, probeObject(query.spec));
      return { ...query, likelyCost: answerLocally({ ...query, variables: VARIABLES }, activation, kubernetes).cost };
    });
    answers.set(kubernetes, await oracle.ask(queries, VARIABLES));
  } finally {
    await oracle.stop();
  }
}

const old = !values.print && existsSync(FILE) ? (JSON.parse(readFileSync(FILE, "utf8")) as VectorFile) : undefined;
const inputs = { ...old?.inputs };
const vectors: Vector[] = [...(old?.vectors ?? [])];
for (const [index, { expr, spec }] of cases.entries()) {
  const id = `${topic}/${vectors.filter((vector) => vector.id.startsWith(`${topic}/`)).length + 1}`;
  const object = probeObject(spec);
  const input = Object.keys(inputs).find((name) => inputs[name]?.object === object) ?? id;
  inputs[input] = { object };
  const want = answers.get(VERSIONS.at(-1) ?? "")?.[index] ?? {};
  // 1.30 does not name static types.
  const differs = (answer?: Answer): boolean =>
    !isDeepStrictEqual({ static: want.static, ...answer }, { static: undefined, ...want });
  const others = [...answers]
    .map(([version, all]) => [version, all[index] ?? {}] as const)
    .filter(([, answer]) => differs(answer));
  vectors.push({
    id,
    input,
    ...(expr.includes("variables") && { variables: VARIABLES }),
    expr,
    want,
    ...(others.length > 0 && { on: Object.fromEntries(others) }),
  });
}

const head = JSON.stringify({ format: 1, servers, ...SURROUNDINGS, inputs }).slice(0, -1);
const content = `${head},\n"vectors":[\n${vectors.map((vector) => JSON.stringify(vector)).join(",\n")}\n]}\n`;
if (values.print) process.stdout.write(content);
else writeFileSync(FILE, content);
