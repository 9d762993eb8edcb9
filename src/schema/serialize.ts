import { InputError } from "../errors.ts";
import { isJsonObject } from "../json.ts";
import type { PodSource } from "./pod-source.ts";
import type { Kind } from "./shape.ts";
import { shapeResolver, TABLE_FORMAT, tableOf, type ShapeTable } from "./table.ts";

/** What `check` and `audit` know of a pack beyond its policies. */
export interface StoredKinds {
  readonly kinds: readonly Kind[];
  readonly pods: readonly PodSource[];
}

/** The text of a pack's `shapes.json`. Each type has a line, so that changes can be reviewed. */
export function serializeKinds(kinds: readonly Kind[], pods: readonly PodSource[] = []): string {
  const sections = Object.entries({ ...tableOf(kinds), pods }).map(([key, value]: [string, unknown]) => {
    if (!isJsonObject(value)) return `"${key}":${JSON.stringify(value)}`;
    const lines = Object.entries(value).map(([name, entry]) => `${JSON.stringify(name)}:${JSON.stringify(entry)}`);
    return `"${key}":{\n${lines.join(",\n")}\n}`;
  });
  return `{\n${sections.join(",\n")}\n}\n`;
}

/** Reads what `serializeKinds` wrote. `place` names the file in errors. */
export function parseKinds(text: string, place = "shapes.json"): StoredKinds {
  const remedy = "Run `vapsmith build` to write it again.";
  try {
    const table = JSON.parse(text) as ShapeTable & { pods?: PodSource[] };
    if (table.format !== TABLE_FORMAT) {
      throw new Error(`it has format ${table.format}, and this vapsmith reads format ${TABLE_FORMAT}`);
    }
    const resolve = shapeResolver(table);
    const kinds = Object.entries(table.kinds).map(([name, resource]) => {
      const shape = resolve(name);
      if (shape.kind !== "object") throw new Error(`the kind "${name}" is no object`);
      return { ...resource, shape };
    });
    const pods = table.pods ?? [];
    if (!pods.every(({ templates }) => Array.isArray(templates))) throw new Error("a pod source has no templates");
    return { kinds, pods };
  } catch (error) {
    const cause = error instanceof InputError ? error.problem : (error as Error).message;
    throw new InputError(place, `cannot read these shapes: ${cause}`, remedy);
  }
}
