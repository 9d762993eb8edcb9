import fc from "fast-check";

/** YAML with what kubectl makes of it. The cluster tests confirm each with the real kubectl. */
export const SAMPLES: [string, object][] = [
  [
    "a: [yes, No, on, OFF, y, n, yEs, 'yes', ~, null]",
    { a: [true, false, true, false, true, false, "yEs", "yes", null, null] },
  ],
  [
    "a: [0755, 0o17, 0x1F, 0b11, 1_000, 089, +1, -0, 1.0, 1e3, .5, 1.]",
    { a: [493, 15, 31, 3, 1000, 89, 1, 0, 1, 1000, 0.5, 1] },
  ],
  [
    "a: [2025-01-01, 1:30, e3, 1.2.3, 0x, ._5, 1e999, =]",
    { a: ["2025-01-01", "1:30", "e3", "1.2.3", "0x", "._5", "1e999", "="] },
  ],
  ["on: a\n1: b\n0x10: c\n'off': d", { true: "a", 1: "b", 16: "c", off: "d" }],
  ["a: 1\na: 2", { a: 2 }],
  ["a: &x {k: 1, j: 1}\nb:\n  k: 2\n  <<: *x\n  j: 2", { a: { k: 1, j: 1 }, b: { k: 1, j: 2 } }],
  ["a: &x {k: 1}\nb: &z {k: 2, j: 2}\nc:\n  <<: [*x, *z]", { a: { k: 1 }, b: { k: 2, j: 2 }, c: { k: 1, j: 2 } }],
  ["a: [!!str 1, !!int '2', !!binary aGk=, !Ref 3]", { a: ["1", 2, "hi", "3"] }],
  [
    "a:\n  - b: 1\n    c: x y\n  - - d\n    - e\nf:\n- g\n-\n- h:",
    { a: [{ b: 1, c: "x y" }, ["d", "e"]], f: ["g", null, { h: null }] },
  ],
  [
    "a: |\n  x\n\n   y\nb: >-\n  p\n  q\n\n  r\n   s\n  t\nc: |\n  last",
    { a: "x\n\n y\n", b: "p q\nr\n s\nt", c: "last\n" },
  ],
  ["a:\n- |+\n  x\n\n- >2\n    y\n  z", { a: ["x\n\n", "  y\nz\n"] }],
  ["a: \"x\n  y\\n\\\n  z\\u00e9\"\nb: 'it''s\n\n  ok'", { a: "x y\nzé", b: "it's\nok" }],
  ['a: &x 1\nb:\n  c: "one\n  two"\n  d: *x', { a: 1, b: { c: "one two", d: 1 } }],
  ["a: &x {80: a, b: a}\nc:\n  <<: *x\n  80: c\n'<<': 1", { a: { 80: "a", b: "a" }, c: { 80: "c", b: "a" }, "<<": 1 }],
  ["a: one\n  two\n\n  three # c\nb:\n  a#b http://c\n# d", { a: "one two\nthree", b: "a#b http://c" }],
  ['a:\n  b: [\n  "x", {c: d},\n]\n  e: "not\nindented"# c', { a: { b: ["x", { c: "d" }], e: "not indented" } }],
  ["? a\n: 1\nb:\t2\nc: {d, e: }", { a: 1, b: 2, c: { d: null, e: null } }],
];

const PIECES = [..." \n:-#\"'\\[]{},|>+\t?x10~._&*!%", "  ", "\n  ", ": ", "- ", " #", "no", "<<", ""];

/** A sample with a few characters put in or taken out. */
export const damaged = fc
  .tuple(
    fc.constantFrom(...SAMPLES.map(([text]) => text)),
    fc.array(fc.tuple(fc.nat(), fc.nat(2), fc.constantFrom(...PIECES)), { minLength: 1, maxLength: 3 }),
  )
  .map(([sample, edits]) => {
    let text = sample;
    for (const [place, removed, piece] of edits) {
      const at = place % (text.length + 1);
      text = text.slice(0, at) + piece + text.slice(at + removed);
    }
    return `${text}\n`;
  });
