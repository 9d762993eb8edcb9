import { describe, expect, test } from "vitest";
import { importShapes } from "../../../src/schema/import/import-shapes.ts";
import { minimalCrds } from "../../../src/schema/import/minimal-crd.ts";
import { writeTypes } from "../../../src/schema/import/write-types.ts";
import { array, object, string, widgetCrd } from "./crd.ts";

const from = (document: any, selection = {}) => importShapes([{ place: "in.yaml", document }], selection);
const ref = (name: string) => ({ $ref: `#/definitions/${name}` });
const integer = { type: "integer" };
const intOrString = { anyOf: [integer, string], "x-kubernetes-int-or-string": true };

describe("a CRD", () => {
  test("gives the kind's names, scope and subresources", () => {
    const subresources = { status: {}, scale: { specReplicasPath: ".spec.size" } };
    expect(from(widgetCrd(object({ size: integer }), { subresources })).table.kinds).toEqual({
      Widget: {
        group: "example.com",
        version: "v1",
        kind: "Widget",
        plural: "widgets",
        scope: "Namespaced",
        hasStatusSubresource: true,
        scalePath: ["spec", "size"],
      },
    });
  });

  test("gets the real metadata and a free-form status", () => {
    const { types } = from(widgetCrd(object({}))).table;
    expect(types.Widget).toEqual({
      apiVersion: "string",
      kind: "string",
      metadata: "ObjectMeta",
      spec: "WidgetSpec",
      status: "any",
    });
    expect(types.ObjectMeta).toMatchObject({ generateName: "string", ownerReferences: "[]OwnerReference" });
  });

  test.each([
    [intOrString, "int-or-string"],
    [{ ...intOrString, pattern: "^[0-9]+(([KMGTPE]i)|[numkMGTPE])?$" }, "quantity"],
    [{ type: "object", "x-kubernetes-preserve-unknown-fields": true }, "any"],
    [{ type: "array", items: { type: "object" }, "x-kubernetes-preserve-unknown-fields": true }, "[]any"],
    [{ type: "object", additionalProperties: array(string) }, "{}[]string"],
    [array(array({ type: "number" })), "[][]number"],
  ])("%j is %s", (field, type) => {
    expect(from(widgetCrd(object({ field }))).table.types.WidgetSpec).toEqual({ field: type });
  });

  test("equal objects share one type, named after their fields", () => {
    const probe = object({ path: string, period: integer, timeout: integer });
    const pair = object({ name: string, value: string });
    const spec = object({
      livenessProbe: probe,
      startupProbe: probe,
      headers: array(pair),
      options: array(pair),
      policies: array(object({ id: string })),
    });
    expect(from(widgetCrd(spec)).table.types.WidgetSpec).toEqual({
      headers: "[]NameAndValue",
      livenessProbe: "Probe",
      options: "[]NameAndValue",
      policies: "[]Policy",
      startupProbe: "Probe",
    });
  });

  test("names that clash, or that the file needs itself, get their holder's name", () => {
    const spec = object({
      list: object({ a: string }),
      tls: object({ b: string }),
      http: object({ tls: object({ c: string }) }),
    });
    const { types } = from(widgetCrd(spec)).table;
    expect([types.WidgetSpec, types.Http]).toEqual([
      { http: "Http", list: "WidgetList", tls: "Tls" },
      { tls: "HttpTls" },
    ]);
  });

  test("a template's cut-down metadata is a whole ObjectMeta", () => {
    const template = object({ metadata: object({ labels: { type: "object" } }), spec: object({ a: string }) });
    expect(from(widgetCrd(object({ template }))).table.types.Template?.metadata).toBe("ObjectMeta");
  });

  test("of several versions the stored one is taken, unless another is asked for", () => {
    const crd = widgetCrd(object({ now: string }));
    crd.spec.versions.unshift(
      widgetCrd(object({ then: string }), { name: "v1beta1", storage: false }).spec.versions[0],
    );
    expect(from(crd).table.types.WidgetSpec).toEqual({ now: "string" });
    expect(from(crd).notes).toEqual(["Widget has the versions v1beta1, v1; took v1 (--api-version picks another)"]);
    expect(from(crd, { apiVersion: "v1beta1" }).table.types.WidgetSpec).toEqual({ then: "string" });
    expect(() => from(crd, { apiVersion: "v2" })).toThrow(
      '--api-version: Widget has no version "v2"\n  It has: v1beta1, v1.',
    );
  });

  test("its minimal form keeps all but the schema, and says what goes with that", () => {
    const columns = [{ name: "Phase", type: "string", jsonPath: ".status.phase" }];
    const crd = widgetCrd(object({ a: { ...string, default: "x", enum: ["x"] } }), {
      additionalPrinterColumns: columns,
    });
    const { crds, notes } = minimalCrds(from(crd));
    const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
    expect(crds).toEqual([{ ...crd, spec: { ...crd.spec, versions: [{ ...crd.spec.versions[0], schema }] } }]);
    expect(notes).toEqual(["without its schema, Widget loses: defaults (1), value constraints (1)"]);
  });
});

