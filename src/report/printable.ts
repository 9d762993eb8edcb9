/**
 * Users' text made safe for one line of a terminal or a CI log: control and direction characters are spelt out, and
 * what a CI runner would take for a command is broken up.
 *
 * @example printable("a\u001b[2J") // "a\\u001b[2J"
 */
export function printable(text: string): string {
  return text
    .replace(/[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}\uFFFE\uFFFF]/gu, unicodeEscape)
    .replace(/##(?=\w*\[)/g, "##\\")
    .replace(/^(\s*)::/, "$1\\::");
}

/** As `printable`, for a text whose line breaks are only layout, such as a quoted expression. */
export function oneLine(text: string): string {
  return printable(
    text
      .split("\n")
      .map((line) => line.trim())
      .join(" "),
  );
}

export function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** JSON that is as safe to print. `JSON.stringify` alone leaves some control characters as they are. */
export function printableJson(value: unknown): string {
  const json = JSON.stringify(value, undefined, 2);
  return `${json.replace(/[\x7f-\x9f\p{Zl}\p{Zp}\p{Bidi_Control}]|#(?=#\w*\[)/gu, unicodeEscape)}\n`;
}
