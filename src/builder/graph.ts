import { snippet } from "../cel/snippet.ts";
import * as terms from "../terms/build.ts";
import { suggestName } from "../terms/names.ts";
import { term, type Term } from "../terms/term.ts";
import { written } from "../terms/written.ts";
import { Bool, atom } from "./bool.ts";
import { Check, check, forbid, givesUp, planOf, unless, unlessSurelyValid, when, type Checks } from "./check.ts";
import { firstPath, termOf } from "./expr.ts";
import { FIRST_ROUNDS, cycleMembers, mostNodesSearched, peelsAway, reaches } from "./graph-search.ts";
import { computedList, sequenceOf, type List } from "./list.ts";
import { msg, type Message } from "./message.ts";
import { flattened, materialize } from "./sequence.ts";
import { Str, textTerm } from "./str.ts";
import { refuse, trace, withVariable } from "./trace.ts";
import * as plans from "../terms/plan.ts";

const { constant, equal, method, operator } = terms;

/**
 * No two items have the same key. Empty keys are left to other rules.
 *
 * @example unique(dag.tasks, (task) => task.name)
 */
export function unique<T>(items: List<T>, keyOf: (item: T) => Str, message?: (key: Str) => Message | string): Check {
  const keys = items.map(keyOf);
  const hasSeveral = new Bool({ term: operator(termOf(items.size()), ">", constant(1)) });
  const isFilled = (key: Str): Bool => new Bool({ term: terms.not(terms.equal(termOf(key), terms.EMPTY_TEXT)) });
  if (trace().purpose === "screen") return when(hasSeveral, check(areDistinct(keys), ""));
  return when(
    hasSeveral,
    keys.each((key) =>
      when(isFilled(key), forbid(keys.repeats(key), message?.(key) ?? msg`"${key}" is used more than once`)),
    ),
  );
}

/** A repeated key is first found before its own position, which lowers the sum of them all. */
function areDistinct(keys: List<Str>): Bool {
  const { term: nested, depth } = materialize(sequenceOf(keys), textTerm);
  const list = depth === 1 ? nested : method(termOf(keys.join("\0")), "split", constant("\0"));
  const holds = written(
    { keys: list },
    ({ keys: all }) => snippet`2 * ${all}.map(key, ${all}.indexOf(key)).sum() == size(${all}) * (size(${all}) - 1)`,
  );
  return new Bool({ term: holds });
}

/**
 * A reference is empty or one of the names. `noun` says what they name.
 *
 * @example resolves(spec.entrypoint, templateNames, "template") // no template named "mian"
 */
export function resolves(reference: Str, names: List<Str>, noun: string): Check {
  return check(reference.isEmpty().or(reference.in(names)), msg`no ${noun} named "${reference}"`);
}

export interface GraphDefinition<T> {
  readonly name: (node: T) => Str;
  /** The names of the nodes that this one waits for. Names of no node are ignored. */
  readonly edges: (node: T) => List<Str>;
  /** The bound of `acyclic`, 100 if left out. A lower one suits graphs that are always small, and emits less CEL. */
  readonly longestChain?: number;
}

/** Where a search meets its bound, an enforcing pack denies the object, and an advisory one warns. */
export interface Graph<T> {
  /** No nodes wait for each other. Any cycle among 100 nodes is found; more pass if each is listed after its edges. */
  acyclic(message: (cycle: List<Str>) => Message | string): Check;
  /** `node` waits for the node named `name`: directly, or within 16 steps in a graph of up to 60 nodes. */
  ancestor(node: T, name: Str, message: Message | string): Check;
}

const CYCLE_SEARCH = { leastRounds: 2, rounds: 100 };
const ANCESTOR_SEARCH = { rounds: 16, roundsInScreen: 3, mostNodes: 60 };

/**
 * The items of a list as nodes that wait for each other.
 *
 * @example graph(dag.tasks, { name: (task) => task.name, edges: (task) => task.dependencies }).acyclic(…)
 */
