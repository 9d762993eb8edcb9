import type { Shape } from "../schema/shape.ts";
import { FALSE, TRUE, and, choose, equal, field, loop, not, operator, or, read, root } from "../terms/build.ts";
import { suggestName } from "../terms/names.ts";
import { replacer } from "../terms/rewrite.ts";
import type { Term } from "../terms/term.ts";
import type { Edit, Path } from "./path.ts";
import { trace, withVariable } from "./trace.ts";

// An enforcing pack tolerates an old fault only while updates leave alone the pod template that it sits in, or else the
// outermost list item. A path carries the test for that, which is put only to a fault.

/** The scheduler and its like change the rest of a running Pod's spec. */
const RUNS = ["containers", "initContainers", "volumes"];

const fieldShape = (shape: Shape | undefined, name: string): Shape | undefined =>
  shape?.kind === "object" ? shape.fields.get(name) : undefined;

function isPodSpec(shape: Shape | undefined): boolean {
  const containers = fieldShape(shape, "containers");
  return containers?.kind === "list" && fieldShape(containers.items, "image") !== undefined;
}

/** The test for the value that `path` has just reached. */
export function editAt(where: Term, shape: Shape, path: Path): Edit | undefined {
  const { edit } = path;
  const step = path.steps.at(-1);
  if (trace().editsCountIf === undefined || step?.to === "place") return edit;
  if (isPodSpec(fieldShape(shape, "spec"))) {
    const spec = field(where, "spec");
    const parts = step ? [spec, field(field(where, "metadata"), "labels")] : RUNS.map((name) => field(spec, name));
    return editIf(not(areStored(parts)));
  }
  if (edit !== undefined && !edit.isPartial) return edit;
  const isItem = step?.to === "item" && ["object", "map", "list", "any"].includes(shape.kind);
  const isKept = isPodSpec(shape) ? areStored([where]) : isItem ? isStoredItem(step.item, step.list) : undefined;
  return isKept === undefined ? edit : editIf(or(edit?.isEdited ?? FALSE, not(isKept)));
}

const editIf = (condition: Term): Edit => ({ isEdited: suggestName(condition, "edited") });

/** For a value that is one of several, whose own tests `isEdited` stands for. */
export function editOfAny(edits: readonly (Edit | undefined)[], isEdited: () => Term): Edit | undefined {
  if (edits.every((edit) => edit === undefined)) return undefined;
  return { isEdited: isEdited(), isPartial: edits.some((edit) => edit === undefined || edit.isPartial) };
}

export const editOfEither = (test: Term, a: Edit | undefined, b: Edit | undefined): Edit | undefined =>
  editOfAny([a, b], () => choose(test, a?.isEdited ?? FALSE, b?.isEdited ?? FALSE));

const areStored = (locations: readonly Term[]): Term =>
  inStoredObject(locations, (old) => and(...locations.map((at) => equal(read(at, "any"), read(old(at), "any")))));

// Comparing the lists first spares a search for each item where the update is elsewhere.
const isStoredItem = (item: Term, list: Term): Term =>
  inStoredObject([list], (old) => or(equal(list, old(list)), operator(item, "in", old(list))));

/** True if the test holds for some choice of items in the old object, in place of those that the terms depend on. */
function inStoredObject(subjects: readonly Term[], test: (old: (subject: Term) => Term) => Term): Term {
  const variables = new Set(subjects.flatMap(({ free }) => [...free]));
  for (const each of variables) if (each.op === "variable") for (const free of each.source.free) variables.add(free);
  const within = ([variable, ...inner]: readonly Term[], replaced: ReadonlyMap<Term, Term>): Term => {
    const old = replacer(replaced);
    if (variable === undefined) return test(old);
    if (variable.op !== "variable") return within(inner, replaced);
    const source = old(variable.source);
    return withVariable(source, (other) =>
      loop("exists", source, other, TRUE, within(inner, new Map(replaced).set(variable, other))),
    );
  };
  const outermostFirst = [...variables].sort((a, b) => a.id - b.id);
  return within(outermostFirst, new Map([[root("object"), root("stored")]]));
}
