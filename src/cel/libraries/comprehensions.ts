import { A, B, mapOf } from "../types.ts";
import { global, type Library } from "./library.ts";
import { planned } from "./standard.ts";

/** The macros with two variables: `all`, `exists`, `existsOne`, `transformList`, `transformMap`, `transformMapEntry`. */
export const comprehensions: Library = {
  since: 33,
  overloads: () => [
    global("cel.@mapInsert", [mapOf(A, B), A, B], mapOf(A, B), planned),
    global("cel.@mapInsert", [mapOf(A, B), mapOf(A, B)], mapOf(A, B), planned),
  ],
};
