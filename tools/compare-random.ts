// npx tsx tools/compare-random.ts --kubernetes 1.30 --seed 7 --count 5000
// Prints each expression on which the server and the local evaluator differ, as a line of JSON, and then the totals.
import { parseArgs } from "node:util";
import { DEFAULT_KUBERNETES } from "../src/testing/api-server-binaries.ts";
import { compare, outcomeOf, randomCases } from "./differential.ts";
import { Oracle } from "./oracle.ts";

const BATCH = 200;

const { kubernetes, seed, count } = parseArgs({
  options: {
    kubernetes: { type: "string", default: DEFAULT_KUBERNETES },
    seed: { type: "string", default: "1" },
    count: { type: "string", default: "2000" },
  },
}).values;

const cases = randomCases(kubernetes, Number(seed), Number(count));
const totals: Record<string, number> = {};
const oracle = await Oracle.start(kubernetes);
try {
  for (let done = 0; done < cases.length; done += BATCH) {
    for (const comparison of await compare(oracle, kubernetes, cases.slice(done, done + BATCH))) {
      const { difference, server } = comparison;
      const label = difference ? `different ${difference}` : `same ${outcomeOf(server)}`;
      totals[label] = (totals[label] ?? 0) + 1;
      if (difference) console.log(JSON.stringify(comparison));
      if (difference && difference !== "wording") process.exitCode = 1;
    }
    console.error(`${Math.min(done + BATCH, cases.length)}: ${JSON.stringify(totals)}`);
  }
} finally {
  await oracle.stop();
}
