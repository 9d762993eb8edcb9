// JavaScript's RegExp is many times faster than re2js, but it backtracks, and its syntax differs. This translates the
// part of RE2 whose meaning is plainly the same, and bounds the backtracking. Everything else is left to re2js.

export interface Translation {
  readonly regExp: RegExp;
  /** Up to this length, a search takes at most STEP_BUDGET steps or linear time. */
  readonly longestText: number;
  /** Whether it means the same on this text, and is as quick as `longestText` promises. */
  suits(text: string): boolean;
}

/** A piece of a pattern. On n characters it can match in at most `ways * n ** degree` ways. */
interface Piece {
  readonly source: string;
  readonly ways: number;
  readonly degree: number;
  readonly canBeEmpty: boolean;
  /** Its source without the repeat, if it is a character or a class. */
  readonly character?: string;
  /** If it is a group that can match in one way at most. */
  readonly isCertain?: boolean;
  /** The character that it is, unless it is a class or repeated. */
  readonly text?: string;
}

const STEP_BUDGET = 200_000;
const MOST_WAYS = 2000;
const LONGEST_PATTERN = 2000;
const MOST_GROUPS = 40;
/** A repeated group takes room on the engine's stack for every turn. */
const LONGEST_TEXT_FOR_GROUPS = 10_000;

const CONTROLS: Readonly<Record<string, string>> = { a: "\x07", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };
const CLASSES: Readonly<Record<string, string>> = { d: "0-9", w: "0-9A-Za-z_", s: "\\t\\n\\f\\r " };
const CATEGORY = /^\\p(?:([CLMNPSZ])|\{(C[cfos]?|L[lmotu]?|M[cen]?|N[dlo]?|P[cdefios]?|S[ckmo]?|Z[lps]?)\})/;
const NOT_ASCII = /[^\0-\x7f]/;
/** Patterns are ASCII, so one other character stands for all the rest. */
const ALPHABET = String.fromCharCode(...Array(129).keys());

class Unsupported extends Error {}
const UNSUPPORTED = new Unsupported();

const literal = (character: string): string => `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`;
const single = (source: string): Piece => ({ source, ways: 1, degree: 0, canBeEmpty: false, character: source });
const assertion = (source: string): Piece => ({ source, ways: 1, degree: 0, canBeEmpty: true });

/**
 * The equivalent RegExp, or undefined if the pattern is invalid or uses anything doubtful.
 * @example translate("^[a-z]+$") // { regExp: /^[\x61-\x7a]+$/gu, longestText: Infinity }
 */
export function translate(pattern: string): Translation | undefined {
  if (pattern.length > LONGEST_PATTERN || NOT_ASCII.test(pattern)) return undefined;
  const reader = new Reader(pattern);
  let branches: Piece[][];
  try {
    branches = reader.whole();
  } catch (error) {
    if (error instanceof Unsupported) return undefined;
    throw error;
  }
  const { source, ways } = either(branches);
  if (ways > MOST_WAYS) return undefined;
  const degree = Math.max(...branches.map((branch) => searchDegree(branch, branches.length === 1)));
  const ceiling = reader.repeatsGroup ? LONGEST_TEXT_FOR_GROUPS : Infinity;
  const longestText = Math.min(ceiling, degree <= 1 ? Infinity : (STEP_BUDGET / ways) ** (1 / degree));
  const prefix = branches.length === 1 ? prefixOf(branches[0] ?? []) : "";
  // One factor of n is for the places where a match can start, and with a prefix those can be counted.
  const hasFewStarts = (text: string): boolean =>
    prefix !== "" &&
    text.length <= ceiling &&
    occursAtMost(STEP_BUDGET / ways / text.length ** (degree - 1), prefix, text);
  return {
    regExp: new RegExp(source, "gu"),
    longestText,
    suits: (text) =>
      (text.length <= longestText || hasFewStarts(text)) && !(reader.hasCategory && NOT_ASCII.test(text)),
  };
}

/** The text with which every match starts. */
function prefixOf(pieces: readonly Piece[]): string {
  let prefix = "";
  for (const { text } of pieces) {
    if (text === undefined) break;
    prefix += text;
  }
  return prefix;
}

