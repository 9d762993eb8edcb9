import { fileURLToPath } from "node:url";
import { test } from "vitest";
import { loadPolicies } from "../../src/input/policy-set.ts";
import { runPolicyTests } from "../../src/testing/policy-tests.ts";
import { newest } from "./newest.ts";

const folder = fileURLToPath(new URL("../unit/testing/hand-written", import.meta.url));

test.concurrent.for([
  { kubernetes: "1.30", refused: ["a resize changes nothing else: pods/resize is served from Kubernetes 1.33"] },
  { kubernetes: newest, refused: [] },
])(
  "DELETE, CONNECT, subresources, params and permissions get the local answer from $kubernetes",
  async ({ kubernetes, refused }, { expect }) => {
    const run = await runPolicyTests(await loadPolicies([folder]), [folder], { kubernetes, cluster: true });
    const outcomes = [...run.outcomes, ...run.replay!.outcomes];
    expect(run.errors).toEqual([]);
    expect(run.replay!.outcomes).toHaveLength(31);
    expect(outcomes.flatMap(({ name, difference }) => difference.map((line) => `${name}: ${line}`))).toEqual([]);
    expect(outcomes.flatMap(({ name, refusal }) => (refusal ? `${name}: ${refusal}` : []))).toEqual(refused);
  },
);
