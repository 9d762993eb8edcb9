import type { Kind } from "../schema/shape.ts";
import { describe } from "./expr.ts";
import { refuse } from "./trace.ts";

/** A part of the objects of some kinds. */
export interface Target<T> {
  readonly kinds: readonly Kind[];
  readonly select: (object: never) => T;
}

/** What a rule is about: whole objects of a kind, parts of them, or several of those. */
export type On<T> = Kind<T> | Target<T> | readonly (Kind<T> | Target<T>)[];

/** What a rule sees of its `on`. Of several types that is their union, which has the fields that they share. */
export type Subject<O> = O extends readonly (infer Item)[] ? SubjectOfOne<Item> : SubjectOfOne<O>;
type SubjectOfOne<O> = O extends Target<infer T> ? T : O extends Kind<infer T> ? T : never;

type Kinds<T> = Kind<T> | readonly Kind<T>[];

/**
 * A part of a kind for rules to be about. `select` may return a field, a list, or a record of values.
 *
 * @example const workflowSpec = [at(Workflow, (w) => w.spec), at(CronWorkflow, (c) => c.spec.workflowSpec)];
 */
export function at<Object, T, Given extends Kinds<Object> = Kinds<Object>>(
  kinds: Given,
  select: (object: Subject<Given>) => T,
): Target<T> {
  return { kinds: [kinds].flat().map(checkedKind), select };
}

const whole = <T>(object: T): T => object;

export function targetsOf<T>(on: On<T>): Target<T>[] {
  const targets = ([on].flat() as unknown[]).map((item) =>
    typeof item === "object" && item !== null && "select" in item ? (item as Target<T>) : at(item as Kind<T>, whole),
  );
  return targets.length > 0 ? targets : refuse("a rule is about no kind", "Set `on` to an imported kind.");
}

function checkedKind<K>(kind: K): K {
  if (typeof kind === "object" && kind !== null && "plural" in kind && "shape" in kind) return kind;
  return refuse(
    `expected a kind, got ${describe(kind)}`,
    'Import one from "vapsmith/kinds", or from the file that `vapsmith import` wrote.',
  );
}

/** Kinds that differ only in their overrides or pinned version are the same kind. */
export const kindKey = ({ group, kind }: Kind): string => `${group}/${kind}`;

export function distinctKinds(kinds: readonly Kind[]): Kind[] {
  return kinds.filter((kind, index) => kinds.findIndex((other) => kindKey(other) === kindKey(kind)) === index);
}

export const kindsOf = (targets: readonly Target<unknown>[]): Kind[] =>
  distinctKinds(targets.flatMap(({ kinds }) => kinds));