describe("a JSON Schema", () => {
  const definitions = {
    Base: object({ id: string }),
    Extra: object({ size: integer }),
    Nest: array(ref("Nest")),
    Port: { type: "string", format: "int-or-string" },
    "io.k8s.apimachinery.pkg.api.resource.Quantity": string,
  };
  const typesOf = (field: unknown) => from({ title: "Root", ...object({ field }), definitions }).table.types;

  test.each([
    [{ allOf: [ref("Base")], default: {} }, "Base"],
    [{ anyOf: [ref("Base"), { type: "null" }] }, "Base"],
    [{ oneOf: [string, integer] }, "int-or-string"],
    [{ oneOf: [ref("Port"), { type: "boolean" }] }, "scalar"],
    [{ oneOf: [ref("io.k8s.apimachinery.pkg.api.resource.Quantity"), string] }, "quantity"],
    [{ anyOf: [string, array(string)] }, "any"],
    [{ anyOf: [string, {}] }, "any"],
    [{ anyOf: [array(string), array(integer)] }, "[]int-or-string"],
    [{ anyOf: [array(string), { type: "array" }] }, "[]any"],
    [{ type: ["string", "null"] }, "string"],
    [{ type: ["string", "number"] }, "scalar"],
    [{ ...string, oneOf: [{ pattern: "a" }, { pattern: "b" }] }, "string"],
    [{ enum: ["a", 1] }, "int-or-string"],
    [{ type: "array", items: [string, integer] }, "[]any"],
    [{ patternProperties: { "^a": string }, additionalProperties: false }, "{}string"],
    [{ patternProperties: { "^a": string } }, "{}any"],
    [{ type: "object" }, "{}any"],
    [ref("io.k8s.apimachinery.pkg.api.resource.Quantity"), "quantity"],
    [ref("Nest"), "[]any"],
    [{ $ref: "#" }, "Root"],
    [true, "any"],
  ])("%j is %s", (field, type) => {
    expect(typesOf(field).Root).toEqual({ field: type });
  });

  test.each([
    [{ allOf: [ref("Base"), ref("Extra")] }],
    [{ oneOf: [ref("Base"), ref("Extra")] }],
    [{ ...ref("Base"), properties: { size: integer } }],
    [
      {
        ...object({ id: string, size: integer }),
        oneOf: [{ required: ["id"] }, { properties: { size: { minimum: 1 } } }],
      },
    ],
    [{ ...object({ id: string }), if: { required: ["id"] }, then: { properties: { size: integer } } }],
  ])("%j has the fields of all its parts", (field) => {
    expect(typesOf(field).Field).toEqual({ id: "string", size: "integer" });
  });

  test("an alternative that takes any field keeps the whole open", () => {
    const imported = from({
      title: "Root",
      ...object({ field: { anyOf: [ref("Base"), { type: "object" }] } }),
      definitions,
    });
    expect(imported.table.open).toEqual(["Field"]);
  });

  test.each(["für Café", "für Café".normalize("NFD")])("its title %s names its type", (title) => {
    expect(from({ title, ...object({ a: string }) }).rootTypes).toEqual(["FurCafe"]);
  });

  test("types may hold each other", () => {
    const cyclic = { A: object({ b: ref("B") }), B: object({ all: array(ref("A")) }) };
    expect(from({ definitions: cyclic }, { types: ["A"] }).table.types).toEqual({ A: { b: "B" }, B: { all: "[]A" } });
  });

  test("a field that alternatives give different recursive types is read without end of loop", () => {
    const cyclic = { A: object({ next: ref("A") }), B: object({ next: ref("B") }) };
    const { types } = from({
      title: "Root",
      ...object({ field: { anyOf: [ref("A"), ref("B")] } }),
      definitions: cyclic,
    }).table;
    expect(Object.keys(types.Field ?? {})).toEqual(["next"]);
  });

  const identity = { "x-kubernetes-group-version-kind": [{ group: "example.com", version: "v1", kind: "Widget" }] };
  const schema = { definitions: { "com.example.Widget": object({ spec: ref("Base") }, identity), ...definitions } };

  test("alone, it leaves where a kind is served to a stated guess", () => {
    expect(from(schema).notes[0]).toContain('assumed "widgets", Namespaced, no subresources');
  });

  test("beside a CRD with no schema, it gives the fields and the CRD the rest", () => {
    const crd = widgetCrd({ "x-kubernetes-preserve-unknown-fields": true }, { subresources: { status: {} } });
    const { table, notes } = importShapes([schema, crd].map((document) => ({ place: "x", document })));
    expect([
      table.types.Widget?.spec,
      table.types.Widget?.status,
      table.kinds.Widget?.hasStatusSubresource,
      notes,
    ]).toEqual(["Base", "any", true, []]);
  });
});

