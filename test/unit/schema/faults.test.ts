import { expect, test } from "vitest";
import { workflowKinds } from "../../../policies/argo-workflows/kinds.ts";
import { findShapeFaults } from "../../../src/schema/faults.ts";

const faultsIn = (template: any) =>
  findShapeFaults({ spec: { templates: [{ name: "build", ...template }] } }, workflowKinds().Workflow.shape);

test.each([
  [{ container: { imagee: "a" } }, 'container.imagee: unknown field, did you mean "image"?'],
  [{ container: { IMAGE: "a" } }, 'container.IMAGE: unknown field, did you mean "image"?'],
  [{ container: { constructor: "a" } }, "container.constructor: unknown field"],
  [
    { container: { retryStrategy: {} } },
    "container.retryStrategy: unknown field, but valid one level up; the indentation may be wrong",
  ],
  [{ image: "a" }, 'image: unknown field, but valid under "container"; the indentation may be wrong'],
  [{ metadata: { labels: { build: 0 } } }, "metadata.labels.build: expected a string, got 0; quote it"],
  [{ parallelism: 1.5 }, "parallelism: expected an integer, got 1.5"],
  [{ daemon: "yes\u001b\n" }, 'daemon: expected a boolean, got "yes?"'],
  [{ steps: [{ name: "a" }] }, "steps[a]: expected a list, got a map"],
  [{ steps: [[{ inline: { script: [] } }]] }, "steps[0][0].inline.script: expected an object, got a list"],
  [
    { inputs: { parameters: [{ value: {} }] } },
    "inputs.parameters[0].value: expected a string, number or boolean, got a map",
  ],
  [{ suspend: { duration: 10 } }, "suspend.duration: expected a string, got 10; quote it"],
])("%j", (template, text) => {
  expect(faultsIn(template).map(({ path, message }) => `${path}: ${message}`)).toEqual([
    `spec.templates[build].${text}`,
  ]);
});

test("a fault has its rule and its exact place", () => {
  expect(faultsIn({ nope: 1, volumes: 2 }).map(({ rule, segments }) => [rule, segments])).toEqual([
    ["unknown-field", ["spec", "templates", 0, "nope"]],
    ["field-types", ["spec", "templates", 0, "volumes"]],
  ]);
});

test("what Argo's controller decodes is no fault", () => {
  const template = {
    container: null,
    unheardOf: null,
    parallelism: 2n ** 60n,
    inputs: { parameters: [{ value: 1, default: true, description: 0.5, enum: [1, "a"], valueFrom: { default: 1 } }] },
    retryStrategy: { limit: 3, backoff: { factor: "2" } },
    script: { resources: { limits: { cpu: 0.5, memory: "1Gi" } } },
    plugin: { anything: [{ goes: 1 }] },
    metrics: { prometheus: [{ histogram: { buckets: [1, 2.5, "5"] } }] },
    dag: { tasks: [{ withItems: [1, { a: [] }, null], inline: { steps: [[{ name: "a" }]] } }] },
  };
  expect(faultsIn(template)).toEqual([]);
});
