import { isDeepStrictEqual } from "node:util";
import { draftObject, widen, type Draft, type DraftObject } from "./draft.ts";

/**
 * Gathers the drafts of several sources and releases into one graph. Types of one id are one type, and so are the
 * objects at one place. A field whose type differs between them takes what any of them does.
 */
export class Union {
  readonly #byId = new Map<string, DraftObject>();
  readonly #absorbed = new Map<DraftObject, Map<DraftObject, string>>();
  readonly #forks = new Map<DraftObject, Map<string | DraftObject, DraftObject>>();

  /** Adds a draft to the type `into`, or else to the type of its id. Returns that type. */
  add(incoming: DraftObject, version: string, into?: DraftObject): DraftObject {
    const { id } = incoming;
    const target = into ?? (id === undefined ? undefined : this.#byId.get(id)) ?? draftObject(id);
    if (id !== undefined && target.id === id) this.#byId.set(id, target);

    const absorbed = this.#absorbed.get(target) ?? new Map<DraftObject, string>();
    if (absorbed.has(incoming)) return target;
    this.#absorbed.set(target, absorbed.set(incoming, version));

    target.versions.add(version);
    target.open ||= incoming.open;
    for (const [name, field] of incoming.fields) {
      target.fieldVersions.set(name, (target.fieldVersions.get(name) ?? new Set<string>()).add(version));
      const known = target.fields.get(name);
      // The cluster may have either release, so a default counts only if they agree on it.
      const value = incoming.defaults.get(name);
      if (!known && value !== undefined) target.defaults.set(name, value);
      else if (!isDeepStrictEqual(target.defaults.get(name), value)) target.defaults.delete(name);
      const united = known ? widen(known, field, (a, b) => this.#unite(a, b, version)) : this.#copy(field, version);
      target.fields.set(name, united);
    }
    return target;
  }

  /** A field that holds another type in another release gets a type of its own, as `known` is used elsewhere too. */
  #unite(known: DraftObject, incoming: DraftObject, version: string): DraftObject {
    const parts = [...(this.#absorbed.get(known) ?? [])];
    if (known.id === undefined || parts.some(([{ id }]) => id === incoming.id))
      return this.add(incoming, version, known);

    const forks = this.#forks.get(known) ?? new Map<string | DraftObject, DraftObject>();
    const key = incoming.id ?? incoming;
    const fork = forks.get(key) ?? draftObject(`${known.id} or ${incoming.id?.split(".").at(-1) ?? "other"}`);
    this.#forks.set(known, forks.set(key, fork));
    for (const [part, itsVersion] of parts) this.add(part, itsVersion, fork);
    return this.add(incoming, version, fork);
  }

  #copy(draft: Draft, version: string): Draft {
    if (draft.kind === "list") return { kind: "list", items: this.#copy(draft.items, version) };
    if (draft.kind === "map") return { kind: "map", values: this.#copy(draft.values, version) };
    return draft.kind === "object" ? this.add(draft, version) : draft;
  }
}

/** The releases that have a field, where its type has others that lack it. */
export function versionsHaving(object: DraftObject, field: string, versions: readonly string[]): string[] | undefined {
  const having = object.fieldVersions.get(field);
  // A source with no version describes them all.
  if (having === undefined || having.has("") || having.size === object.versions.size) return undefined;
  return versions.filter((version) => having.has(version));
}

/** Makes the objects that have no id, and are equal in every field, one object. */
export function shareEqualObjects(roots: readonly DraftObject[], versions: readonly string[]): void {
  const bySignature = new Map<string, DraftObject>();
  const shared = new Map<DraftObject, DraftObject>();
  const numbers = new Map<DraftObject, number>();

  function share(draft: Draft): Draft {
    if (draft.kind === "list") return { kind: "list", items: share(draft.items) };
    if (draft.kind === "map") return { kind: "map", values: share(draft.values) };
    if (draft.kind !== "object") return draft;
    const known = shared.get(draft);
    if (known) return known;
    shared.set(draft, draft);
    numbers.set(draft, numbers.size);
    const fields = [...draft.fields].sort(([a], [b]) => (a < b ? -1 : 1));
    draft.fields.clear();
    for (const [name, field] of fields) draft.fields.set(name, share(field));
    if (draft.id !== undefined) return draft;

    const described = [...draft.fields].map(([name, field]) => [
      name,
      describe(field),
      versionsHaving(draft, name, versions),
      draft.defaults.get(name),
    ]);
    const signature = JSON.stringify([draft.open, described]);
    const first = bySignature.get(signature) ?? draft;
    bySignature.set(signature, first);
    shared.set(draft, first);
    return first;
  }

  function describe(draft: Draft): string {
    if (draft.kind === "list") return `[]${describe(draft.items)}`;
    if (draft.kind === "map") return `{}${describe(draft.values)}`;
    return draft.kind === "object" ? `#${numbers.get(draft)}` : draft.kind;
  }

  roots.forEach(share);
}
