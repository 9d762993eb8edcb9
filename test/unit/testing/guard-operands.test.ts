import { join } from "node:path";
import { createJiti } from "jiti";
import { expect, test } from "vitest";
import * as library from "vapsmith";
import { guardingOperands } from "../../../src/testing/guard-operands.ts";
import { vapsmith } from "../../../src/testing/vite.ts";
import { findings } from "../compile/harness.ts";
import { folderOf } from "../folder.ts";

const IMPORTS = 'import { check, forbid, has, listOf, msg, when, type Bool, type Str } from "vapsmith";';

function load(source: string, options = guardingOperands()): any {
  const jiti = createJiti(import.meta.url, { ...options, fsCache: false, virtualModules: { vapsmith: library } });
  return jiti(join(folderOf({ "rules.ts": source }), "rules.ts")).default;
}

/** The body starts on line 3. */
const ruleOf = (body: string) => `${IMPORTS}\nexport default ({ spec }) => {\n${body}\n};`;

test.each([
  ['return forbid(spec.on || has(spec.main), "");', "||", ".or()"],
  ['return forbid(false || spec.on || true, "");', "||", ".or()"],
  ['return forbid(spec.on && has(spec.main), "");', "&&", ".and()"],
  ['return forbid(!spec.main, "");', "!", "not("],
  ["return spec.on ? [] : [];", "?:", "choose("],
  ["if (spec.main) return [];", "if", "when("],
  ["if (true && spec.parts.isEmpty()) return [];", "if", "when("],
  ["while (spec.on) break;", "while", ".each()"],
  ["for (const key in spec.labels) key;", "for", ".each()"],
  ["for (const part of spec.parts) part;", "for", ".each()"],
  ["switch (spec.text) {}", "switch", "when("],
  ['switch ("a") { case spec.text: }', "switch", "when("],
  ['"a" === spec.text;', "===", ".eq()"],
  ["spec.main != spec.main.child;", "!=", ".neq()"],
  ["spec.count < 1;", "<", ".lt()"],
  ['"a" + spec.text;', "+", ".plus()"],
  ["spec.count % 2;", "%", ".mod()"],
  ["~spec.count;", "~", "cel`"],
  ['"a" in spec.labels;', "in", "dict.has("],
  ['typeof spec.port === "string";', "typeof", "isString()"],
  ["let any = spec.on; any ||= has(spec.main);", "||=", ".or()"],
  ["const all = { so: spec.on }; all.so &&= has(spec.main);", "&&=", ".and()"],
  ["spec.count ?? 1;", "??", "withDefault("],
  ["spec.main?.child?.weight ?? 1;", "??", "withDefault("],
  ['spec.labels.get("a") ?? "b";', "??", "withDefault("],
  ['spec.text.toImage().tag ?? "b";', "??", "withDefault("],
  ["spec.main === undefined;", "===", "has("],
  ["null != (spec.main as any);", "!=", "has("],
  ["const { count = 1 } = spec;", "=", "withDefault("],
  ["const main = spec.main, alias = main;\nalias !== undefined;", "!==", "has("],
  ["const { main: { weight } } = spec;\n\nweight ?? 1;", "??", "withDefault("],
  ['return spec.parts.each(({ child }) =>\ncheck(child !== undefined, ""));', "!==", "has("],
  ["const either = (a?: Bool, b?: Bool) =>\na || b; either(spec.on, spec.on);", "||", ".or()"],
])("%s is refused", (body, operator, remedy) => {
  const line = 2 + body.split("\n").length;
  const compile = () => findings(load(ruleOf(body)));
  expect(compile).toThrow(`rules.ts:${line}: rule r: JavaScript's \`${operator}\` cannot see`);
  expect(compile).toThrow(remedy);
});

test.each([
  "((value?: Str) => (value === undefined ? spec.other : value))(spec.text)",
  "((value?: Str) => value ?? spec.other)(spec.text)",
  "((value?: Str) => (value ? value : spec.other))(spec.text)",
  "((value: Str | undefined) => { if (!value) throw 1; return value; })(spec.text)",
  "((part?: any) => part?.name ?? spec.other)({ name: spec.text })",
  "((object?: any) => object?.text.trim() ?? spec.other)(spec)",
  "((options) => options.value ?? spec.other)({ value: spec.text })",
  "(({ value = spec.other, ...rest }) => (Object.keys(rest).length > 0 ? 1 : value))({ value: spec.text })",
  "(({ value }) => value ?? spec.other)({ value: spec.text })",
  '((value: Str | string) => (typeof value === "string" ? spec.other : value))(spec.text)',
  "[undefined, spec.text].filter((value) => value !== undefined)[0]",
  'new Map([["a", spec.text]]).get("a") ?? spec.other',
  "(1 < 2 && spec.text)",
  "(undefined || spec.text)",
])("%s is ordinary JavaScript", (expression) => {
  const run = findings(load(ruleOf(`return check(false, msg\`\${${expression}}\`);`)));
  expect(run({ text: "mine", other: "not mine" })).toEqual(["(object): mine"]);
});

const ORDINARY = `
enum Bits { One = 1, Two = One << 1, Three }
class Counter { #n = 0; next() { return this.#n++ } static owns(it) { return #n in it } toString() { return super.toString() ?? "" } }
const counter = new Counter(), seen = [0, 0]
let calls = 0
calls || calls++
seen[counter.next()] ||= 5
const box: any = { inner: { get() { return this.value }, value: 3 } }
box.made ??= 1; box.made &&= 2
const { inner: { missing = 4 }, ...others } = box
function* steps() { if (yield 1) return!calls }
switch (calls) { case(1): calls += (-calls) ** 0 === 1 ? 1 : 2 }
for (;;) if (calls, true) break
export default [Bits.Three, seen, calls, counter.next(), Counter.owns(counter), box.inner.get() ?? 0, box.none?.a.b ?? 1,
  missing, others, [...steps()], typeof undeclared, import.meta.url !== undefined, String(counter), new Error().stack.match(/ts:(\\d+)/)[1]] // end
`;

test("ordinary code gives the same results, on the same lines", () => {
  expect(load(ORDINARY)).toEqual(load(ORDINARY, {}));
  expect(load(ORDINARY).at(-1)).toBe("15");
});

test("the plugin for vitest adds the same tests", () => {
  const { code } = vapsmith().transform(ruleOf('return forbid(spec.on || spec.on, "");'), "/project/rules.ts")!;
  expect(() => findings(load(code, {}))).toThrow("rules.ts:3: rule r: JavaScript's `||`");
  expect(vapsmith().transform("a || b", "/project/node_modules/other/index.ts")).toBeUndefined();
});
