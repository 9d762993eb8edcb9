import { isDeepStrictEqual } from "node:util";
import { minorOf } from "../src/cel/versions.ts";
import { VARIABLES } from "./grammar.ts";
import { type Oracle, probeObject, SURROUNDINGS } from "./oracle.ts";
import { RandomExpressions } from "./random-expressions.ts";
import { activationOf, type Answer, answerLocally } from "./vectors.ts";

/** For these faults the server drops the whole request instead of refusing the expression, so they are not sent. */
const UNANSWERED = /expected an optional but found|unhashable|cannot compile format/;

export interface Comparison {
  readonly expr: string;
  readonly spec: string;
  readonly server: Answer;
  readonly local: Answer;
  /** The first respect in which they differ. "wording" is the same kind of failure in other words. */
  readonly difference: "outcome" | "value" | "static" | "cost" | "wording" | undefined;
}

export const outcomeOf = (answer: Answer): "compile" | "error" | "value" =>
  answer.compile !== undefined ? "compile" : answer.error !== undefined ? "error" : "value";

function differenceOf(server: Answer, local: Answer): Comparison["difference"] {
  if (outcomeOf(server) !== outcomeOf(local)) return "outcome";
  const differs = (field: keyof Answer): boolean => field in server && !isDeepStrictEqual(server[field], local[field]);
  // The way back from the server flattens these.
  if (JSON.stringify(local.value ?? null).includes('{"optional":{"optional"')) server = { cost: server.cost };
  const field = (["value", "static", "cost"] as const).find(differs);
  return field ?? (differs("error") || differs("compile") ? "wording" : undefined);
}

/** Puts the same expressions to a server and to the local evaluator. */
export async function compare(
  oracle: Oracle,
  kubernetes: string,
  cases: readonly { readonly expr: string; readonly spec: string }[],
): Promise<Comparison[]> {
  const all = cases.map(({ expr, spec }) => {
    const local = answerLocally(
      { expr, variables: VARIABLES },
      activationOf(SURROUNDINGS, probeObject(spec)),
      kubernetes,
    );
    return { expr, spec, local, likelyCost: local.cost };
  });
  const queries = all.filter(({ local }) => !UNANSWERED.test(local.compile ?? ""));
  const answers = await oracle.ask(queries, VARIABLES);
  return queries.map(({ expr, spec, local }, index) => {
    const server = answers[index] ?? {};
    return { expr, spec, server, local, difference: differenceOf(server, local) };
  });
}

/** The same seed and version give the same cases. */
export function randomCases(kubernetes: string, seed: number, count: number): { expr: string; spec: string }[] {
  const random = new RandomExpressions(seed, minorOf(kubernetes));
  return Array.from({ length: count }, () => ({ expr: random.expression(), spec: random.spec() }));
}
