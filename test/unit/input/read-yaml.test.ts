import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { readDocuments, readYaml, SourceDocument, SourceError } from "../../../src/input/read-yaml.ts";
import { damaged, SAMPLES } from "./yaml-samples.ts";

const read = (text) => readYaml(text, "a.yaml");
const documentOf = (text) => [...readDocuments(text, "a.yaml")][0] as SourceDocument;

describe("reads as kubectl does", () => {
  test.each(SAMPLES)("%j", (text, value) => {
    expect(read(text)).toEqual([value]);
  });

  test("large ints stay exact, in YAML and in JSON", () => {
    expect(read("a: 9007199254740993\nb: 9223372036854775808")).toEqual([{ a: 9007199254740993n, b: 2 ** 63 }]);
    expect(read('{"a":[9007199254740993]}')).toEqual([{ a: [9007199254740993n] }]);
  });

  test("several documents, without the empty ones", () => {
    expect(read("\uFEFF---\r\na: 1\r\n--- # two\r\n\r\n---\r\n# none\r\n---\r\nb: |\r\n  x\r\n...\r\n")).toEqual([
      { a: 1 },
      { b: "x\n" },
    ]);
    expect(read("")).toEqual([]);
  });

  test("a List of 19 MB, as kubectl prints it", () => {
    const item = `- kind: ConfigMap\n  data:\n    a: ${"x".repeat(1000)}\n`;
    expect(read(`kind: &k List\nitems:\n${item.repeat(19_000)}`)[0].items).toHaveLength(19_000);
  });

  test("a stream of JSON", () => {
    expect(read('{"a": "}\\""}\n{\n\t"b": "\\ud83d\\ude00\\/"}{}')).toEqual([{ a: '}"' }, { b: "😀/" }, {}]);
    expect(read('{"a": 1}\n---\n{"b": on}')).toEqual([{ a: 1 }, { b: true }]);
  });

  test.each(["__proto__: {a: 1}", "__proto__: &x {a: 1}", '{"__proto__": {"a": 1}}'])(
    "%s is an ordinary key",
    (text) => {
      const [value] = read(text);
      expect(Object.entries(value)).toEqual([["__proto__", { a: 1 }]]);
      expect(Object.getPrototypeOf(value)).toBe(Object.prototype);
    },
  );
});

