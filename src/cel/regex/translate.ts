// JavaScript's RegExp is many times faster than re2js, but it backtracks, and its syntax differs. This translates the
// part of RE2 whose meaning is plainly the same, and bounds the backtracking. Everything else is left to re2js.

export interface Translation {
  readonly regExp: RegExp;
  /** Up to this length, a search takes at most STEP_BUDGET steps or linear time. */
  readonly longestText: number;
}

/** A piece of a pattern. On n characters it can match in at most `ways * n ** degree` ways. */
interface Piece {
  readonly source: string;
  readonly ways: number;
  readonly degree: number;
  readonly canBeEmpty: boolean;
  /** Its source without the repeat, if it is a character or a class. */
  readonly character?: string;
}

const STEP_BUDGET = 200_000;
const MOST_WAYS = 2000;
const LONGEST_PATTERN = 2000;
const MOST_GROUPS = 40;

const CONTROLS: Readonly<Record<string, string>> = { a: "\x07", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };
const CLASSES: Readonly<Record<string, string>> = { d: "0-9", w: "0-9A-Za-z_", s: "\\t\\n\\f\\r " };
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
  if (pattern.length > LONGEST_PATTERN || /[^\0-\x7f]/.test(pattern)) return undefined;
  let branches: Piece[][];
  try {
    branches = new Reader(pattern).whole();
  } catch (error) {
    if (error instanceof Unsupported) return undefined;
    throw error;
  }
  const { source, ways } = either(branches);
  if (ways > MOST_WAYS) return undefined;
  const degree = Math.max(...branches.map((branch) => searchDegree(branch, branches.length === 1)));
  const longestText = degree <= 1 ? Infinity : (STEP_BUDGET / ways) ** (1 / degree);
  return { regExp: new RegExp(source, "gu"), longestText };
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
  const hasFenced = pieces.slice(0, -1).some((piece) => piece.degree > 0 && !costly.includes(piece));
  // After a loop that backtracks, a fenced loop can be entered many times at the same place.
  return starts + degree + (degree > 0 && hasFenced ? 1 : 0);
}

function fences(neighbour: Piece | undefined, loop: Piece): boolean {
  if (neighbour?.character === undefined || loop.character === undefined || neighbour.canBeEmpty) return false;
  return !new RegExp(`(?=${neighbour.character})${loop.character}`).test(ALPHABET);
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
      const group = either(this.branches());
      if (!this.accept(")")) throw UNSUPPORTED;
      return { ...group, source: `(?:${group.source})` };
    }
    if (this.accept("^") || this.accept("\\A")) return assertion("^");
    if (this.accept("$") || this.accept("\\z")) return assertion("$");
    if (this.accept(".")) return single("[^\\n]");
    if (this.accept("[")) return single(this.characterClass());
    const letter = this.pattern[this.at] === "\\" ? this.pattern.charAt(this.at + 1) : "";
    const members = CLASSES[letter.toLowerCase()];
    if (members === undefined) return single(literal(this.character()));
    this.at += 2;
    return single(`[${letter < "a" ? "^" : ""}${members}]`);
  }

  private repeated(piece: Piece): Piece {
    const repeat = this.repeat();
    if (!repeat) return piece;
    const [least, most] = repeat;
    const source = `${piece.source}{${least},${most === Infinity ? "" : most}}`;
    const canBeEmpty = least === 0;
    // The two engines differ on repeats of what can be empty, and a repeated group can take exponential time.
    if (piece.canBeEmpty || (piece.character === undefined && most > 1)) throw UNSUPPORTED;
    if (most === Infinity) return { ...piece, source, canBeEmpty, degree: 1 };
    return { ...piece, source, canBeEmpty, ways: piece.ways + most - least };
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
