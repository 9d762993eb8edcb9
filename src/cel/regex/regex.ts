import { createRequire } from "node:module";
import type { RE2JS } from "re2js";
import { CelError } from "../values/value.ts";
import { work } from "../values/work.ts";
import { type Translation, translate } from "./translate.ts";

const CACHE_SIZE = 2000;
const cache = new Map<string, Regex | CelError>();

/** Most patterns never need re2js, and it is slow to load. */
function compileRe2(pattern: string): RE2JS {
  return (createRequire(import.meta.url)("re2js") as { RE2JS: typeof RE2JS }).RE2JS.compile(pattern);
}

/** A pattern with the meaning and the linear time of Go's regexp package. */
export class Regex {
  private readonly native: Translation | undefined;
  private re2: RE2JS | undefined;

  constructor(private readonly pattern: string) {
    this.native = translate(pattern);
    if (!this.native) this.re2 = compileRe2(pattern);
  }

  test(text: string): boolean {
    const native = this.nativeFor(text);
    if (!native) return this.re2For(text).test(text);
    native.lastIndex = 0;
    return native.test(text);
  }

  /** At most `limit` matches, or all if it is negative. An empty match right after another match does not count. */
  findAll(text: string, limit: number): string[] {
    const search = this.searcher(text);
    const found: string[] = [];
    for (let from = 0, lastEnd = -1; from <= text.length && found.length !== limit;) {
      const span = search(from);
      if (!span) break;
      const [start, end] = span;
      if (end > start || start !== lastEnd) found.push(text.slice(start, end));
      lastEnd = end;
      from = end > start ? end : end + ((text.codePointAt(end) ?? 0) > 0xffff ? 2 : 1);
    }
    work(found.length * 4);
    return found;
  }

  private searcher(text: string): (from: number) => [start: number, end: number] | undefined {
    const native = this.nativeFor(text);
    if (!native) {
      const matcher = this.re2For(text).matcher(text);
      return (from) => (matcher.find(from) ? [matcher.start(), matcher.end()] : undefined);
    }
    return (from) => {
      native.lastIndex = from;
      const match = native.exec(text);
      return match ? [match.index, native.lastIndex] : undefined;
    };
  }

  private nativeFor(text: string): RegExp | undefined {
    return this.native?.suits(text) ? this.native.regExp : undefined;
  }

  private re2For(text: string): RE2JS {
    work(text.length);
    return (this.re2 ??= compileRe2(this.pattern));
  }
}

export function compileRegex(pattern: string): Regex | CelError {
  let regex = cache.get(pattern);
  if (regex) return regex;
  work(1000 + pattern.length * 100);
  try {
    regex = new Regex(pattern);
  } catch (error) {
    if (!(error instanceof Error) || !error.message.startsWith("error parsing regexp")) throw error;
    regex = new CelError(error.message.replace(/end of expression$/, "$&: ``"));
  }
  if (cache.size >= CACHE_SIZE) cache.clear();
  cache.set(pattern, regex);
  return regex;
}
