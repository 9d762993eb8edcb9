import fc from "fast-check";
import { expect, test } from "vitest";
import { resolvePath } from "../../../../src/commands/check/index.ts";
import { pathOf } from "../../../../src/schema/faults.ts";

const object = {
  spec: {
    templates: [
      { name: "a.b]" },
      { name: "main", steps: [[{ name: "build", template: "x" }]] },
      { name: "main", dag: {} },
    ],
    labels: { app: "x", "app.kubernetes.io/name": "y", "é\x1b[0m": "z" },
    claims: [{ metadata: { name: "data" } }, { name: "a-very-long-name", size: 1 }, { name: "0" }],
    roles: ["master", "data"],
  },
};

test.each([
  ["spec.templates[main].steps[0][build].template", ["templates", 1, "steps", 0, 0, "template"], ""],
  ["spec.templates[main].steps[build].template", ["templates", 1, "steps", 0, 0, "template"], ""],
  ["spec.templates[main].steps[other]", ["templates", 1, "steps"], "[other]"],
  ["spec.templates[main].dag", ["templates", 2, "dag"], ""],
  ["spec.templates[a.b]].name", ["templates", 0, "name"], ""],
  ["spec.templates[1].name", ["templates", 1, "name"], ""],
  ["spec.labels.app.kubernetes.io/name", ["labels", "app.kubernetes.io/name"], ""],
  ["spec.labels[app]", ["labels", "app"], ""],
  ["spec.labels.é?[0m", ["labels", "é\x1b[0m"], ""],
  ["spec.labels.?[0m", ["labels", "é\x1b[0m"], ""],
  ["spec.claims[data]", ["claims", 0], ""],
  ["spec.claims[0]", ["claims", 2], ""],
  ["spec.claims[a-very…].size", ["claims", 1, "size"], ""],
  ["spec.roles[data]", ["roles", 1], ""],
  ["spec.templates[main].container.image", ["templates", 1], ".container.image"],
  ["spec.templates[other]", ["templates"], "[other]"],
  ["spec.constructor", [], ".constructor"],
])("%j", (path, segments, rest) => {
  expect(resolvePath(object, path)).toEqual({ segments: ["spec", ...segments], rest });
});

test("the path of any value leads back to it", () => {
  const key = fc
    .string({ unit: fc.constantFrom(..."ab./-é\n"), minLength: 1, maxLength: 80, size: "max" })
    .map((text) => `k${text}`);
  fc.assert(
    fc.property(fc.array(fc.tuple(key, fc.option(key)), { minLength: 1, maxLength: 5 }), (steps) => {
      const value = steps.reduceRight((inner, [field, name]) => ({ [field]: [{}, { ...inner, name }] }), {});
      const segments = steps.flatMap(([field]) => [field, 1]);
      expect(resolvePath(value, pathOf(value, segments))).toEqual({ segments, rest: "" });
    }),
    { seed: 1, numRuns: 300 },
  );
});
