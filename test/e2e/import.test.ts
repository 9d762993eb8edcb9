import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createJiti } from "jiti";
import ts from "typescript";
import { afterAll, expect, test } from "vitest";
import { runImport } from "../../src/commands/import.ts";
import { array, object, string, widgetCrd } from "../unit/schema/crd.ts";

const folder = mkdtempSync(join(tmpdir(), "import-"));
afterAll(() => rmSync(folder, { recursive: true }));

function file(name: string, content: unknown): string {
  writeFileSync(join(folder, name), typeof content === "string" ? content : JSON.stringify(content));
  return join(folder, name);
}

const ODD_NAMES = ["__proto__", "constructor", "max-size", 'a"b\n*/`${c}', "", "3d", "名前"];
const odd = object(Object.fromEntries(ODD_NAMES.map((name, at) => [name, object({ [`field${at}`]: string })])));
const crd = file("crd.json", widgetCrd(object({ odd, parts: array(object({ value: string })) })));

test("the command writes a file that loads, whatever the fields are called", async () => {
  const output = join(folder, "new", "shapes.generated.ts");
  const run = spawnSync(process.execPath, ["--import", "tsx", "src/cli/main.ts", "import", "-", "-o", output], {
    input: readFileSync(crd),
    encoding: "utf8",
  });
  expect([run.status, run.stdout, run.stderr]).toEqual([0, "", `wrote ${output}\n`]);

  const { Widget } = await createJiti(output, { alias: { vapsmith: resolve("src/schema/shapes.ts") } }).import<any>(
    output,
  );
  const fields = Widget.shape.fields.get("spec").fields.get("odd").fields;
  expect([...fields.keys()].sort()).toEqual(ODD_NAMES.toSorted());
});

test("tsc takes the file, and refuses misspelt names in overrides", async () => {
  await runImport([`1.0=${crd}`], { output: join(folder, "typed.generated.mts") });
  const use = file(
    "use.mts",
    `import { shapes, Widget } from "./typed.generated.mts";
    shapes.override({ Part: { value: { listOf: "scalar" } }, WidgetSpec: { odd: Widget, parts: "Part" } }).pin("1.0").kind("Widget");
    // @ts-expect-error
    shapes.override({ Prat: { value: "scalar" } });
    // @ts-expect-error
    shapes.override({ Part: { vaule: "scalar" } });
    // @ts-expect-error
    shapes.override({ Part: { value: "scaler" } });
    // @ts-expect-error
    shapes.pin("2.0");
    // @ts-expect-error
    shapes.kind("Part");`,
  );
  const program = ts.createProgram([use], {
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    allowImportingTsExtensions: true,
    module: ts.ModuleKind.NodeNext,
    target: ts.ScriptTarget.ES2023,
    paths: { vapsmith: [resolve("src/index.ts")] },
  });
  const ours = program.getSourceFiles().filter(({ fileName }) => fileName.startsWith(folder));
  const errors = ours.flatMap((source) => [
    ...program.getSyntacticDiagnostics(source),
    ...program.getSemanticDiagnostics(source),
  ]);
  expect(ours).toHaveLength(2);
  expect(errors.map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, " "))).toEqual([]);
});

test("it replaces only its own files, and none if one is refused", async () => {
  const output = join(folder, "kept.generated.ts");
  await runImport([crd], { output });
  await runImport([crd], { output });
  const before = [readFileSync(output, "utf8"), readFileSync(crd, "utf8")];
  const other = file("other.json", widgetCrd(object({ other: string })));
  await expect(runImport([other], { output, minimalCrd: crd })).rejects.toThrow(
    "`vapsmith import` did not write this file",
  );
  expect([readFileSync(output, "utf8"), readFileSync(crd, "utf8")]).toEqual(before);
});

test.each([
  [join(folder, "absent.yaml"), "no such file or folder"],
  [file("empty.yaml", "# nothing\n"), "it holds no YAML or JSON document"],
  [file("broken.yaml", "a: [\n"), /broken\.yaml:\d+:\d+/],
  ["cluster", 'as in "cluster:apps/v1"'],
  ["cluster:apps/v1/x", '"apps/v1/x" is no API version'],
])("bad source %# is refused", async (source, message) => {
  await expect(runImport([source], {})).rejects.toThrow(message);
});