function occursAtMost(times: number, part: string, text: string): boolean {
  for (let count = 1, at = text.indexOf(part); at >= 0; count++, at = text.indexOf(part, at + 1)) {
    if (count > times) return false;
  }
  return true;
}

/** A whole search takes about n to this power steps. */
function searchDegree(pieces: readonly Piece[], isAlone: boolean): number {
  const starts = pieces[0]?.source === "^" ? 0 : 1;
  const isFixed = pieces.every((piece) => piece.degree === 0 || piece.character !== undefined);
  const costly = pieces.filter((piece, index) => {
    // A loop at the very end cannot fail once it has begun, and what it reads is not searched again.
    if (isAlone && index === pieces.length - 1 && piece.character !== undefined) return false;
    // Between two characters that it cannot match, a loop reads each run once and has one way through it.
    return !(isFixed && piece.degree > 0 && fences(pieces[index - 1], piece) && fences(pieces[index + 1], piece));
  });
  const degree = costly.reduce((sum, piece) => sum + piece.degree, 0);
  const firstCostly = pieces.findIndex((piece) => piece.degree > 0 && costly.includes(piece));
  const hasFenced = pieces.slice(firstCostly + 1, -1).some((piece) => piece.degree > 0 && !costly.includes(piece));
  // After a loop that backtracks, a fenced loop can be entered many times at the same place.
  return starts + degree + (degree > 0 && hasFenced ? 1 : 0);
}

function fences(neighbour: Piece | undefined, loop: Piece): boolean {
  if (neighbour?.character === undefined || loop.character === undefined || neighbour.canBeEmpty) return false;
  return !overlap(neighbour.character, loop.character);
}

const overlap = (a: string, b: string): boolean => new RegExp(`(?=${a})${b}`).test(ALPHABET);

/** Whether each branch is a fixed run of characters, and the first of them tells which branch it is. */
function areCertain(branches: readonly Piece[][]): boolean {
  const isFixed = (piece: Piece): boolean => piece.source === piece.character;
  if (branches.length > 4 || !branches.every((pieces) => pieces.length > 0 && pieces.every(isFixed))) return false;
  const firsts = branches.map((pieces) => pieces[0]?.source ?? "");
  return firsts.every((first, index) => firsts.slice(0, index).every((other) => !overlap(first, other)));
}

function either(branches: readonly Piece[][]): Piece {
  return {
    source: branches.map((pieces) => pieces.map((piece) => piece.source).join("")).join("|"),
    ways: branches.reduce((sum, pieces) => sum + pieces.reduce((product, piece) => product * piece.ways, 1), 0),
    degree: Math.max(...branches.map((pieces) => pieces.reduce((sum, piece) => sum + piece.degree, 0))),
    canBeEmpty: branches.some((pieces) => pieces.every((piece) => piece.canBeEmpty)),
  };
}

class Reader {
  repeatsGroup = false;
  /** Engines know different versions of Unicode, so they agree on a category for ASCII only. */
  hasCategory = false;
  private at = 0;
  private groups = 0;

  constructor(private readonly pattern: string) {}

  whole(): Piece[][] {
    const branches = this.branches();
    if (this.at < this.pattern.length) throw UNSUPPORTED;
    return branches;
  }

  private branches(): Piece[][] {
    const branches: Piece[][] = [];
    do {
      const pieces: Piece[] = [];
      while (!"|)".includes(this.pattern.charAt(this.at))) pieces.push(this.repeated(this.atom()));
      branches.push(pieces);
    } while (this.accept("|"));
    return branches;
  }

