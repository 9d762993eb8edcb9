import type { Pack } from "../../builder/pack.ts";
import type { Subjects } from "../../builder/pack-scope.ts";
import { chain, data, negate, snippet } from "../../cel/snippet.ts";
import type { Node } from "../../cel/tree.ts";
import { FALSE, root } from "../../terms/build.ts";
import { termsOf } from "../../terms/plan.ts";
import { subterms } from "../../terms/rewrite.ts";
import type { Term } from "../../terms/term.ts";
import { exemptionOf } from "../plan/instantiate.ts";
import type { Draft } from "./draft.ts";
import { scopeOf, surely } from "./screen.ts";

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

/** True unless the user or the object is exempt, or an update leaves alone what the rules read. */
export function isJudged(pack: Pack, draft: Draft): Node[] {
  const { kinds, requests } = draft;
  const exempt = requests === "scale" ? FALSE : exemptionOf(pack, kinds);
  return [
    ...(requests === "delete" || requests === "subresources" ? [] : [isChanged(draft)]),
    ...isOneOf(pack.exemptSubjects).map(negate),
    ...(exempt === FALSE ? [] : [negate(surely(exempt, scopeOf(draft)))]),
  ];
}

function isOneOf({ users = [], groups = [], serviceAccounts = [] }: Subjects = {}): Node[] {
  const accounts = serviceAccounts.map((account) => account.split("/"));
  const names = [
    ...users,
    ...accounts.flatMap(([ns, name]) => (name === "*" ? [] : `system:serviceaccount:${ns}:${name}`)),
  ];
  const sets = [...groups, ...accounts.flatMap(([ns, name]) => (name === "*" ? `system:serviceaccounts:${ns}` : []))];
  return [
    ...(names.length > 0 ? [snippet`request.userInfo.?username.orValue('') in ${data(names)}`] : []),
    ...(sets.length > 0 ? [snippet`request.userInfo.?groups.orValue([]).exists(group, group in ${data(sets)})`] : []),
  ];
}

function isChanged({ planned, walkers, kinds, requests }: Draft): Node {
  const terms = [...subterms(...planned.flatMap(({ findings }) => termsOf(findings)))];
  const keysBelow = (isParent: (parent: Term) => boolean, every: readonly string[]): string[] =>
    terms.flatMap((inner) => (inner.op !== "is" && inner.args.some(isParent) ? (keyOf(inner) ?? every) : []));
  const topFields = kinds.flatMap(({ shape }) => [...shape.fields.keys()]);
  const fields = new Set([...walkers.flatMap((walker) => walker.fields), ...keysBelow(isObject, topFields)]);
  const metadata = new Set(keysBelow(isMetadata, CHANGING_METADATA));
  const changes = [
    ...[...fields]
      .filter((name) => name !== "metadata" && (name === requests || !NO_CHANGE.includes(name)))
      .map((name) => snippet`object[?${name}] != oldObject[?${name}]`),
    ...CHANGING_METADATA.filter((name) => metadata.has(name)).map(
      (name) => snippet`object.metadata[?${name}] != oldObject.metadata[?${name}]`,
    ),
  ];
  return chain("||", [snippet`oldObject == null`, ...changes]);
}
