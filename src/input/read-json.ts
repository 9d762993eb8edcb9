/** The spans of the objects in a stream of JSON, such as `jq` prints. Undefined if the text is anything else. */
export function jsonPieces(text: string): { start: number; end: number }[] | undefined {
  if (!/^\s*\{\s*["}]/.test(text)) return undefined;
  const pieces = [];
  let [start, depth, inString] = [0, 0, false];
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (inString) {
      if (character === "\\") at++;
      else if (character === '"') inString = false;
    } else if (character === "{") {
      depth++;
    } else if (depth === 0) {
      if (character?.trim() !== "") return undefined;
    } else if (character === '"') {
      inString = true;
    } else if (character === "}" && --depth === 0) {
      pieces.push({ start, end: at + 1 });
      start = at + 1;
    }
  }
  return depth === 0 ? pieces : undefined;
}
