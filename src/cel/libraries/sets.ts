import { A, BOOL, listOf } from "../types.ts";
import { listContains, sizeOf } from "../values/collections.ts";
import type { List } from "../values/value.ts";
import { global, type Library, type Overload } from "./library.ts";

const contains = (all: List, some: List): boolean => some.every((item) => listContains(all, item));

function relation(name: string, passes: number, run: (a: List, b: List) => boolean): Overload {
  return global(name, [listOf(A), listOf(A)], BOOL, run, { cost: (a, b) => 1 + sizeOf(a) * sizeOf(b) * passes });
}

export const sets: Library = {
  since: 30,
  overloads: () => [
    relation("sets.contains", 1, contains),
    relation("sets.equivalent", 2, (a, b) => contains(a, b) && contains(b, a)),
    relation("sets.intersects", 1, (a, b) => a.some((item) => listContains(b, item))),
  ],
};
