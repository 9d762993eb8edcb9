import { expect, test } from "vitest";
import { graph, msg } from "vapsmith";
import { findings } from "../compile/harness.ts";

const cycles = (longestChain) =>
  findings(({ spec }) =>
    graph(spec.parts, { name: (part: any) => part.name, edges: (part: any) => part.needs, longestChain }).acyclic(
      (cycle) => msg`${cycle}`,
    ),
  );

const chain = (length) =>
  Array.from({ length }, (_, node) => ({ name: `n${node}`, needs: node === 0 ? [] : [`n${node - 1}`] }));

test("longestChain bounds the search for a cycle, and past it the graph is allowed", () => {
  const run = cycles(4);
  const behind = (length) => [...chain(length), { name: "self", needs: ["self", `n${length - 1}`] }];
  expect(run({ parts: behind(4) })).toEqual(["spec.parts: self"]);
  expect(run({ parts: behind(5) })).toEqual([]);
  expect(run({ parts: chain(9).reverse() })).toEqual([]);
});

test.each([1, 25, 2.5])("a longestChain of %s is refused", (longestChain) => {
  expect(() => cycles(longestChain)).toThrow(`longestChain is ${longestChain}`);
});
