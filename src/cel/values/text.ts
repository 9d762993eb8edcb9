const SURROGATE = /[\ud800-\udbff]/;
const UNPRINTABLE = /["\\]|[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu;
const NEEDS_CARE = /[^ !#-[\]-~]/;
const UNLIKE_JSON = /[^ -~\n\t\r]/;

export const SHORT_ESCAPES: Readonly<Record<string, string>> = {
  "\x07": "\\a",
  "\b": "\\b",
  "\f": "\\f",
  "\n": "\\n",
  "\r": "\\r",
  "\t": "\\t",
  "\v": "\\v",
  "\\": "\\\\",
  '"': '\\"',
};

/** Whether its JavaScript indices are also its CEL indices, which count code points. */
export const isNarrow = (text: string): boolean => !SURROGATE.test(text);

export function codePointCount(text: string): number {
  if (isNarrow(text)) return text.length;
  let count = text.length;
  for (let at = 0; at < text.length; at++) if ((text.charCodeAt(at) & 0xfc00) === 0xd800) count--;
  return count;
}

/** Orders by code point, as Go does; JavaScript's `<` puts U+10000 and above before U+E000. */
export function compareText(a: string, b: string): number {
  if (a === b) return 0;
  const length = Math.min(a.length, b.length);
  let at = 0;
  while (at < length && a.charCodeAt(at) === b.charCodeAt(at)) at++;
  if (at === length) return a.length < b.length ? -1 : 1;
  if (a.charCodeAt(at) < 0xd800 && b.charCodeAt(at) < 0xd800) return a.charCodeAt(at) < b.charCodeAt(at) ? -1 : 1;
  return Buffer.compare(Buffer.from(a), Buffer.from(b));
}

/** Go's `%q`. */
export function goQuote(text: string): string {
  if (!NEEDS_CARE.test(text)) return `"${text}"`;
  if (!UNLIKE_JSON.test(text)) return JSON.stringify(text);
  const escaped = text.replace(UNPRINTABLE, (character) => {
    const code = character.codePointAt(0) ?? 0;
    const [prefix, width] = code < 0x80 ? ["\\x", 2] : code < 0x10000 ? ["\\u", 4] : ["\\U", 8];
    return SHORT_ESCAPES[character] ?? prefix + code.toString(16).padStart(width, "0");
  });
  return `"${escaped}"`;
}
