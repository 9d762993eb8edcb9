import { describe, expect, test } from "vitest";
import {
  cel,
  check,
  choose,
  countOf,
  dictOf,
  has,
  isSet,
  listOf,
  msg,
  same,
  text,
  textOf,
  untyped,
  withDefault,
} from "vapsmith";
import { findings } from "../compile/harness.ts";

/** What an expression comes to, read back from the message of a check that always fails. */
function valueOf(select) {
  const run = findings(({ spec }) => check(false, msg`<${select(spec)}>`));
  return (spec) => /<(.*)>$/.exec(run(spec)[0])![1];
}

const table = (cases: [string, (spec) => unknown, [object, string][]][]) =>
  test.each(cases)("%s", (_, select, rows) => {
    const value = valueOf(select);
    expect(rows.map(([spec]) => value(spec))).toEqual(rows.map(([, wanted]) => wanted));
  });

describe("absent, null and wrongly typed values read as zero", () =>
  table([
    [
      "string",
      (s) => s.text,
      [
        [{ text: "a" }, "a"],
        [{}, ""],
        [{ text: null }, ""],
        [{ text: 1 }, ""],
        [[], ""],
      ],
    ],
    [
      "integer",
      (s) => s.count,
      [
        [{ count: -3 }, "-3"],
        [{ count: 1.5 }, "0"],
        [{ count: "1" }, "0"],
      ],
    ],
    [
      "number",
      (s) => s.ratio.gt(1),
      [
        [{ ratio: 1.5 }, "true"],
        [{ ratio: 2 }, "true"],
        [{ ratio: "2" }, "false"],
      ],
    ],
    [
      "boolean",
      (s) => s.on,
      [
        [{ on: true }, "true"],
        [{ on: "true" }, "false"],
      ],
    ],
    [
      "scalar",
      (s) => s.value,
      [
        [{ value: 5 }, "5"],
        [{ value: false }, "false"],
        [{ value: null }, ""],
      ],
    ],
    [
      "a parent that is a list",
      (s) => s.main.child.name,
      [
        [{ main: { child: { name: "a" } } }, "a"],
        [{ main: [1] }, ""],
        [{ main: { child: [] } }, ""],
      ],
    ],
    [
      "fields that CEL cannot select",
      (s) => text`${s.size}${s.in}${s["max-size"]}`,
      [[{ size: "a", in: "b", "max-size": "c" }, "abc"]],
    ],
    [
      "has",
      (s) => has(s.text),
      [
        [{ text: "" }, "true"],
        [{ text: null }, "false"],
        [{ text: 1 }, "false"],
      ],
    ],
    [
      "isSet",
      (s) => countOf(isSet(s.text), isSet(s.words), isSet(s.main), isSet(s.free)),
      [
        [{ text: "", words: [], free: {} }, "0"],
        [{ text: "a", words: ["b"], main: {}, free: 1 }, "4"],
      ],
    ],
    [
      "withDefault",
      (s) => withDefault(s.count, 10),
      [
        [{}, "10"],
        [{ count: 0 }, "0"],
      ],
    ],
  ]));

describe("strings", () =>
  table([
    ["size counts code points", (s) => s.text.size(), [[{ text: "a😀" }, "2"]]],
    ["replace takes computed text", (s) => s.text.replace(s.text.take(1), "-"), [[{ text: "abca" }, "-bc-"]]],
    [
      "before and after",
      (s) => text`${s.text.before(".")}|${s.text.after(".")}`,
      [
        [{ text: "a.b.c" }, "a|b.c"],
        [{ text: "a" }, "a|"],
      ],
    ],
    [
      "take",
      (s) => s.text.take(2),
      [
        [{ text: "a😀c" }, "a😀"],
        [{ text: "a" }, "a"],
      ],
    ],
    [
      "find and findAll",
      (s) => s.text.find(/[A-Z]+/i).plus(s.text.findAll(/\d/).join("+")),
      [[{ text: "1ab2" }, "ab1+2"]],
    ],
    [
      "toInt",
      (s) => s.text.toInt(),
      [
        [{ text: "-07" }, "-7"],
        [{ text: "9".repeat(19) }, "0"],
        [{ text: "1x" }, "0"],
      ],
    ],
    [
      "isDuration",
      (s) => s.text.isDuration(),
      [
        [{ text: "1h30m" }, "true"],
        [{ text: ".5s" }, "true"],
        [{ text: "0" }, "true"],
        [{ text: "1d" }, "false"],
        [{ text: "30" }, "false"],
      ],
    ],
    [
      "toSeconds",
      (s) => s.text.toSeconds().between(90.4, 90.6),
      [
        [{ text: "1m30.5s" }, "true"],
        [{ text: "99999999999h" }, "false"],
        [{ text: "s" }, "false"],
      ],
    ],
    ["a duration too long for CEL", (s) => s.text.toSeconds().gt(1e9), [[{ text: "99999999999h" }, "true"]]],
    [
      "versions",
      (s) => s.text.toVersion().gte("8.10.0"),
      [
        [{ text: "8.9.9" }, "false"],
        [{ text: "8.10.0-rc1" }, "false"],
        [{ text: "8.10.0+a-b" }, "true"],
        [{ text: "99999999999999999999.0.0" }, "true"],
        [{}, "false"],
      ],
    ],
    [
      "two versions",
      (s) => s.text.toVersion().lt(s.other.toVersion()),
      [[{ text: "7.17.9", other: "7.17.10" }, "true"]],
    ],
  ]));

