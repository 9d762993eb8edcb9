import { expect, test } from "vitest";
import { workflowKinds } from "../../../policies/argo-workflows/kinds.ts";
import { shapes as eck } from "../../../policies/elasticsearch/shapes.generated.ts";
import { PodTemplateSpec } from "vapsmith/kinds";
import { findShapeFaults } from "../../../src/schema/faults.ts";
import { parseKinds, serializeKinds } from "../../../src/schema/serialize.ts";
import { loadShapes } from "../../../src/schema/shapes.ts";

const shapes = loadShapes<any, any, string>({
  format: 1,
  versions: ["1", "2", "3"],
  kinds: {},
  types: { Root: { gone: "string", late: "string", parts: "[]Part" }, Part: { value: "string", inner: "Root" } },
  only: { Root: { gone: ["1"], late: ["3"] } },
});
const faults = (value: any, type: any) =>
  findShapeFaults(value, type.shape).map(({ path, message }) => `${path}: ${message}`);

test("an override reaches every use of its type, and leaves the original alone", () => {
  const value = { parts: [{ inner: { parts: [{ value: [1] }] } }] };
  expect(faults(value, shapes.override({ Part: { value: { listOf: "scalar" } } }).type("Root"))).toEqual([]);
  expect(faults(value, shapes.type("Root"))).toEqual(["parts[0].inner.parts[0].value: expected a string, got a list"]);
});

test("a pinned release says what became of the others' fields, before or after an override", () => {
  const value = { gone: "a", late: "b", parts: [{ value: 1 }] };
  const override = { Part: { value: "scalar" } };
  const expected = ["gone: unknown field, removed in 2", "late: unknown field, added in 3"];
  expect(faults(value, shapes.override(override).type("Root"))).toEqual([]);
  expect(faults(value, shapes.override(override).pin("2").type("Root"))).toEqual(expected);
  expect(faults(value, shapes.pin("2").override(override).type("Root"))).toEqual(expected);
  expect(faults(value, shapes.override(override).pin("2").pin("3").type("Root"))).toEqual([expected[0]]);
});

test.each([
  [() => shapes.override({ Prat: {} }), 'shapes.override: there is no type "Prat"\n  Did you mean "Part"?'],
  [
    () => shapes.override({ Part: { vaule: "any" } }),
    'shapes.override, Part: there is no field "vaule"\n  Did you mean "value"?',
  ],
  [
    () => shapes.override({ Part: { value: { mapOf: "scaler" } } }),
    'Part.value: there is no type "scaler"\n  Did you mean "scalar"?',
  ],
  [() => shapes.override({ Part: { value: undefined } }), "Part.value: this is no type"],
  [() => shapes.pin("4"), 'shapes.pin: there is no version "4"\n  There are: 1, 2, 3.'],
  [() => shapes.type("constructor"), 'there is no type "constructor"'],
  [() => loadShapes({ format: 2, kinds: {}, types: {} }), "they have format 2, and this vapsmith reads format 1"],
  [() => parseKinds('{"format":2}', "a.json"), "a.json: cannot read these shapes: it has format 2"],
  [() => parseKinds("{", "a.json"), "a.json: cannot read these shapes"],
  [() => parseKinds('{"format":1,"kinds":{"A":{}},"types":{}}'), 'there is no type "A"'],
])("bad input %# is refused", (action, message) => {
  expect(action).toThrow(message);
});

test("kinds survive being stored, with cycles, retired fields, types of one name and pod sources", () => {
  const kinds = [
    workflowKinds("4.1").CronWorkflow,
    eck.override({ NodeSet: { podTemplate: PodTemplateSpec } }).kind("Elasticsearch"),
  ];
  const pods = [{ group: "example.com", kind: "Widget", templates: ["spec.template"] }];
  const text = serializeKinds(kinds, pods);
  const stored = parseKinds(text);
  expect(serializeKinds(stored.kinds, stored.pods)).toBe(text);
  expect(stored.pods).toEqual(pods);
  expect(stored.kinds[1]).toMatchObject({
    kind: "Elasticsearch",
    plural: "elasticsearches",
    hasStatusSubresource: true,
  });
  expect(faults({ spec: { schedule: "@daily" } }, stored.kinds[0])).toEqual([
    "spec.schedule: unknown field, removed in 4.1",
  ]);
  expect(faults({ spec: { nodeSets: [{ podTemplate: { spec: { hostPID: 1 } } }] } }, stored.kinds[1])).toHaveLength(1);
});