describe("faults", () => {
  const bomb = ["a0: &a0 [x]", ...Array.from({ length: 40 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`)].join(
    "\n",
  );
  const tower = ["a0: &a0 x", ...Array.from({ length: 300 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}]`)].join("\n");

  test.each([
    ["a:\n\tb: 1", "a.yaml:2:1: a tab is used for indentation\n  Indent with spaces."],
    ["a: 1\n---\nb: {{ .Values.b }}", "a.yaml:3:4: this is an unrendered template\n  Name the folder of its chart"],
    ["{{- if .Values.on }}\na: 1\n{{- end }}", "a.yaml:1:1: this is an unrendered template"],
    ["{% for host in hosts %}\n- a: 1", "a.yaml:1:1: this is an unrendered template"],
    ['a: "{{ $labels.job }}"\n b: 1', "a.yaml:2:2: this line is indented wrongly"],
    ["a:\n  - b: {{inputs.x}}", 'a.yaml:2:8: a value that starts with "{{" is read as a map\n  Quote the value.'],
    ["a: b: c", 'a.yaml:1:5: this line is indented wrongly, or its value has ": " and needs quotes'],
    ["a: 1\n  b: 2", "a.yaml:2:4: this line is indented wrongly"],
    ["a: 1\nb:2\nc: 3", 'a.yaml:2:1: expected "key: value" on this line'],
    ["a:\u00a01\nb: 2", 'a.yaml:1:3: expected "key: value" on this line; this is a no-break space'],
    ["```yaml\na: 1\n```", "a.yaml:1:1: this is a Markdown fence"],
    ['// why\n{\n  "a": 1\n}', "a.yaml:1:1: JSON has no comments"],
    ['{\n  "a": "http://b", // why\n  "c": 1\n}', "a.yaml:2:20: JSON has no comments"],
    ["a: *b", 'a.yaml:1:6: no anchor named "b" comes before this alias'],
    ["a: &a [*a]", "a.yaml:1:8: this alias is inside its own anchor"],
    ["<<: 1", 'a.yaml:1:1: "<<" needs a map or a list of maps'],
    ["~: 1", "a.yaml:1:1: a key must be a string"],
    ["a: .inf", "a.yaml:1:4: .inf is not a number that JSON can hold; quote it"],
    ["a: !!int x", "a.yaml:1:11: this value is no !!int"],
    ["a: \x1b[2J", "a.yaml:1:4: control character U+001B is not allowed"],
    ["--- a: 1", 'a.yaml:1:4: only a comment may follow "---" on its line'],
    ['{"a": 1', "a.yaml:1:8: unexpected end of the stream within a flow collection"],
  ])("%j", (text, message) => {
    expect(() => read(text)).toThrow(message);
  });

  test.each([
    ["an alias bomb", bomb, "aliases expand to more than 4 MiB"],
    ["nesting by aliases", tower, "nested more than 200 levels deep"],
    ["nested brackets", `a: ${"[".repeat(1e6)}`, "nested more than 200 levels deep"],
    ["nested brackets behind an anchor", `a: &a ${"[".repeat(1e6)}`, "nested more than 200 levels deep"],
    ["nested dashes", "- ".repeat(1e6), "nested more than 200 levels deep"],
    ["nested JSON", `${'{"a":'.repeat(1e5)}1${"}".repeat(1e5)}`, "nested more than 200 levels deep"],
  ])("%s is refused", (_, text, problem) => {
    expect(() => read(text)).toThrow(problem);
  });

  test("the documents after a broken one are still read", () => {
    const [broken, good] = readDocuments("a: [\n---\nb: 1", "a.yaml");
    expect(broken).toBeInstanceOf(SourceError);
    expect(good).toMatchObject({ value: { b: 1 } });
  });
});

describe("positions", () => {
  const text = "---\n# c\nspec:\n  list:\n    - name: a\n      script: |\n        x\n    - {name: 'b'}\n  empty:\n";
  const at = (document, path, part?) => {
    const { line, column } = document.locate(path, part);
    return `${line}:${column}`;
  };

  test.each([text, `${text}anchored: &a 1\n`])("of values, keys and what is absent", (text) => {
    const document = documentOf(text);
    expect(at(document, [])).toBe("3:1");
    expect(at(document, ["spec", "list"])).toBe("4:3");
    expect(at(document, ["spec", "list", 0, "name"])).toBe("5:13");
    expect(at(document, ["spec", "list", 0, "name"], "key")).toBe("5:7");
    expect(at(document, ["spec", "list", 0, "script"])).toBe("6:7");
    expect(at(document, ["spec", "list", 1, "name"])).toBe("8:14");
    expect(at(document, ["spec", "list", 1, "absent", 3])).toBe("8:7");
    expect(at(document, ["spec", "empty"])).toBe("9:3");
  });

  test("a merged value is found where it is written", () => {
    expect(at(documentOf("a: &a\n  k: 1\nb:\n  <<: *a\n"), ["b", "k"])).toBe("2:6");
  });

  test("in the second object of a JSON stream", () => {
    const [, second] = readDocuments('{"a": 1}\n{\n  "a": [1, 2]\n}', "a.json");
    expect(at(second, ["a", 1])).toBe("3:12");
  });

  test("of a character within a folded string", () => {
    const document = documentOf("a: >\n  one &&\n  two.three\n");
    expect(document.locateWithin(["a"], "one && two.three\n", 10)).toEqual({
      line: 3,
      column: 6,
      source: "  two.three",
    });
  });
});

describe("properties", () => {
  const unit = fc.constantFrom(..." \n\t:#-'\"\\[]{},|>&*!?%@`ab1é😀");
  const text = fc.string({ unit, maxLength: 30 }).map((string) => `${string}z`);
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      text,
      fc.integer(),
      fc.boolean(),
      fc.constant(null),
      fc.array(tie("value")),
      fc.dictionary(text, tie("value")),
    ),
  }));
  const style = fc.record({
    collectionStyle: fc.constantFrom("block", "flow"),
    defaultStringType: fc.constantFrom("PLAIN", "QUOTE_SINGLE", "QUOTE_DOUBLE", "BLOCK_FOLDED", "BLOCK_LITERAL"),
    lineWidth: fc.constantFrom(0, 40),
  });

  test("what another library writes, in any style, comes back as it was", () => {
    fc.assert(
      fc.property(value, style, (a, style) => {
        const text = stringify({ a }, { ...style, defaultKeyType: "PLAIN", minContentWidth: 5 });
        // The writer and the reader disagree on a blank line after an escaped line break.
        fc.pre(!/\\\n\s*\n/.test(text));
        expect(read(text)).toEqual([{ a }]);
      }),
      { seed: 1, numRuns: 500 },
    );
  });

  test("JSON comes back as it was", () => {
    fc.assert(
      fc.property(value, fc.constantFrom("", "\t", " "), (a, indent) => {
        const text = JSON.stringify({ a }, undefined, indent);
        expect(read(text)).toEqual([{ a }]);
      }),
      { seed: 2, numRuns: 200 },
    );
  });

  test("any text gives values or errors, at places that exist", () => {
    fc.assert(
      fc.property(fc.oneof(damaged, fc.string({ unit }), fc.string({ unit: "binary" })), (text) => {
        const lines = text.replace(/^\uFEFF/, "").split(/\r\n?|\n/);
        for (const document of readDocuments(text, "a.yaml")) {
          const { line, column, source } =
            document instanceof SourceError ? document.position : document.locate(["a", 0]);
          expect(lines[line - 1]).toContain(source);
          expect(column).toBeLessThanOrEqual(source.length + 1);
        }
      }),
      { seed: 3, numRuns: 2000 },
    );
  });
});
