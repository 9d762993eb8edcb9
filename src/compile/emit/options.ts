import { print } from "../../cel/print.ts";
import { data } from "../../cel/snippet.ts";

/** The expression of a policy's first variable: its pack's site lists, on one line that is also JSON. */
export function optionsExpression(lists: Readonly<Record<string, readonly string[]>>): string {
  const quoted = (text: string): string =>
    `"${print(data(text))
      .slice(1, -1)
      .replace(/\\.|"/g, (piece) => ({ "\\'": "'", '"': '\\"' })[piece] ?? piece)}"`;
  return `{${Object.entries(lists)
    .map(([name, values]) => `${quoted(name)}:[${values.map(quoted).join(",")}]`)
    .join(",")}}`;
}
