import fc from "fast-check";
import { expect, test } from "vitest";
import { graph, msg, unlessSurelyValid } from "vapsmith";
import { findings } from "../compile/harness.ts";

const ADVISORY = { skippable: true };
const GAVE_UP = [expect.stringMatching(/^\(object\): has a graph too large or too deep .* missed by r;/)];

const graphOf = (spec, longestChain?) =>
  graph(spec.parts, { name: (part: any) => part.name, edges: (part: any) => part.needs, longestChain });
const cycles = (longestChain?, traits = {}) =>
  findings(({ spec }) => graphOf(spec, longestChain).acyclic((cycle) => msg`${cycle}`), {}, traits);

const chain = (length) =>
  Array.from({ length }, (_, node) => ({ name: `n${node}`, needs: node === 0 ? [] : [`n${node - 1}`] }));
const shuffled = (nodes, seed) =>
  fc.sample(fc.shuffledSubarray(nodes, { minLength: nodes.length }), { seed, numRuns: 1 })[0];

test("a cycle anywhere among 100 nodes is found, and only its members are named", () => {
  const run = cycles(undefined, ADVISORY);
  for (const at of [0, 26, 50, 98]) {
    const parts = chain(100);
    parts[at].needs.push(`n${at + 1}`);
    const [line, ...others] = run({ parts: shuffled(parts, at) });
    expect([line.match(/n\d+/g).sort(), others]).toEqual([[`n${at}`, `n${at + 1}`].sort(), []]);
  }
  expect(run({ parts: chain(100).reverse() })).toEqual([]);
});

test("a node between two cycles is no member", () => {
  const needs = { a: ["b"], b: ["a"], between: ["a"], c: ["d", "between"], d: ["c"] };
  expect(cycles()({ parts: Object.entries(needs).map(([name, own]) => ({ name, needs: own })) })).toEqual([
    "spec.parts: a, b, c, d",
  ]);
});

test("a larger graph passes if it is in order or shallow", () => {
  const shallow = [...Array.from({ length: 145 }, (_, node) => ({ name: `m${node}`, needs: ["n2"] })), ...chain(3)];
  for (const traits of [{}, ADVISORY])
    expect([chain(149), shallow].map((parts) => cycles(undefined, traits)({ parts }))).toEqual([[], []]);
});

const behind = (length) => [...chain(length), { name: "self", needs: ["self", `n${length - 1}`] }];

test("past longestChain, an advisory pack warns", () => {
  expect(cycles(4, ADVISORY)({ parts: behind(3) })).toEqual(["spec.parts: self"]);
  expect(cycles(4, ADVISORY)({ parts: behind(5) })).toEqual(GAVE_UP);
});

test("past longestChain, an enforcing pack denies, also if the old object was past it", () => {
  const tooLong = [expect.stringMatching(/^spec.parts: has too long a chain/)];
  expect(cycles(4)({ parts: behind(5) })).toEqual(tooLong);
  expect(cycles(4)({ parts: behind(9) }, { parts: chain(9).reverse() })).toEqual(tooLong);
});

test("a hint does not silence the warning", () => {
  const hinted = ({ spec }) =>
    unlessSurelyValid(
      spec.parts.isEmpty(),
      graphOf(spec, 4).acyclic(() => "cycle"),
    );
  expect(findings(hinted, {}, ADVISORY)({ parts: behind(5) })).toEqual(GAVE_UP);
});

test("the search for an ancestor says when it gives up", () => {
  const waits = ({ spec }) => graphOf(spec).ancestor(spec.main, spec.text, "does not wait");
  const asking = (length, steps) => ({
    parts: chain(length),
    main: { needs: [`n${length - 1}`] },
    text: `n${length - 1 - steps}`,
  });
  const run = findings(waits, {}, ADVISORY);
  expect([asking(60, 16), asking(149, 0)].map((spec) => run(spec))).toEqual([[], []]);
  expect([asking(60, 17), asking(61, 1)].map((spec) => run(spec))).toEqual([GAVE_UP, GAVE_UP]);
  expect(findings(waits)(asking(60, 17))).toEqual([expect.stringContaining("has too many items")]);
});

test.each([1, 101, 2.5])("a longestChain of %s is refused", (longestChain) => {
  expect(() => cycles(longestChain)).toThrow(`longestChain is ${longestChain}`);
});

test("a name that is awaited but is no node's is no ancestor", () => {
  const run = findings(({ spec }) => graphOf(spec).ancestor(spec.main, spec.text, "does not wait"));
  const spec = { parts: [{ name: "a", needs: ["b"] }], main: { needs: ["a"] }, text: "b" };
  expect(run(spec)).toEqual(["spec.text: does not wait"]);
  expect(run({ ...spec, parts: [...spec.parts, { name: "b" }] })).toEqual([]);
});
