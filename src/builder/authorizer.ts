import { print } from "../cel/print.ts";
import { SPLICE, identifier, snippet } from "../cel/snippet.ts";
import type { Kind } from "../schema/shape.ts";
import { field, read, root } from "../terms/build.ts";
import { term } from "../terms/term.ts";
import { atom, type Bool } from "./bool.ts";
import { describe } from "./expr.ts";
import { textTerm, type Text } from "./str.ts";
import { refuse } from "./trace.ts";

/** As an RBAC rule names it. It need not be one that the server serves. */
export interface Resource {
  readonly group: string;
  readonly resource: string;
}

export interface Within {
  /** By default that of the request, or none for a cluster-scoped kind. "" asks about the whole cluster. */
  readonly namespace?: Text;
  readonly name?: Text;
  readonly subresource?: string;
}

const isWord = (value: unknown): value is string => typeof value === "string" && value.trim() !== "";

export function can(verb: string, what: Kind | Resource, within: Within = {}): Bool {
  const given = { ...what } as Partial<Kind & Resource>;
  const { group, sentTo, resource = given.plural } = given;
  if (!isWord(verb)) return refuse(`can() needs a verb, but got ${describe(verb)}`, 'Give one such as "update".');
  if (typeof group !== "string" || !isWord(resource))
    return refuse(`can() needs a resource, but got ${describe(what)}`, "Give a kind, or { group, resource }.");
  const { namespace = given.scope === "Cluster" ? "" : undefined, name, subresource = sentTo?.subresource } = within;
  const values = [
    namespace === undefined ? read(field(root("request"), "namespace"), "string") : textTerm(namespace),
    ...(name === undefined ? [] : [textTerm(name)]),
  ];
  let tree = snippet`authorizer.group(${sentTo?.group ?? group}).resource(${resource})`;
  if (subresource !== undefined) tree = snippet`${tree}.subresource(${subresource})`;
  tree = snippet`${tree}.namespace(${identifier(`${SPLICE}0`)})`;
  if (name !== undefined) tree = snippet`${tree}.name(${identifier(`${SPLICE}1`)})`;
  tree = snippet`${tree}.check(${verb}).allowed()`;
  return atom(term({ op: "cel", text: print(tree), tree, isTotal: true }, values), undefined);
}
