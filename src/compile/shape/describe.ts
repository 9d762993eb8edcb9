import { data, snippet } from "../../cel/snippet.ts";
import type { Node } from "../../cel/tree.ts";
import type { ShapeFault } from "../../builder/rule.ts";
import { EXPECTED_WORDS, LIST, ROW, codeOf } from "./tables.ts";

/** Finding a close name is dear, so only an object with few faults gets hints. */
const MOST_HINTS = 20;

/** The walker's lines as findings like any rule's, without those of a kind that has no rule id. */
export function describeFaults(
  lines: Node,
  ids: Partial<Record<ShapeFault, string>>,
  phrases: readonly string[],
  rows: Node,
): Node {
  const code = snippet`int(parts[1]) % ${LIST}`;
  const name = snippet`steps[size(steps) - 1]`;
  const finding = (rule: string | undefined, message: Node, value: Node): Node =>
    rule === undefined ? snippet`[]` : snippet`[${rule}, steps.join('.').replace('.[', '['), ${message}, ${value}]`;
  const hint = snippet`side == 1 || size(lines) > ${MOST_HINTS} ? '' : [${name}].map(name, ${hintFor(rows)})[0]`;
  const unknown = finding(ids.unknown, snippet`'unknown field' + ${hint}`, name);
  const retired = finding(
    ids.retired,
    snippet`'unknown field, ' + ${data(phrases)}[${code} - ${codeOf("retired")}]`,
    name,
  );
  const isNested = snippet`parts[4] in ['map', 'list']`;
  const got = snippet`${isNested} ? 'a ' + parts[4] : parts[4] == 'string' ? parts[5] :
    parts[5].replace('"', '') + (${code} == ${codeOf("string")} ? '; quote it' : '')`;
  const expected = snippet`${EXPECTED_WORDS}[${code}]`;
  const isTooDeep = snippet`parts[4] == 'map' && int(parts[1]) >= ${ROW}`;
  const problem = snippet`${isTooDeep} ? 'is nested too deeply to check' : 'expected %s, got %s'.format([${expected}, ${got}])`;
  const wrongType = finding(ids.type, problem, snippet`${isNested} ? '' : parts[5]`);
  const known = phrases.length > 0 ? snippet`${code} >= ${codeOf("retired")} ? ${retired} : ${wrongType}` : wrongType;
  return snippet`[${lines}.split('\n').filter(line, line != '')].map(lines, lines.map(line, line.split('\t')).map(parts,
    [parts[0].split('\v').map(step, size(step) > 2, step.substring(1, size(step) - 1))].map(steps,
      ${code} == ${codeOf("unknown")} ? ${unknown} : ${known})[0]).filter(f, size(f) > 0))[0]`;
}

const LONGEST_NAME = 64;

/** What to say after "unknown field" of the field `name`. */
function hintFor(rows: Node): Node {
  const [row, rowAbove] = [snippet`${rows}[int(parts[2]) / ${ROW}]`, snippet`${rows}[int(parts[3]) / ${ROW}]`];
  const below = snippet`${row}.filter(field, ${row}[field] % ${LIST} == ${codeOf("object")} && name in ${rows}[${row}[field] / ${ROW}])`;
  return snippet`size(name) > ${LONGEST_NAME} ? '' :
    name in ${rowAbove} ? ', but valid one level up; the indentation may be wrong' :
    [${closeNames(row)}].map(close, size(close) > 0 ? ', did you mean "%s"?'.format([close[0].min()]) :
      [${below}].map(below, size(below) == 0 ? '' :
        ', but valid under "%s"; the indentation may be wrong'.format([below.min()]))[0])[0]`;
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