describe("several releases", () => {
  const sources = [
    {
      place: "a",
      version: "1.9",
      document: widgetCrd(object({ old: string, port: integer, part: object({ a: string }) })),
    },
    {
      place: "b",
      version: "1.10",
      document: widgetCrd(object({ port: string, part: object({ a: string, b: string }) })),
    },
  ];

  test("are united, with the releases of each field that not all have", () => {
    expect(importShapes(sources).table).toMatchObject({
      versions: ["1.9", "1.10"],
      types: { WidgetSpec: { old: "string", port: "int-or-string", part: "Part" }, Part: { a: "string", b: "string" } },
      only: { WidgetSpec: { old: ["1.9"] }, Part: { b: ["1.10"] } },
    });
  });

  test("give one text in any order", () => {
    expect(writeTypes(importShapes(sources.toReversed()))).toBe(writeTypes(importShapes(sources)));
  });

  test("a field that changed its type does not widen that type's other uses", () => {
    const release = (version: string, cache: string) => ({
      place: version,
      version,
      document: {
        title: "Root",
        ...object({ cache: ref(cache), secret: ref("Name") }),
        definitions: { Name: object({ name: string }), Key: object({ name: string, key: string }) },
      },
    });
    const { types } = importShapes([release("1", "Key"), release("2", "Name")]).table;
    expect(types).toEqual({
      Root: { cache: "NameOrKey", secret: "Name" },
      Name: { name: "string" },
      NameOrKey: { key: "string", name: "string" },
    });
  });
});

let deep: object = string;
for (let level = 0; level < 500; level++) deep = array(deep);
const doubling = Object.fromEntries(
  Array.from({ length: 60 }, (_, at) => [
    `T${at}`,
    at < 59 ? { allOf: [ref(`T${at + 1}`), ref(`T${at + 1}`)] } : string,
  ]),
);
const chain = Object.fromEntries(
  Array.from({ length: 20_000 }, (_, at) => [`T${at}`, object({ next: ref(`T${(at + 1) % 20_000}`) })]),
);

test.each([
  [
    "another object",
    { apiVersion: "v1", kind: "ConfigMap" },
    {},
    "in.yaml: it holds no CustomResourceDefinition, JSON Schema or OpenAPI document",
  ],
  ["a scalar", "text", {}, "it holds no CustomResourceDefinition"],
  [
    "an old CRD",
    { ...widgetCrd({}), apiVersion: "apiextensions.k8s.io/v1beta1" },
    {},
    "its apiVersion is not apiextensions.k8s.io/v1",
  ],
  [
    "a CRD without names",
    { ...widgetCrd({}), spec: { ...widgetCrd({}).spec, names: {} } },
    {},
    "in.yaml (widgets.example.com): the CRD has no spec.names.kind",
  ],
  [
    "a misspelt type",
    widgetCrd(object({ a: { type: "strnig" } })),
    {},
    'at Widget.spec.a: "strnig" is no type of JSON Schema',
  ],
  [
    "a misspelt kind",
    widgetCrd({}),
    { kinds: ["Wigdet"] },
    '--kind: the sources have no kind "Wigdet"\n  Did you mean "Widget"?',
  ],
  ["a dangling $ref", object({ a: ref("Gone") }), {}, 'at #.a: the $ref "#/definitions/Gone" points to nothing'],
  ["a $ref to another file", object({ a: { $ref: "b.json#/B" } }), {}, 'the $ref "b.json#/B" points outside this file'],
  [
    "a circle of $refs",
    object({ a: ref("A") }, { definitions: { A: ref("B"), B: ref("A") } }),
    {},
    "never reach a type: #/definitions/A → #/definitions/B → #/definitions/A",
  ],
  ["only definitions", { definitions: { A: object({ a: string }) } }, {}, "it defines types, but no kind"],
  [
    "an ambiguous type",
    { definitions: { "a.T": object({}), "b.T": object({}) } },
    { types: ["T"] },
    "Give one of: a.T, b.T.",
  ],
  ["an expansion without end", { definitions: doubling }, { types: ["T0"] }, "allOf combines more than 1000 schemas"],
  ["deep nesting", object({ deep }), {}, "nested more than 400 levels deep"],
  ["a long chain of $refs", { definitions: chain }, { types: ["T0"] }, "nested more than 400 levels deep"],
])("refuses %s, and says why", (_, document, selection, message) => {
  expect(() => from(document, selection)).toThrow(message);
});
