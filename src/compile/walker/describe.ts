import { data, snippet } from "../../cel/snippet.ts";
import type { Node } from "../../cel/tree.ts";
import type { ShapeFault } from "../../builder/rule.ts";
import { EXPECTED_WORDS, LIST, ROW, codeOf } from "./tables.ts";

/**
 * The walker's lines as faults like any rule's, dropping those of a kind that has no rule id. An unknown field keeps three
 * more parts for `hintFor`.
 */
export function describeFaults(
  lines: Node,
  ids: Partial<Record<ShapeFault, string>>,
  phrases: readonly string[],
): Node {
  const describe = (id: string | undefined, fault: (rule: string) => Node): Node =>
    id === undefined ? data("") : fault(id);
  const unknown = describe(
    ids.unknown,
    (id) => snippet`'\n%s\tunknown field\t%s\t%s\t%s\t%s'.format([path, ${id}, parts[4], parts[2], parts[3]])`,
  );
  const retired = describe(
    phrases.length > 0 ? ids.retired : undefined,
    (id) => snippet`'\n%s\tunknown field, %s\t%s'.format([path, ${data(phrases)}[code - ${codeOf("retired")}], ${id}])`,
  );
  // Formatting a list gives a fraction six decimals.
  const got = snippet`parts[5].startsWith('a ') ? parts[5] : parts[5].startsWith('["') ? '"' + parts[5] + '"' :
    (parts[5].contains('.') ? parts[5].find('[-0-9]+[.][0-9]([0-9]*[1-9])?') : parts[5].find('[^][]+')) + (code == ${codeOf("string")} ? '; quote it' : '')`;
  const wrongType = describe(
    ids.type,
    (id) => snippet`'\n%s\texpected %s, got %s\t%s'.format([path, ${EXPECTED_WORDS}[code], ${got}, ${id}])`,
  );
  return snippet`${lines}.split('\n').map(line, line != '', line.split('\t')).map(parts,
    [parts[0].replace('.[""]', '').substring(1)].map(path, [int(parts[1]) % ${LIST}].map(code,
      code == ${codeOf("unknown")} ? ${unknown} : code >= ${codeOf("retired")} ? ${retired} : ${wrongType})[0])[0]).join()`;
}

const LONGEST_NAME = 64;

/** What to say after "unknown field", given the parts of a fault. */
export function hintFor(parts: Node, rows: Node): Node {
  const [row, rowAbove] = [snippet`${rows}[int(${parts}[4]) / ${ROW}]`, snippet`${rows}[int(${parts}[5]) / ${ROW}]`];
  const below = snippet`${row}.filter(field, ${row}[field] % ${LIST} == ${codeOf("object")} && name in ${rows}[${row}[field] / ${ROW}])`;
  return snippet`size(${parts}) < 6 || size(${parts}[3]) > ${LONGEST_NAME} || size(${parts}[3]) < 5 ? '' :
    [${parts}[3].substring(2, size(${parts}[3]) - 2)].map(name,
      name in ${rowAbove} ? ', but valid one level up; the indentation may be wrong' :
      [${closeNames(row)}].map(close, size(close) > 0 ? ', did you mean "%s"?'.format([close[0].min()]) :
        [${below}].map(below, size(below) == 0 ? '' :
          ', but valid under "%s"; the indentation may be wrong'.format([below.min()]))[0])[0])[0]`;
}

/**
 * The row's fields that `name` may be a slip for, as lists from the closest on. Two names are close if, ignoring case,
 * they agree from both ends up to one letter, or two. A map has no order, so callers take the least of a list.
 */
function closeNames(row: Node): Node {
  const positions = data(Array.from({ length: 32 }, (_, index) => index));
  return snippet`[name.lowerAscii().split('')].map(a,
    [${row}.filter(field, field != '' && size(field) <= size(a) + 2 && size(a) <= size(field) + 2).map(field,
      [field.lowerAscii().split('')].map(b, [${positions}.filter(i, i < size(a) && i < size(b))].map(both,
        [dyn(field), dyn([size(a), size(b)].max() - [size(both),
          (both.filter(i, a[i] != b[i]) + [size(both)])[0] +
          (both.filter(i, a[size(a) - 1 - i] != b[size(b) - 1 - i]) + [size(both)])[0]].min())])[0])[0])].map(distances,
      (size(a) > 4 ? [0, 1, 2] : [0, 1]).map(most, distances.map(pair, pair[1] == most, string(pair[0]))).filter(names, size(names) > 0))[0])[0]`;
}
