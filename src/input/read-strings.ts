/** The text of YAML's quoted and block scalars. Undefined stands for a form that is left to the full parser. */

const ESCAPES = new Map(
  Object.entries({
    ...{ 0: "\0", a: "\x07", b: "\b", t: "\t", n: "\n", v: "\v", f: "\f", r: "\r", e: "\x1b", "\t": "\t" },
    ...{ " ": " ", '"': '"', "'": "'", "/": "/", "\\": "\\", N: "\x85", _: "\xa0", L: "\u2028", P: "\u2029" },
  }),
);

/** One line break in a run of white space becomes a space; of several, the first is dropped. */
export function foldSpace(space: string): string {
  const breaks = space.split("\n").length - 1;
  return breaks === 0 ? space : breaks === 1 ? " " : "\n".repeat(breaks - 1);
}

export function singleQuoted(body: string): string {
  return (body.includes("\n") ? body.replace(/[ \t\n]+/g, foldSpace) : body).replaceAll("''", "'");
}

export function doubleQuoted(body: string): string | undefined {
  if (!/[\\\n]/.test(body)) return body;
  const unknown: string[] = [];
  const text = body.replace(
    /\\(\n[ \t\n]*|x[\da-fA-F]{2}|u[\da-fA-F]{4}|U000[\da-fA-F]{5}|[^])|[ \t\n]+/g,
    (whole, escape?: string) => {
      if (escape === undefined) return foldSpace(whole);
      if (escape.startsWith("\n")) return escape.slice(1).replace(/[ \t]/g, "");
      if (escape.length > 1) return String.fromCodePoint(parseInt(escape.slice(1), 16));
      if (!ESCAPES.has(escape)) unknown.push(escape);
      return ESCAPES.get(escape) ?? "";
    },
  );
  return unknown.length === 0 ? text : undefined;
}

/** `lines` are without their indentation, and `header` is such as `|` or `>-`. */
export function blockScalar(lines: readonly string[], header: string): string {
  const content = lines.slice(0, lines.findLastIndex((line) => line !== "") + 1);
  const ending = header.includes("-") ? "" : "\n".repeat(header.includes("+") ? lines.length - content.length + 1 : 1);
  if (header.startsWith("|")) return content.join("\n") + ending;

  const folds = (line: string): boolean => !line.startsWith(" ") && !line.startsWith("\t");
  let [text, blanks, previous] = ["", 0, ""];
  for (const line of content) {
    if (line === "") {
      blanks += 1;
      continue;
    }
    const lineBreak = previous === "" ? "" : !folds(previous) || !folds(line) ? "\n" : blanks === 0 ? " " : "";
    text += lineBreak + "\n".repeat(blanks) + line;
    [blanks, previous] = [0, line];
  }
  return text + ending;
}
