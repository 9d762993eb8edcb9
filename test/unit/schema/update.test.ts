import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { importCommand } from "../../../src/commands/import.ts";
import { readTypes } from "../../../src/schema/import/read-types.ts";
import { writeTypes } from "../../../src/schema/import/write-types.ts";
import { folderOf } from "../folder.ts";
import { array, object, string, widgetCrd } from "./crd.ts";

const integer = { type: "integer" };
const source = (...documents) => folderOf({ "source.yaml": documents.map((d) => JSON.stringify(d)).join("\n---\n") });

/** What `--update` prints, after a first import. */
async function update(earlier: string[], later: string[], firstFlags = {}, flags = {}) {
  const printed = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => printed.mockRestore());
  const file = join(folderOf({}), "shapes.generated.ts");
  await importCommand(earlier, { ...firstFlags, output: file });
  printed.mockClear();
  await importCommand(later, { ...flags, update: file });
  return printed.mock.calls.flat().slice(0, -1);
}

test("it names the fields that were added, removed and retyped, though their types get other names", async () => {
  const probe = object({ port: integer });
  const earlier = object({ liveProbe: probe, startProbe: probe, parts: array(object({ size: string, old: probe })) });
  const later = object({
    liveProbe: probe,
    startProbe: object({ port: integer, "grace\u001b": array(string) }),
    parts: array(object({ size: integer })),
  });
  expect(await update([source(widgetCrd(earlier))], [source(widgetCrd(later))])).toEqual([
    "removed  Widget.spec.parts[].old: object",
    "retyped  Widget.spec.parts[].size: string → integer",
    "added    Widget.spec.startProbe.grace\\u001b: list of string",
    "1 added, 1 removed, 1 retyped",
  ]);
});

test("it reports defaults, unless they are left out, and subresources", async () => {
  const earlier = source(widgetCrd(object({ size: integer })));
  const later = source(widgetCrd(object({ size: { ...integer, default: 3 } })));
  expect(await update([earlier], [later])).toEqual(["changed  Widget.spec.size: default none → 3", "1 changed"]);
  expect(await update([earlier], [later], {}, { defaults: false })).toEqual(["no field changed"]);
  const withStatus = source(widgetCrd(object({ size: integer }), { subresources: { status: {} } }));
  expect(await update([earlier], [withStatus])).toContain("changed  Widget: hasStatusSubresource false → true");
});

test("a further release is compared with the newest so far", async () => {
  const [one, two, three] = [{ a: string }, { a: string, b: string }, { b: string, c: string }].map(
    (fields, at) => `${at + 1}=${source(widgetCrd(object(fields)))}`,
  );
  expect(await update([one, two], [one, two, three])).toEqual([
    'changed  releases ["1","2"] → ["1","2","3"]',
    "removed  Widget.spec.a: string (still in 1, 2)",
    "added    Widget.spec.c: string",
    "1 added, 1 removed, 1 changed",
  ]);
});

test("it keeps the file's kinds and API version, unless others are named", async () => {
  const [widget, gadget] = [widgetCrd(object({ a: string })), widgetCrd(object({ b: string }))];
  gadget.spec.names = { kind: "Gadget", plural: "gadgets" };
  widget.spec.versions.push({ ...widgetCrd(object({ c: string })).spec.versions[0], name: "v2", storage: false });
  const both = [source(widget, gadget)];
  expect(await update(both, both, { kind: ["Widget"], apiVersion: "v2" })).toEqual(["no field changed"]);
  expect(await update(both, both, { kind: ["Gadget"] }, { kind: ["Gadget", "Widget"] })).toContain(
    "added    Widget: kind",
  );
});

test("it keeps a JSON Schema's types, which may refer to themselves", async () => {
  const schema = (more) => ({
    $schema: "http://json-schema.org/draft-07/schema#",
    title: "chart values",
    ...object({ tree: { $ref: "#/definitions/Tree" } }),
    definitions: { Tree: object({ children: array({ $ref: "#/definitions/Tree" }), ...more }) },
  });
  const sources = [[source(schema({}))], [source(schema({ leaf: string }))]] as const;
  expect(await update(...sources, { type: ["Tree"] })).toEqual(["added    Tree.leaf: string", "1 added"]);
  expect(await update(...sources)).toEqual(["added    ChartValues.tree.leaf: string", "1 added"]);
});

test("a file without shapes is refused and kept", async () => {
  const file = join(folderOf({ "rules.ts": "export {};\n" }), "rules.ts");
  await expect(importCommand([source(widgetCrd(object({})))], { update: file })).rejects.toThrow("holds no shapes");
  expect(readFileSync(file, "utf8")).toBe("export {};\n");
});

test("what was written is read back, whatever the fields are called", () => {
  const names = ["__proto__", "null", "a: b, }", 'a"b\n});', '["__proto__"]:', ""];
  const types = { Odd: Object.fromEntries(names.map((name) => [name, "string"])) };
  const written = { table: { format: 1, kinds: {}, types }, rootTypes: ["Odd"] };
  expect(JSON.stringify(readTypes(writeTypes({ ...written, kinds: [], notes: [] })))).toBe(JSON.stringify(written));
});

test.each(["argo-workflows", "argo-rollouts", "elasticsearch", "gitlab"])("the shapes of %s can be read", (pack) => {
  const text = readFileSync(`policies/${pack}/shapes.generated.ts`, "utf8");
  expect(writeTypes({ ...readTypes(text)!, kinds: [], notes: [] })).toBe(text);
});
