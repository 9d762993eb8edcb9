import { relative } from "node:path";
import { fileURLToPath } from "node:url";

const OWN_SOURCE = ["..", "../../kinds/"].map((folder) => fileURLToPath(new URL(folder, import.meta.url)));
const FRAME = /^\s+at (?:.*? \()?(?:async )?((?:file:\/\/|\/|[A-Za-z]:\\).*?):(\d+):(\d+)\)?$/;

export const UNKNOWN_PLACE = "(unknown place)";

export interface Position {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

/** The place in the user's code that led to a call. The stack is only formatted if someone asks. */
export class Site {
  constructor(private readonly error: Error = new Error()) {}

  /** The user's frames, innermost first. */
  positions(): Position[] {
    return (this.error.stack ?? "").split("\n").flatMap((frame) => {
      const [, location, line, column] = FRAME.exec(frame) ?? [];
      if (location === undefined) return [];
      const file = location.startsWith("file:") ? fileURLToPath(location) : location;
      const isOurs =
        OWN_SOURCE.some((folder) => file.startsWith(folder)) || /node_modules[\\/](jiti|tsx|@?vitest)[\\/]/.test(file);
      return isOurs ? [] : [{ file, line: Number(line), column: Number(column) }];
    });
  }

  toString(line?: number): string {
    const [position] = this.positions();
    return position === undefined
      ? UNKNOWN_PLACE
      : `${relative(process.cwd(), position.file)}:${line ?? position.line}`;
  }
}
