import fc from "fast-check";
import { expect, test } from "vitest";
import { readYaml } from "../../../src/input/read-yaml.ts";
import { markdownCell } from "../../../src/output/reference.ts";
import { writeYaml, writeYamlFile } from "../../../src/output/write-yaml.ts";
import { awkwardText } from "./awkward-text.ts";

test("CEL is a literal block, however short", () => {
  expect(writeYaml({ expression: `a != ''`, messageExpression: `'"' +\n  b`, message: "plain" })).toBe(
    `expression: |-\n  a != ''\nmessageExpression: |-\n  '"' +\n    b\nmessage: plain\n`,
  );
});

test("what kubectl would read as another type is quoted", () => {
  expect(writeYaml(["off", "y", "0755", "1_000", "1.30", "<<", "", "null"])).toBe(
    `- "off"\n- "y"\n- "0755"\n- "1_000"\n- "1.30"\n- "<<"\n- ""\n- "null"\n`,
  );
});

test("line separators that Go's reader would fold are escaped", () => {
  expect(writeYaml({ expression: "a\u0085b\u2028c\nd" })).toBe('expression: "a\\u0085b\\u2028c\\nd"\n');
});

test("an object that appears twice gets no anchor", () => {
  const labels = { a: "b" };
  expect(writeYaml([labels, labels])).toBe("- a: b\n- a: b\n");
});

test("any text comes back unchanged, as a value, a key or CEL", () => {
  const survives = (text: string) => {
    const value = { text, list: [text], keys: { [text]: 1 }, variables: [{ expression: text }] };
    expect(readYaml(writeYamlFile(value, value), "a.yaml")).toEqual([value, value]);
  };
  fc.assert(fc.property(awkwardText, survives), { seed: 1, numRuns: 2000 });
});

test("a description stays text in a Markdown table, and its code stays code", () => {
  expect(markdownCell("`a|b<c` or <img src=x> | [x](y)\n*z* `")).toBe(
    "`a\\|b<c` or \\<img src=x\\> \\| \\[x\\](y) \\*z\\* \\`",
  );
});
