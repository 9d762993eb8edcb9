import { expect, test } from "vitest";
import { compare, outcomeOf, randomCases } from "../../tools/differential.ts";
import { Oracle } from "../../tools/oracle.ts";
import { newest } from "./newest.ts";

// For a long run with other seeds, use tools/compare-random.ts.
test.each(["1.30", newest])("random expressions get the same answers and costs as on %s", async (kubernetes) => {
  const oracle = await Oracle.start(kubernetes);
  try {
    const comparisons = await compare(oracle, kubernetes, randomCases(kubernetes, 1, 300));
    expect(comparisons.filter(({ difference }) => difference !== undefined && difference !== "wording")).toEqual([]);

    const answers = comparisons.map(({ server }) => server);
    expect(answers.filter(({ value, cost }) => value !== undefined && cost !== undefined).length).toBeGreaterThan(120);
    expect(new Set(answers.map(outcomeOf))).toEqual(new Set(["value", "error", "compile"]));
  } finally {
    await oracle.stop();
  }
});
