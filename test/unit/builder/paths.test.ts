import fc from "fast-check";
import { expect, test } from "vitest";
import { check, forbid, graph, listOf, msg, resolves, unique } from "vapsmith";
import { findings } from "../compile/harness.ts";

const light = ({ weight }) => check(weight.lt(10), msg`is ${weight}`);

test("an item goes by its name, or else by its position", () => {
  const run = findings(({ spec }) => [spec.parts.each(light), spec.steps.each(light)]);
  expect(run({ parts: [{ name: "a", weight: 10 }, { weight: 11 }], steps: [{}, { weight: 12 }] })).toEqual([
    "spec.parts[1].weight: is 11",
    "spec.parts[a].weight: is 10",
    "spec.steps[1].weight: is 12",
  ]);
});

test("items keep their paths in a list that is put together", () => {
  const run = findings(({ spec }) =>
    spec.rows
      .flat()
      .concat(
        spec.steps.flatMap((step) => step.parts),
        listOf(spec.main),
      )
      .shared("all")
      .each(light),
  );
  expect(
    run({
      rows: [[], [{ name: "a", weight: 10 }]],
      steps: [{}, { parts: [{ name: "b", weight: 11 }] }],
      main: { weight: 12 },
    }),
  ).toEqual(["spec.main.weight: is 12", "spec.rows[a].weight: is 10", "spec.steps[1].parts[b].weight: is 11"]);
});

test("a finding is placed at a map's key, at the string that a value came from, or where the rule says", () => {
  const run = findings(({ spec }) => [
    spec.labels.each((value) => forbid(value.eq("x"), "label")),
    spec.text.split(",").each((piece) => forbid(piece.eq("x"), "piece")),
    forbid(spec.on, "elsewhere", spec.main.name),
  ]);
  expect(run({ labels: { "a.b/c": "x" }, text: "a,x", on: true })).toEqual([
    "spec.labels.a.b/c: label",
    "spec.main.name: elsewhere",
    "spec.text: piece",
  ]);
});

test("a user's text is cut short, loses its control characters, and cannot forge a finding", () => {
  const got = (text) => check(false, msg`got "${text}".`, text);
  const nested = findings(({ spec }) => spec.steps.each(({ parts }) => parts.each(() => got(spec.text))));
  const runs = [findings(({ spec }) => got(spec.text)), (spec) => nested({ ...spec, steps: [{ parts: [{}] }] })];
  for (const run of runs) {
    expect(run({ text: "a\nr\tb\tforged\t\x1b[2J" })).toEqual(['spec.text: got "a r b forged [2J".']);
    expect(run({ text: "é".repeat(9000) })).toEqual([`spec.text: got "${"é".repeat(195)}…${"é".repeat(198)}".`]);
  }
});

test("an author's text survives in conditions and messages", () => {
  const pieces = fc.constantFrom(
    "'",
    '"',
    "\\",
    "{{",
    "}}",
    "%s",
    "%",
    "[",
    "]",
    '["',
    "[[1]]",
    "\n",
    "\t",
    "😀",
    "é",
    "\u2028",
    "\0",
    "a",
    "${",
  );
  fc.assert(
    fc.property(
      fc.array(pieces, { maxLength: 8 }).map((parts) => parts.join("")),
      (text) => {
        const run = findings(({ spec }) => forbid(spec.text.eq(`<${text}>`), msg`<${text}> ${spec.count}`));
        // The server shows a message on one line.
        expect(run({ text: `<${text}>` })).toEqual([`spec.text: <${text.replace(/[\p{Cc}\u2028]/gu, " ")}> 0`]);
        expect(run({ text: `<${text}.>` })).toEqual([]);
      },
    ),
    { seed: 1, numRuns: 60 },
  );
});

test("unique and resolves", () => {
  const run = findings(({ spec }) => [
    unique(spec.parts, ({ name }) => name),
    resolves(
      spec.text,
      spec.parts.map(({ name }) => name),
      "part",
    ),
  ]);
  expect(run({ parts: [{ name: "a" }, {}, {}, { name: "a" }], text: "b" })).toEqual([
    'spec.parts[a].name: "a" is used more than once',
    'spec.text: no part named "b"',
  ]);
  expect(run({ parts: [{ name: "a" }, { name: "b" }], text: "b" })).toEqual([]);
});

const graphOf = (spec) => graph(spec.parts, { name: (part: any) => part.name, edges: (part: any) => part.needs });
const randomGraph = fc
  .integer({ min: 1, max: 8 })
  .chain((size) => fc.array(fc.array(fc.nat(size), { maxLength: 2 }), { minLength: size, maxLength: size }));
const partsOf = (edges) => edges.map((needs, index) => ({ name: `n${index}`, needs: needs.map((need) => `n${need}`) }));

function ancestors(edges, node) {
  const found = new Set<number>(edges[node]);
  for (const ancestor of found) for (const next of edges[ancestor] ?? []) found.add(next);
  return found;
}

test("acyclic and ancestor agree with a plain search", () => {
  const cycles = findings(({ spec }) => graphOf(spec).acyclic(() => "cycle"));
  const strangers = findings(({ spec }) =>
    spec.parts.each((part) => graphOf(spec).ancestor(part, spec.text, msg`${part.name}`)),
  );
  fc.assert(
    fc.property(randomGraph, (edges) => {
      const hasCycle = edges.some((_, node) => ancestors(edges, node).has(node));
      expect(cycles({ parts: partsOf(edges) })).toEqual(hasCycle ? ["spec.parts: cycle"] : []);
      const wanted = edges.flatMap((_, node) => (ancestors(edges, node).has(0) ? [] : [`spec.text: n${node}`]));
      const found = strangers({ parts: partsOf(edges), text: "n0" });
      expect(found).toEqual(wanted);
    }),
    { seed: 2, numRuns: 200 },
  );
});
