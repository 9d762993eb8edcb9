import * as terms from "../terms/build.ts";
import { suggestName } from "../terms/names.ts";
import { term, type Term } from "../terms/term.ts";
import { Bool, atom } from "./bool.ts";
import { check, forbid, unlessSurelyValid, when, type Check } from "./check.ts";
import { firstPath, termOf } from "./expr.ts";
import { computedList, sequenceOf, type List } from "./list.ts";
import { msg, type Message } from "./message.ts";
import { materialize } from "./sequence.ts";
import { Str, textTerm } from "./str.ts";
import { refuse, withVariable } from "./trace.ts";

const { component, constant, loop, method, operator, size, TRUE } = terms;

/**
 * No two items have the same key. Empty keys are left to other rules.
 *
 * @example unique(dag.tasks, (task) => task.name)
 */
export function unique<T>(items: List<T>, keyOf: (item: T) => Str, message?: (key: Str) => Message | string): Check {
  const keys = items.map(keyOf);
  const hasSeveral = new Bool({ term: operator(termOf(items.size()), ">", constant(1)) });
  const isFilled = (key: Str): Bool => new Bool({ term: terms.not(terms.equal(termOf(key), terms.EMPTY_TEXT)) });
  return when(
    hasSeveral,
    keys.each((key) =>
      when(isFilled(key), forbid(keys.repeats(key), message?.(key) ?? msg`"${key}" is used more than once`)),
    ),
  );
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
  /** The bound of `acyclic`, 24 if left out. A lower one suits graphs that are always small, and emits less CEL. */
  readonly longestChain?: number;
}

export interface Graph<T> {
  /**
   * No nodes wait for each other. A cycle of any length is found if the longest chain of nodes outside it is at most 24
   * long; in a graph of over 200 nodes, at most 2.
   */
  acyclic(message: (cycle: List<Str>) => Message | string): Check;
  /**
   * `node` waits for the node named `name`, directly or not. It is reported only if the search shows otherwise, which
   * takes a graph of at most 60 nodes in which `node` is at most 8 deep.
   */
  ancestor(node: T, name: Str, message: Message | string): Check;
}

// CEL has no recursion, so each step of a search is written out and paid for.
const CYCLE_SEARCH = { rounds: 2, longestChain: 24, mostNodes: 200 };
const ANCESTOR_SEARCH = { depth: 8, mostNodes: 60 };

/**
 * The items of a list as nodes that wait for each other.
 *
 * @example graph(dag.tasks, { name: (task) => task.name, edges: (task) => task.dependencies }).acyclic(…)
 */
