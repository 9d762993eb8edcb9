import type { Rule } from "../../builder/rule.ts";
import { BOOL } from "../../cel/types.ts";
import { compile } from "../../cel/index.ts";
import { childrenOf, snippet, splice } from "../../cel/snippet.ts";
import type { Node } from "../../cel/tree.ts";
import { InputError } from "../../errors.ts";
import { groupBy } from "../../group-by.ts";
import { constant, root } from "../../terms/build.ts";
import { NOTHING, mapTerms, passes, termsOf, type Plan } from "../../terms/plan.ts";
import { replacer, subterms } from "../../terms/rewrite.ts";
import type { Term, TermOf } from "../../terms/term.ts";

// A message cannot use the authorizer, not even through a variable. So a match condition asks, and the policy behind it
// holds the rule with the answers filled in.

/** Each costs 350,000 of the 1,000,000 that a match condition may spend. */
const MOST_QUESTIONS = 2;

/** The answers under which a policy applies. */
export interface Answers {
  readonly questions: readonly Term[];
  /** Each has an answer for every question. */
  readonly cases: readonly (readonly boolean[])[];
}

const asks = (node: Node): boolean =>
  (node.kind === "identifier" && node.name === "authorizer") || childrenOf(node).some(asks);

export const questionsIn = (plan: Plan): TermOf<"cel">[] =>
  [...subterms(...termsOf(plan))].filter((inner): inner is TermOf<"cel"> => inner.op === "cel" && asks(inner.tree));

/** What is left of a plan under the authorizer's answers, for those that leave anything. */
export function answered(rule: Rule, plan: Plan): { answers: Answers; plan: Plan }[] {
  const questions = questionsIn(plan);
  checkQuestions(rule, questions);
  const cases = questions.reduce<boolean[][]>(
    (known) => known.flatMap((some) => [false, true].map((answer) => [...some, answer])),
    [[]],
  );
  const outcomes = cases.flatMap((given) => {
    const answers = new Map(questions.map((question, index) => [question, constant(given[index] ?? false)]));
    const left = mapTerms(plan, replacer(answers));
    return left === NOTHING ? [] : [{ given, left }];
  });
  const keyOf = (left: Plan): string => [passes(left), ...termsOf(left)].map(({ id }) => id).join();
  return [...groupBy(outcomes, ({ left }) => keyOf(left)).values()].map((alike) => ({
    answers: { questions, cases: alike.map(({ given }) => given) },
    plan: alike[0].left,
  }));
}

function checkQuestions({ id, site }: Rule, questions: readonly TermOf<"cel">[]): void {
  const refuse = (problem: string, remedy: string): never => {
    throw new InputError(site.toString(), `rule ${id} asks the authorizer ${problem}`, remedy);
  };
  if (questions.length > MOST_QUESTIONS)
    refuse(`${questions.length} questions, and the server's cost limit allows ${MOST_QUESTIONS}`, "Split the rule.");
  for (const { tree, args, free } of questions) {
    if ([...free].some(({ op }) => op === "variable"))
      refuse("about each item of a list, which the server's cost limit does not allow", "Ask once, outside the loop.");
    if (free.has(root("namespaceObject")) || free.has(root("options")))
      refuse("about the Namespace or a site list", "Use the object, the request or the params.");
    const anyValues = args.map(() => snippet`dyn(object)`);
    if (compile(splice(tree, anyValues)).type !== BOOL) refuse("for more than yes or no", "Use context.can().");
  }
}
