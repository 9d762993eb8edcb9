/** The evaluator, with its cost metering, beside three JavaScript CEL libraries. Compile once, run many times. */
import * as buf from "@bufbuild/cel";
import * as marcbachmann from "@marcbachmann/cel-js";
import * as celJs from "cel-js";
import type { JsonObject } from "../src/json.ts";

// The compiled code, as users run it.
const COMPILED = new URL("../lib/src/cel/index.js", import.meta.url).href;
const { compile } = (await import(COMPILED)) as typeof import("../src/cel/index.ts");

const ROUNDS = 9;
const ROUND_MS = 25;

const containers = Array.from({ length: 30 }, (_, index) => ({
  name: `worker-${index}`,
  image: `registry.example/team/worker:1.${index}`,
  port: 8000 + index,
  ...(index % 2 === 0 && { limits: { cpu: "500m" } }),
}));
const OBJECT: JsonObject = {
  metadata: { name: "web-frontend", labels: { app: "web", tier: "front" } },
  spec: { replicas: 3, strategy: "Rolling", containers, ports: [...Array(1000).keys()] },
};

/** The other libraries want ints as bigint. */
const WITH_BIGINTS: unknown = JSON.parse(JSON.stringify(OBJECT), (_key, value: unknown) =>
  typeof value === "number" ? BigInt(value) : value,
);

/** Each is true. */
const EXPRESSIONS: Readonly<Record<string, string>> = {
  "one comparison": "object.spec.replicas <= 5",
  "guards and logic":
    "has(object.metadata.labels) && object.metadata.labels.app == 'web' && object.spec.strategy in ['Rolling', 'Recreate']",
  arithmetic: "(object.spec.replicas * 4 + 3) % 5 == 0",
  pattern: "object.metadata.name.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?$')",
  "30 prefixes": "object.spec.containers.all(c, c.image.startsWith('registry.example/'))",
  "filter and map": "size(object.spec.containers.filter(c, has(c.limits)).map(c, c.name)) == 15",
  "unique names": "object.spec.containers.all(a, object.spec.containers.exists_one(b, a.name == b.name))",
  "1,000 items": "object.spec.ports.all(p, p >= 0)",
};

const ENGINES: Readonly<Record<string, (expression: string) => () => unknown>> = {
  vapsmith(expression) {
    const program = compile(expression);
    const activation = { object: OBJECT };
    return () => program.evaluate(activation).value;
  },
  "@marcbachmann/cel-js"(expression) {
    const program = new marcbachmann.Environment().registerVariable("object", "dyn").parse(expression);
    const context = { object: WITH_BIGINTS };
    return () => program(context) as unknown;
  },
  "cel-js"(expression) {
    const parsed = celJs.parse(expression);
    if (!parsed.isSuccess) throw new Error("cannot parse");
    const context = { object: OBJECT };
    return () => celJs.evaluate(parsed.cst, context);
  },
  "@bufbuild/cel"(expression) {
    const program = buf.plan(buf.celEnv(), buf.parse(expression));
    const context = { object: WITH_BIGINTS as buf.CelInput };
    return () => program(context);
  },
};

function prepare(engine: (expression: string) => () => unknown, expression: string): (() => unknown) | undefined {
  try {
    const evaluate = engine(expression);
    return evaluate() === true ? evaluate : undefined;
  } catch {
    return undefined;
  }
}

/** Microseconds for one call. */
function time(task: () => unknown): number {
  const start = performance.now();
  let calls = 0;
  for (let batch = 1; performance.now() - start < ROUND_MS; batch = Math.min(batch * 2, 500)) {
    for (let call = 0; call < batch; call++) task();
    calls += batch;
  }
  return ((performance.now() - start) * 1000) / calls;
}

/** The tasks take turns, and the best round of each counts, so that a busy machine affects them alike. */
function row(label: string, tasks: readonly ((() => unknown) | undefined)[]): string {
  const rounds = Array.from({ length: ROUNDS }, () => tasks.map((task) => (task ? time(task) : NaN)));
  const best = tasks.map((_, index) => Math.min(...rounds.map((round) => round[index] ?? NaN)));
  const [ours = NaN, ...others] = best;
  const ratios = others.map((other) => (Number.isNaN(other) ? "cannot run it" : `${(other / ours).toFixed(1)}x`));
  return `| ${[label, `${ours.toFixed(2)} µs`, ...ratios].join(" | ")} |`;
}

export function run(): void {
  const engines = Object.values(ENGINES);
  const rows = Object.entries(EXPRESSIONS).map(([label, expression]) => ({
    label,
    tasks: engines.map((engine) => prepare(engine, expression)),
  }));
  // Every expression runs before any is timed, as in a real policy set, so that none has the optimiser to itself.
  for (const { tasks } of rows) for (const task of tasks) if (task) time(task);

  console.log(`| Time, as a multiple of vapsmith's | ${Object.keys(ENGINES).join(" | ")} |`);
  console.log(`|${"---|".repeat(engines.length + 1)}`);
  for (const { label, tasks } of rows) console.log(row(label, tasks));

  const long = Array(20).fill(Object.values(EXPRESSIONS).slice(0, 6).join(" && ")).join(" && ");
  const fresh = engines.map((engine) => prepare(engine, long) && ((): unknown => engine(long)()));
  console.log(row(`compile ${Math.round(long.length / 1000)} KB and run once`, fresh));
}