export function graph<T>(nodes: List<T>, definition: GraphDefinition<T>): Graph<T> {
  const { name, edges, longestChain = CYCLE_SEARCH.longestChain } = definition;
  if (
    !Number.isInteger(longestChain) ||
    longestChain < CYCLE_SEARCH.rounds ||
    longestChain > CYCLE_SEARCH.longestChain
  ) {
    refuse(
      `longestChain is ${longestChain}`,
      `Give a whole number from ${CYCLE_SEARCH.rounds} to ${CYCLE_SEARCH.longestChain}.`,
    );
  }
  const count = termOf(nodes.size());
  const isAtMost = (most: number): Term => operator(count, "<=", constant(most));
  const edgesOf = (node: T): Term => flat(edges(node), textTerm);
  const pairs = (): Term =>
    suggestName(
      flat(nodes, (node) => term({ op: "list" }, [textTerm(name(node)), edgesOf(node)])),
      "nodes",
    );

  return {
    acyclic(message) {
      const names = flat(nodes, (node) => textTerm(name(node)));
      const positionOf = (value: Str): Term => method(names, "indexOf", textTerm(value));
      const isInOrder = nodes.every((node) =>
        edges(node).every((edge) => new Bool({ term: operator(positionOf(edge), "<", positionOf(name(node))) })),
      );
      const peeled = repeat(peel, pairs(), CYCLE_SEARCH.rounds);
      const left = terms.choose(
        terms.and(operator(count, ">", constant(CYCLE_SEARCH.rounds)), isAtMost(CYCLE_SEARCH.mostNodes)),
        repeat(peel, peeled, longestChain - CYCLE_SEARCH.rounds),
        peeled,
        "bound",
      );
      const isStuck = terms.and(operator(size(left), ">", constant(0)), terms.equal(size(peel(left)), size(left)));
      const cycle = computedList(namesIn(repeat(dropEnds, left, 3)), (member) => new Str({ term: member }));
      return unlessSurelyValid(
        new Bool({ term: terms.choose(isAtMost(CYCLE_SEARCH.mostNodes), termOf(isInOrder), terms.FALSE, "bound") }),
        forbid(atom(isStuck, firstPath(nodes)), message(cycle)),
      );
    },

    ancestor(node, wanted, message) {
      const mayReach = (frontier: Term, depth: number): Term =>
        terms.or(
          operator(textTerm(wanted), "in", frontier),
          terms.and(
            operator(size(frontier), ">", constant(0)),
            depth === 0 ? TRUE : mayReach(stepBack(pairs(), frontier), depth - 1),
          ),
        );
      const isDirect = new Bool({ term: operator(textTerm(wanted), "in", edgesOf(node)) });
      const isNode = operator(
        textTerm(wanted),
        "in",
        flat(nodes, (other) => textTerm(name(other))),
      );
      // The price of a rule counts only the searches that get past their bound.
      const searched = terms.choose(
        terms.and(isAtMost(ANCESTOR_SEARCH.mostNodes), isNode, terms.not(termOf(isDirect))),
        mayReach(edgesOf(node), ANCESTOR_SEARCH.depth),
        terms.or(isNode, termOf(isDirect)),
        "bound",
      );
      return unlessSurelyValid(isDirect, check(atom(searched, firstPath(wanted)), message));
    },
  };
}

function flat<T>(list: List<T>, encode: (item: T) => Term): Term {
  const { term: items, depth } = materialize(sequenceOf(list), encode);
  return depth === 1
    ? items
    : refuse("a graph cannot be made of flattened lists", "Join the strings, and use findAll() on the result.");
}

const repeat = (step: (nodes: Term) => Term, nodes: Term, times: number): Term =>
  times === 0 ? nodes : repeat(step, step(nodes), times - 1);

const over = (nodes: Term, test: (node: Term) => Term, value: (node: Term) => Term): Term =>
  withVariable(nodes, (node) => loop("map", nodes, node, test(node), value(node)), "node");

const keep = (nodes: Term, test: (node: Term) => Term): Term =>
  suggestName(
    over(nodes, test, (node) => node),
    "nodes",
  );

const namesIn = (nodes: Term): Term =>
  suggestName(
    over(
      nodes,
      () => TRUE,
      (node) => component(node, 0),
    ),
    "names",
  );

/** Drops the nodes that wait for none of the others. */
function peel(nodes: Term): Term {
  return keep(nodes, (node) => {
    const edges = component(node, 1);
    return withVariable(
      edges,
      (edge) => loop("exists", edges, edge, TRUE, operator(edge, "in", namesIn(nodes))),
      "edge",
    );
  });
}

/** Drops the nodes that none of the others waits for. */
function dropEnds(nodes: Term): Term {
  const awaited = method(
    method(
      over(
        nodes,
        () => TRUE,
        (node) => method(component(node, 1), "join", constant("\0")),
      ),
      "join",
      constant("\0"),
    ),
    "split",
    constant("\0"),
  );
  return keep(nodes, (node) => operator(component(node, 0), "in", suggestName(awaited, "awaited")));
}

/** The names of the nodes that those in the frontier wait for. */
function stepBack(nodes: Term, frontier: Term): Term {
  const lists = over(
    nodes,
    (node) => operator(component(node, 0), "in", frontier),
    (node) => method(component(node, 1), "join", constant("\0")),
  );
  const awaited = suggestName(method(method(lists, "join", constant("\0")), "split", constant("\0")), "awaited");
  return suggestName(
    over(
      nodes,
      (node) => operator(component(node, 0), "in", awaited),
      (node) => component(node, 0),
    ),
    "frontier",
  );
}