describe("numbers and quantities", () =>
  table([
    ["sums do not overflow", (s) => s.count.plus(s.count).times(s.count).gt(0), [[{ count: 2n ** 63n - 1n }, "true"]]],
    [
      "int-or-string",
      (s) => s.port.toInt(),
      [
        [{ port: 80 }, "80"],
        [{ port: "81" }, "81"],
        [{ port: "http" }, "0"],
      ],
    ],
    [
      "valid quantities",
      (s) => s.request.isValid(),
      [
        [{ request: 1.5 }, "true"],
        [{ request: " 1Gi " }, "true"],
        [{ request: "8gi" }, "false"],
        [{}, "false"],
      ],
    ],
    [
      "quantities compare exactly",
      (s) => s.request.gt(s.limit),
      [
        [{ request: "100m", limit: 0.1 }, "false"],
        [{ request: "1Gi", limit: "1G" }, "true"],
        [{ request: "1", limit: "x" }, "false"],
      ],
    ],
  ]));

const parts = [{ name: "a", weight: 1 }, 7, { name: "b", weight: 2 }];
const rows = [[{ name: "c" }], "x", [], [{ name: "d" }, { name: "c" }]];
const names = (items) => items.map(({ name }) => name);

describe("lists and maps", () =>
  table([
    ["map skips items of the wrong type", (s) => names(s.parts), [[{ parts }, "a, b"]]],
    [
      "flat",
      (s) => names(s.rows.flat()),
      [
        [{ rows }, "c, d, c"],
        [{}, ""],
      ],
    ],
    [
      "concat",
      (s) => names(s.parts.concat(s.rows.flat(), listOf(s.main))),
      [[{ parts, rows, main: { name: "m" } }, "a, b, c, d, c, m"]],
    ],
    ["size of a flattened list", (s) => s.rows.flat().size(), [[{ rows }, "3"]]],
    [
      "searches of a flattened list",
      (s) =>
        msg`${names(s.rows.flat()).indexOf(s.text)} ${names(s.rows.flat()).repeats(s.text)} ${s.text.in(names(s.rows.flat()))}`,
      [
        [{ rows, text: "c" }, "0 true true"],
        [{ rows, text: "d" }, "1 false true"],
        [{ rows }, "-1 false false"],
      ],
    ],
    [
      "first, last and find",
      (s) => text`${s.rows.flat().first().name}${s.parts.last().name}${s.parts.find((p) => p.weight.eq(1)).name}`,
      [
        [{ parts, rows }, "cba"],
        [{}, ""],
      ],
    ],
    [
      "lookup",
      (s) => s.parts.lookup((p) => p.name, s.text).weight,
      [
        [{ parts, text: "b" }, "2"],
        [{ parts, text: "z" }, "0"],
      ],
    ],
    [
      "at",
      (s) => s.text.split(",").at(s.count),
      [
        [{ text: "a,b", count: 1 }, "b"],
        [{ text: "a", count: -1 }, ""],
      ],
    ],
    [
      "sum",
      (s) => s.parts.map((p) => p.weight).sum(),
      [
        [{ parts }, "3"],
        [{}, "0"],
      ],
    ],
    [
      "a list within a loop over itself",
      (s) => names(s.parts.filter((a) => s.parts.some((b) => b.weight.gt(a.weight)))),
      [[{ parts }, "a"]],
    ],
    [
      "records",
      (s) =>
        s.parts
          .map((p) => ({ id: p.name, needs: p.needs, kind: "part" }))
          .concat(s.spares.map((p) => ({ id: p.name, needs: listOf("x"), kind: "spare" })))
          .map((r) => text`${r.kind} ${r.id} ${r.needs.join("+")}`),
      [[{ parts: [{ name: "a", needs: ["b", "c"] }], spares: [{ name: "s" }] }, "part a b+c, spare s x"]],
    ],
    [
      "choose between objects",
      (s) => choose(s.on, s.main, s.main.child).name,
      [
        [{ on: true, main: { name: "a" } }, "a"],
        [{ main: { child: { name: "b" } } }, "b"],
      ],
    ],
    [
      "keys that JavaScript treats specially",
      (s) => s.labels.get(s.text),
      [
        [{ labels: { a: "b" }, text: "a" }, "b"],
        [{ labels: {}, text: "constructor" }, ""],
      ],
    ],
    [
      "dictOf",
      (s) => dictOf({ jan: 1, feb: 2 }).get(s.text),
      [
        [{ text: "feb" }, "2"],
        [{ text: "x" }, "0"],
      ],
    ],
    [
      "free-form values",
      (s) => countOf(s.free.get("a", "b").eq(1), s.free.get("c").eq(false), s.free.get("d").asList().isEmpty()),
      [
        [{ free: { a: { b: 1 }, c: false } }, "3"],
        [{ free: { a: [], c: "false", d: [1] } }, "0"],
      ],
    ],
    ["untyped", (s) => untyped(s.main).asDict().size(), [[{ main: { x: 1, y: 2 } }, "2"]]],
    [
      "same",
      (s) => same(s.parts, s.spares),
      [
        [{ parts, spares: parts }, "true"],
        [{}, "true"],
        [{ parts }, "false"],
      ],
    ],
    ["textOf", (s) => textOf(s.main).contains('"name":"a"'), [[{ main: { child: { name: "a" } } }, "true"]]],
    [
      "tagged CEL",
      (s) => cel.int`size(${s.words}) + size(${s.text}) + size(${"'); x"})`,
      [[{ words: ["a"], text: "bc" }, "8"]],
    ],
  ]));
