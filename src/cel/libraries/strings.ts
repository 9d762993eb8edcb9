import { INT, listOf, STRING } from "../types.ts";
import { sizeOf } from "../values/collections.ts";
import { textOf } from "../values/json.ts";
import { codePointCount, isNarrow, SHORT_ESCAPES } from "../values/text.ts";
import { CelError, type Int, type List, type Result } from "../values/value.ts";
import { allowList, allowText } from "../values/work.ts";
import { global, type Library, method, type Overload, scan, scanFirst, scanFirstTwice } from "./library.ts";

const outOfRange = (index: Int): CelError => new CelError(`index out of range: ${index}`);

/** The JavaScript index of a code point. */
function unitIndex(text: string, index: Int): number {
  if (isNarrow(text)) return Number(index);
  let at = 0;
  for (let left = Number(index); left > 0; left--) at += (text.codePointAt(at) ?? 0) > 0xffff ? 2 : 1;
  return at;
}

function substring(text: string, start: Int, end?: Int): Result {
  const length = codePointCount(text);
  if (end !== undefined && start > end) return new CelError(`invalid substring range. start: ${start}, end: ${end}`);
  if (start < 0 || start > length) return outOfRange(start);
  if (end !== undefined && end > length) return outOfRange(end);
  return text.slice(unitIndex(text, start), end === undefined ? undefined : unitIndex(text, end));
}

function charAt(text: string, index: Int): Result {
  const length = codePointCount(text);
  return index < 0 || index > length ? outOfRange(index) : substring(text, index, Math.min(Number(index) + 1, length));
}

/** Before 1.32, to start at or past the end is an error. So is `lastIndexOf` in an empty string before 1.34. */
function searches(minor: number): Overload[] {
  const search = (direction: "indexOf" | "lastIndexOf", text: string, part: string, from: Int): Result => {
    if (part === "" && minor < 37) return from;
    if (from < 0) return outOfRange(from);
    if (part === "") return Math.min(Number(from), codePointCount(text));
    if (from >= codePointCount(text)) return minor >= 32 ? -1 : outOfRange(from);
    const found = text[direction](part, unitIndex(text, from));
    return found <= 0 ? found : codePointCount(text.slice(0, found));
  };
  const indexOf = (text: string, part: string, from: Int = 0): Result => search("indexOf", text, part, from);
  const lastIndexOf = (text: string, part: string, from?: Int): Result => {
    if (from === undefined && text === "" && part !== "" && minor >= 34) return -1;
    return search("lastIndexOf", text, part, from ?? codePointCount(text) - (part === "" ? 0 : 1));
  };
  return [
    method("indexOf", [STRING, STRING], INT, indexOf),
    method("indexOf", [STRING, STRING, INT], INT, indexOf),
    method("lastIndexOf", [STRING, STRING], INT, lastIndexOf),
    method("lastIndexOf", [STRING, STRING, INT], INT, lastIndexOf),
  ];
}

/** At most `limit` parts, the last of which holds the rest. A negative limit is none. */
function limitParts(parts: string[], separator: string, limit: Int): string[] {
  allowList(parts.length);
  if (limit < 0 || limit >= parts.length) return parts;
  const kept = Number(limit) - 1;
  return kept < 0 ? [] : [...parts.slice(0, kept), parts.slice(kept).join(separator)];
}

function split(text: string, separator: string, limit: Int = -1): string[] {
  return limitParts(separator === "" ? [...text] : text.split(separator), separator, limit);
}

function replace(text: string, old: string, replacement: string, limit: Int = -1): string {
  const pieces = old === "" ? ["", ...text, ""] : text.split(old);
  const parts = limitParts(pieces, old, limit < 0 ? -1 : Number(limit) + 1);
  allowText(text.length + (parts.length - 1) * replacement.length);
  return parts.join(replacement);
}

function join(list: List, separator: string = ""): Result {
  let length = 0;
  for (const item of list) {
    if (typeof item !== "string") return new CelError(`join: invalid input: ${textOf(item)}`);
    length += item.length + separator.length;
  }
  allowText(length);
  return (list as string[]).join(separator);
}

/** Go trims what Unicode calls white space: U+0085 too, and not U+FEFF. */
function trim(text: string): string {
  const isSpace = (at: number): boolean => /\p{White_Space}/u.test(text.charAt(at));
  let start = 0;
  let end = text.length;
  while (start < end && isSpace(start)) start++;
  while (end > start && isSpace(end - 1)) end--;
  return text.slice(start, end);
}

// eslint-disable-next-line no-control-regex -- these are the characters that have short escapes
const quote = (text: string): string => `"${text.replace(/[\x07-\r"\\]/g, (found) => SHORT_ESCAPES[found] ?? found)}"`;

export const strings: Library = {
  since: 30,
  overloads: (minor) => [
    ...searches(minor),
    method("charAt", [STRING, INT], STRING, charAt),
    method("lowerAscii", [STRING], STRING, (text: string) => text.replace(/[A-Z]+/g, (run) => run.toLowerCase())),
    method("upperAscii", [STRING], STRING, (text: string) => text.replace(/[a-z]+/g, (run) => run.toUpperCase())),
    method("replace", [STRING, STRING, STRING], STRING, replace),
    method("replace", [STRING, STRING, STRING, INT], STRING, replace),
    method("split", [STRING, STRING], listOf(STRING), split),
    method("split", [STRING, STRING, INT], listOf(STRING), split),
    method("substring", [STRING, INT], STRING, substring),
    method("substring", [STRING, INT, INT], STRING, substring),
    method("trim", [STRING], STRING, trim),
    method("join", [listOf(STRING)], STRING, join),
    method("join", [listOf(STRING), STRING], STRING, join),
    global("strings.quote", [STRING], STRING, quote, { cost: scanFirst }),
  ],
  strictCosts: {
    lowerAscii: scanFirst,
    upperAscii: scanFirst,
    substring: scanFirst,
    trim: scanFirst,
    replace: scanFirstTwice,
    split: scanFirstTwice,
    join: (_list, _separator, result) => scan(sizeOf(result) * 2),
  },
};