  private atom(): Piece {
    if (this.repeat()) throw UNSUPPORTED;
    if (this.accept("(?:") || this.accept("(")) {
      if (++this.groups > MOST_GROUPS) throw UNSUPPORTED;
      const branches = this.branches();
      const group = either(branches);
      if (!this.accept(")")) throw UNSUPPORTED;
      return { ...group, source: `(?:${group.source})`, isCertain: areCertain(branches) };
    }
    if (this.accept("^") || this.accept("\\A")) return assertion("^");
    if (this.accept("$") || this.accept("\\z")) return assertion("$");
    if (this.accept("\\b")) return assertion("\\b");
    const category = this.category();
    if (category !== undefined) return single(`[${category}]`);
    if (this.accept(".")) return single("[^\\n]");
    if (this.accept("[")) return single(this.characterClass());
    const letter = this.pattern[this.at] === "\\" ? this.pattern.charAt(this.at + 1) : "";
    const members = CLASSES[letter.toLowerCase()];
    if (members === undefined) {
      const text = this.character();
      return { ...single(literal(text)), text };
    }
    this.at += 2;
    return single(`[${letter < "a" ? "^" : ""}${members}]`);
  }

  private repeated(piece: Piece): Piece {
    const repeat = this.repeat();
    if (!repeat) return piece;
    const [least, most] = repeat;
    const source = `${piece.source}{${least},${most === Infinity ? "" : most}}${this.accept("?") ? "?" : ""}`;
    const canBeEmpty = least === 0;
    // The two engines differ on repeats of what can be empty, and a repeated group can take exponential time.
    if (piece.canBeEmpty) throw UNSUPPORTED;
    if (piece.character === undefined && most > 1) {
      if (!piece.isCertain || most !== Infinity || least > 1) throw UNSUPPORTED;
      this.repeatsGroup = true;
    }
    const { character, ways, degree } = piece;
    if (most === Infinity) return { source, character, canBeEmpty, ways, degree: 1 };
    return { source, character, canBeEmpty, ways: ways + most - least, degree };
  }

  /** The ASCII members of a class such as `\p{Lu}`. */
  private category(): string | undefined {
    const match = this.pattern.startsWith("\\p", this.at) && CATEGORY.exec(this.pattern.slice(this.at));
    if (!match) return undefined;
    this.at += match[0].length;
    this.hasCategory = true;
    const members = ALPHABET.slice(0, -1).match(new RegExp(`\\p{${match[1] ?? match[2]}}`, "gu"));
    return members?.map(literal).join("") ?? "";
  }

  private repeat(): [least: number, most: number] | undefined {
    if (this.accept("*")) return [0, Infinity];
    if (this.accept("+")) return [1, Infinity];
    if (this.accept("?")) return [0, 1];
    const match = /^\{(\d+)(,?)(\d*)\}/.exec(this.pattern.slice(this.at));
    if (!match) return undefined;
    const [whole, least = "", comma, most] = match;
    const bounds: [number, number] = [Number(least), comma ? Number(most || Infinity) : Number(least)];
    if (/\b0\d|\d{4}/.test(whole) || bounds[0] > bounds[1]) throw UNSUPPORTED;
    this.at += whole.length;
    return bounds;
  }

  private characterClass(): string {
    let source = this.accept("^") ? "[^" : "[";
    do {
      if (this.pattern.startsWith("[:", this.at)) throw UNSUPPORTED;
      const category = this.category();
      if (category !== undefined) {
        source += category;
        continue;
      }
      const members = this.pattern[this.at] === "\\" ? CLASSES[this.pattern.charAt(this.at + 1)] : undefined;
      if (members !== undefined) {
        this.at += 2;
        source += members;
        continue;
      }
      const low = this.character();
      const high = !this.pattern.startsWith("-]", this.at) && this.accept("-") ? this.character() : low;
      if (high < low) throw UNSUPPORTED;
      source += high === low ? literal(low) : `${literal(low)}-${literal(high)}`;
    } while (!this.accept("]"));
    return `${source}]`;
  }

  private character(): string {
    const isEscaped = this.accept("\\");
    const character = this.pattern[this.at++];
    if (character === undefined) throw UNSUPPORTED;
    if (!isEscaped || !/[a-zA-Z\d]/.test(character)) return character;
    const control = CONTROLS[character];
    if (control === undefined) throw UNSUPPORTED;
    return control;
  }

  private accept(text: string): boolean {
    if (!this.pattern.startsWith(text, this.at)) return false;
    this.at += text.length;
    return true;
  }
}
