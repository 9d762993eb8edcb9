import { objectIn, reachable, type DraftObject } from "./draft.ts";

/** The names that a generated file needs for itself. */
const RESERVED = "Bool Dict Int IntOrString Kind List Num Object Quantity Str Type Types Unknown".split(" ");

/** Field names that say too little to name a type without their holder's name. */
const VAGUE = new Set(["Spec", "Metadata", "Status", "Config", "Item", "Value", "Ref", "Option", "Setting", ""]);

interface Use {
  readonly holder: DraftObject;
  readonly words: readonly string[];
}

/**
 * Gives every object a distinct TypeScript name: the end of its id, or else what the fields that hold it are called.
 * Where names clash, the type nearest to a root keeps the short one.
 */
export function nameTypes(roots: readonly DraftObject[]): void {
  const objects = reachable(roots);
  const uses = new Map<DraftObject, Use[]>(objects.map((object) => [object, []]));
  for (const holder of objects) {
    for (const [field, draft] of holder.fields) {
      const object = objectIn(draft);
      if (object) uses.get(object)?.push({ holder, words: wordsOf(draft.kind === "object" ? field : singular(field)) });
    }
  }

  const taken = new Set(RESERVED);
  const assign = (object: DraftObject, candidates: readonly string[]): void => {
    const valid = candidates.map((name) => (/^[A-Z]/.test(name) ? name : `Type${name}`));
    let name = valid.find((candidate) => !taken.has(candidate));
    for (let number = 2; name === undefined || taken.has(name); number++) name = `${valid.at(-1)}${number}`;
    taken.add(name);
    object.name = name;
  };
  for (const object of objects) if (object.id !== undefined) assign(object, namesFromId(object.id));
  for (const object of objects)
    if (object.id === undefined) assign(object, namesFromUses(object, uses.get(object) ?? []));
}

/** `io.k8s.api.core.v1.Event` is `Event`, or else `CoreEvent`, or else `CoreV1Event`. */
function namesFromId(id: string): string[] {
  const [name = "", version = "", group = ""] = id.split(".").map(pascalCase).reverse();
  return /^V\d/.test(version) ? [name, group + name, group + version + name] : [name, version + name];
}

function namesFromUses(object: DraftObject, uses: readonly Use[]): string[] {
  const [nearest] = uses;
  const familiar = familiarName(object);
  const first = nearest?.words.join("") ?? "";
  // `livenessProbe` and `startupProbe` hold a `Probe`.
  const shared = uses.map(({ words }) => words).reduce(commonEnding, nearest?.words ?? []);
  const holder = nearest?.holder.name.replace(/Spec$/, "") ?? "";
  // Unrelated fields can hold equal small objects, and any one's name would mislead at the others.
  const fields = [...object.fields.keys()].map(pascalCase);
  const isCoincidence = shared.length === 0 && (fields.length === 1 || fields.length === 2);
  const byFields = isCoincidence ? `${fields.join("And")}${fields.length === 1 ? "Holder" : ""}` : "";
  const short = [familiar ?? "", shared.join(""), byFields, first].filter((name) => !VAGUE.has(name));
  return [...short, first.startsWith(holder) && first !== holder ? first : holder + first];
}

/** CRDs embed these under all sorts of field names. */
function familiarName({ fields }: DraftObject): string | undefined {
  const spec = fields.get("spec");
  if (fields.has("containers") && fields.has("restartPolicy")) return "PodSpec";
  if (fields.size === 2 && spec?.kind === "object" && familiarName(spec) === "PodSpec") return "PodTemplateSpec";
  if (fields.size === 2 && fields.has("matchLabels") && fields.has("matchExpressions")) return "LabelSelector";
  if (fields.size === 3 && fields.has("key") && fields.has("operator") && fields.has("values"))
    return "SelectorRequirement";
  if (fields.size === 1 && fields.has("name")) return "NameReference";
  return undefined;
}

function commonEnding(a: readonly string[], b: readonly string[]): readonly string[] {
  let length = 0;
  while (length < Math.min(a.length, b.length) && a.at(-1 - length) === b.at(-1 - length)) length++;
  return a.slice(a.length - length);
}

function singular(name: string): string {
  return name
    .replace(/([aA]nalys)es$/, "$1is")
    .replace(/([aA]lias|ss|x|ch|sh)es$/, "$1")
    .replace(/ies$/, "y")
    .replace(/(?<!s|u|si|[aA]lia)s$/, "");
}

function wordsOf(name: string): string[] {
  const unaccented = name.normalize("NFKD").replace(/\p{M}/gu, "");
  return (unaccented.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z0-9]+/g) ?? []).map(
    (word) => word.charAt(0).toUpperCase() + word.slice(1),
  );
}

export function pascalCase(name: string): string {
  return wordsOf(name).join("");
}
