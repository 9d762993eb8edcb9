import type { Kind, ObjectShape, Shape } from "../schema/shape.ts";
import { NULL, and, constant, equal, field, is, not, operator, or, read, root } from "../terms/build.ts";
import { identifierFrom, suggestName } from "../terms/names.ts";
import type { Term } from "../terms/term.ts";
import { can, type Resource, type Within } from "./authorizer.ts";
import { Bool, atom } from "./bool.ts";
import type { Dict } from "./dict.ts";
import type { List } from "./list.ts";
import { locate } from "./locate.ts";
import { mergeShapes } from "./merge-shapes.ts";
import { ROOT_PATH, stepInto } from "./path.ts";
import type { Str } from "./str.ts";
import { kindKey, kindsOf, targetsOf, type Target } from "./target.ts";
import { refuse } from "./trace.ts";
import { choose } from "./values.ts";

export interface Metadata {
  readonly name: Str;
  readonly namespace: Str;
  readonly labels: Dict<Str>;
  readonly annotations: Dict<Str>;
}

export interface Request {
  readonly operation: Str;
  readonly subResource: Str;
  readonly name: Str;
  readonly namespace: Str;
  readonly dryRun: Bool;
  readonly userInfo: { readonly username: Str; readonly groups: List<Str> };
}

/** What a rule can know besides its subject. */
export interface Context<T> {
  /** The subject as it was before an update. */
  readonly old: T;
  readonly isUpdate: Bool;
  /** Of the whole object. For `pods/exec` and its like, the name and the namespace of the Pod. */
  readonly metadata: Metadata;
  readonly request: Request;
  /** The Namespace that the object is in; empty for a cluster-scoped one. */
  readonly namespace: Omit<Metadata, "namespace">;
  /** The object is of one of these kinds. */
  is(...kinds: readonly Kind[]): Bool;
  /** The whole object, seen as this kind. */
  object<Whole>(kind: Kind<Whole>): Whole;
  /** The pack's param, which is of this kind. */
  params<Param>(kind: Kind<Param>): Param;
  /** The authorizer allows the user this. @example can("update", Deployment, { subresource: "scale" }) */
  can(verb: string, resource: Kind | Resource, within?: Within): Bool;
}

const STRING: Shape = { kind: "string" };
const TEXTS: Shape = { kind: "map", values: STRING };
const object = (name: string, fields: Record<string, Shape>): ObjectShape => ({
  kind: "object",
  name,
  fields: new Map(Object.entries(fields)),
});
const METADATA = object("metadata", { name: STRING, namespace: STRING, labels: TEXTS, annotations: TEXTS });
const REQUEST = object("request", {
  operation: STRING,
  subResource: STRING,
  name: STRING,
  namespace: STRING,
  dryRun: { kind: "boolean" },
  userInfo: object("userInfo", { username: STRING, groups: { kind: "list", items: STRING } }),
});

export const IS_UPDATE = is(root("oldObject"), "any");

/** True for objects of `kinds`, where the policy matches `universe`. */
export function isOfKind(kinds: readonly Kind[], universe: readonly Kind[]): Term {
  const isWanted = (kind: Kind): boolean => kinds.some((other) => kindKey(other) === kindKey(kind));
  const [wanted, others] = [universe.filter(isWanted), universe.filter((kind) => !isWanted(kind))];
  return others.length < wanted.length ? not(isOneOf(others, universe)) : isOneOf(wanted, universe);
}

function isOneOf(kinds: readonly Kind[], universe: readonly Kind[]): Term {
  const names = kinds.map(({ kind }) => kind);
  const areAmbiguous = universe.filter(({ kind }) => names.includes(kind)).length > kinds.length;
  const test = areAmbiguous
    ? or(...kinds.map(isKind))
    : names.length === 1
      ? equal(KIND, constant(names.join()))
      : operator(KIND, "in", constant(names));
  return test.op === "constant"
    ? test
    : suggestName(test, identifierFrom(`is ${names[0]} ${names.length > 1 ? "etc" : ""}`));
}

export const KIND = read(field(root("object"), "kind"), "any");
const API_VERSION = read(field(root("object"), "apiVersion"), "any");

const isKind = ({ group, version, kind }: Kind): Term =>
  and(equal(KIND, constant(kind)), equal(API_VERSION, constant(group === "" ? version : `${group}/${version}`)));

/** What the targets select from the new object or the old one, whichever of their kinds it is. */
export function subjectOf<T>(
  targets: readonly Target<T>[],
  universe: readonly Kind[],
  side: "object" | "oldObject",
): T {
  const selectors = [...new Set(targets.map(({ select }) => select))];
  const choices = selectors.map((select) => {
    const kinds = kindsOf(targets.filter((target) => target.select === select));
    const shape = mergeShapes(kinds.map((kind) => kind.shape)) ?? METADATA;
    return { kinds, value: select(locate(root(side), shape, ROOT_PATH) as never) };
  });
  return choices
    .slice(1)
    .reduce(
      (otherwise, { kinds, value }) => choose(new Bool({ term: isOfKind(kinds, universe) }), value, otherwise) as T,
      choices[0]?.value ?? (NULL as T),
    );
}

export function contextOf<T>(targets: readonly Target<T>[], universe: readonly Kind[], paramKind?: Kind): Context<T> {
  const isSent = universe.every(({ sentTo }) => sentTo !== undefined);
  return {
    get old() {
      return subjectOf(targets, universe, "oldObject");
    },
    get isUpdate() {
      return atom(IS_UPDATE, undefined);
    },
    metadata: (isSent
      ? locate(root("request"), METADATA, undefined)
      : locate(field(root("object"), "metadata"), METADATA, stepInto(ROOT_PATH, "metadata"))) as Metadata,
    request: locate(root("request"), REQUEST, undefined) as Request,
    namespace: locate(field(root("namespaceObject"), "metadata"), METADATA, undefined) as Metadata,
    is: (...kinds) => atom(isOfKind(kinds, universe), undefined),
    object: <Whole>(kind: Kind<Whole>) => locate(root("object"), kind.shape, ROOT_PATH) as Whole,
    params<Param>(kind: Kind<Param>) {
      const [wanted] = targetsOf(kind).flatMap(({ kinds }) => kinds);
      if (wanted === undefined || paramKind === undefined || kindKey(wanted) !== kindKey(paramKind))
        return refuse(`its pack has no params of the kind ${kind.kind}`, "Give the pack params: { kind, from }.");
      return locate(root("params"), kind.shape, undefined) as Param;
    },
    can,
  };
}
