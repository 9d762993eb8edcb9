import type { Pack } from "../../builder/pack.ts";
import { chain, negate, snippet } from "../../cel/snippet.ts";
import type { Node } from "../../cel/tree.ts";
import { FALSE, root } from "../../terms/build.ts";
import { termsOf } from "../../terms/plan.ts";
import { subterms } from "../../terms/rewrite.ts";
import type { Term } from "../../terms/term.ts";
import { exemptionOf } from "../plan/instantiate.ts";
import type { Draft } from "./draft.ts";
import { surely } from "./screen.ts";

/** What the server or a controller writes as a matter of course, or what cannot change. */
const NO_CHANGE = ["status", "kind", "apiVersion"];
const CHANGING_METADATA = ["labels", "annotations", "ownerReferences"];

const keyOf = (subject: Term): string | undefined =>
  subject.op === "field" && subject.key.op === "constant" ? (subject.key.value as string) : undefined;

const isObject = (parent: Term): boolean => parent === root("object") || parent === root("oldObject");
const isMetadata = (parent: Term): boolean =>
  parent.op === "field" && isObject(parent.parent) && keyOf(parent) === "metadata";

/** The names of all the fields that the rules look into. */
export const fieldsReadBy = ({ planned }: Draft): Set<string> =>
  new Set(
    [...subterms(...planned.flatMap(({ findings }) => termsOf(findings)))].flatMap((inner) => keyOf(inner) ?? []),
  );

/** True for a new object that is not exempt, and for an update of one that touches what the rules read. */
export function isJudged(pack: Pack, { planned, walkers, kinds, subresource }: Draft): Node {
  const terms = [...subterms(...planned.flatMap(({ findings }) => termsOf(findings)))];
  const keysBelow = (isParent: (parent: Term) => boolean, every: readonly string[]): string[] =>
    terms.flatMap((inner) => (inner.op !== "is" && inner.args.some(isParent) ? (keyOf(inner) ?? every) : []));
  const topFields = kinds.flatMap(({ shape }) => [...shape.fields.keys()]);
  const fields = new Set([...walkers.flatMap((walker) => walker.fields), ...keysBelow(isObject, topFields)]);
  const metadata = new Set(keysBelow(isMetadata, CHANGING_METADATA));
  const changes = [
    ...[...fields]
      .filter((name) => name !== "metadata" && !NO_CHANGE.includes(name))
      .map((name) => snippet`object[?${name}] != oldObject[?${name}]`),
    ...CHANGING_METADATA.filter((name) => metadata.has(name)).map(
      (name) => snippet`object.metadata[?${name}] != oldObject.metadata[?${name}]`,
    ),
  ];
  const isChanged = chain("||", [snippet`oldObject == null`, ...changes]);
  const exempt = subresource ? FALSE : exemptionOf(pack, kinds);
  return exempt === FALSE ? isChanged : chain("&&", [isChanged, negate(surely(exempt))]);
}