export function graph<T>(nodes: List<T>, definition: GraphDefinition<T>): Graph<T> {
  const { name, edges, longestChain = CYCLE_SEARCH.rounds } = definition;
  const { leastRounds, rounds } = CYCLE_SEARCH;
  if (!Number.isInteger(longestChain) || longestChain < leastRounds || longestChain > rounds)
    refuse(`longestChain is ${longestChain}`, `Give a whole number from ${leastRounds} to ${rounds}.`);
  const count = termOf(nodes.size());
  const holds = (condition: Term): Bool => new Bool({ term: condition, path: firstPath(nodes) });
  const isLarger = (most: number): Bool => holds(operator(count, ">", constant(most)));
  const names = (): Term => flat(nodes, (node) => textTerm(name(node)));
  const edgesOf = (node: T): Term => flat(edges(node), textTerm);

  return {
    acyclic(message) {
      const positionOf = (value: Str): Term => method(names(), "indexOf", textTerm(value));
      const isInOrder = nodes.every((node) =>
        edges(node).every((edge) => holds(operator(positionOf(edge), "<", positionOf(name(node))))),
      );
      const lists = { names: names(), edges: flat(nodes, edgesOf) };
      const unsettled = `has too long a chain to search for a cycle; list each item after those that it waits for`;
      if (trace().purpose === "screen") {
        const isShallow = holds(peelsAway(lists, Math.min(longestChain, FIRST_ROUNDS)));
        const isTooLarge = isLarger(mostNodesSearched(longestChain));
        return unless(isInOrder.or(isShallow), check(false, ""), givesUp(isTooLarge, unsettled));
      }
      return unless(
        isInOrder,
        withValue(cycleMembers(lists, longestChain), "cycle", (found) => {
          const cycle = computedList(terms.read(found, "list"), (member) => new Str({ term: member }));
          return [
            forbid(atom(operator(termOf(cycle.size()), ">", constant(0)), firstPath(nodes)), message(cycle)),
            givesUp(holds(equal(found, terms.NULL)), unsettled),
          ];
        }),
      );
    },

    ancestor(node, wanted, message) {
      const pairOf = (other: T): Term => {
        const awaited = flat(edges(other), (edge) => operator(textTerm(edge), "+", constant("\0")));
        return term({ op: "list" }, [textTerm(name(other)), method(awaited, "join")]);
      };
      const search = {
        nodes: suggestName(flat(nodes, pairOf), "nodes"),
        start: edgesOf(node),
        wanted: textTerm(wanted),
      };
      const isAmong = (list: Term): Bool => holds(operator(search.wanted, "in", list));
      const unsettled = "has too many items to tell whether one waits for another; add the dependency directly";
      const isTooLarge = (): Bool => isLarger(ANCESTOR_SEARCH.mostNodes);
      // In a smaller graph, what can be reached is reached within the rounds.
      const mayBeDeep = isLarger(ANCESTOR_SEARCH.rounds);
      const isUnreached = (found: Term): Term =>
        terms.or(equal(found, terms.FALSE), terms.and(equal(found, terms.NULL), terms.not(termOf(mayBeDeep))));
      const exact = unless(
        isAmong(search.start),
        check(atom(termOf(isAmong(names())), firstPath(wanted)), message),
        when(
          isAmong(names()),
          givesUp(mayBeDeep.and(isTooLarge()), unsettled),
          unless(
            isTooLarge(),
            withValue(reaches(search, ANCESTOR_SEARCH.rounds), "isReached", (found) => [
              forbid(atom(isUnreached(found), firstPath(wanted)), message),
              givesUp(mayBeDeep.and(holds(equal(found, terms.NULL))), unsettled),
            ]),
          ),
        ),
      );
      const isNear = (): Bool =>
        isAmong(names()).and(
          isTooLarge().or(holds(equal(reaches(search, ANCESTOR_SEARCH.roundsInScreen), terms.TRUE))),
        );
      return unlessSurelyValid(() => isAmong(search.start).or(isNear()), exact);
    },
  };
}

/** Works a value out once, and only if the checks are reached. */
function withValue(value: Term, name: string, checks: (value: Term) => Checks): Check {
  const source = terms.list([value]);
  return withVariable(
    source,
    (variable) => {
      const made = checks(variable);
      return new Check((fallback) => plans.each(source, variable, planOf(made, fallback)));
    },
    name,
  );
}

const flat = <T>(list: List<T>, encode: (item: T) => Term): Term => flattened(materialize(sequenceOf(list), encode));
