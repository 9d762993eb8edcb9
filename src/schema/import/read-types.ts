import { TABLE_FORMAT, type ShapeTable } from "../table.ts";
import type { Imported } from "./import-shapes.ts";

export type Written = Pick<Imported, "table" | "rootTypes">;

const TABLE = /^export const shapes = loadShapes<[^(]*>\((\{\s.*?^\})\);/ms;
const ROOT_TYPE = /^export const ([\w$]+): Type</gm;
/** Where the table's literal is no JSON: a computed key, a bare key and a trailing comma. Strings are passed over. */
const NOT_JSON = /\[("__proto__")\](?=:)|("(?:[^"\\]|\\.)*")|([A-Za-z_$][\w$]*)(?=:)|,(?=\s*[}\]])/gs;

/** Reads what `writeTypes` wrote, without running it. Undefined if the text holds no table of today's format. */
export function readTypes(text: string): Written | undefined {
  const json = (TABLE.exec(text)?.[1] ?? "").replace(
    NOT_JSON,
    (_, computed?: string, string?: string, key?: string) => computed ?? string ?? (key ? `"${key}"` : ""),
  );
  try {
    const table = JSON.parse(json) as Partial<ShapeTable>;
    if (table.format !== TABLE_FORMAT || !table.kinds || !table.types) return undefined;
    return { table: table as ShapeTable, rootTypes: [...text.matchAll(ROOT_TYPE)].map(([, name = ""]) => name) };
  } catch {
    return undefined;
  }
}
