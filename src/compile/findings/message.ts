import type { Severity } from "../../severity.ts";
import { data, snippet } from "../../cel/snippet.ts";
import type { Node } from "../../cel/tree.ts";
import type { Variables } from "../emit/variables.ts";
import { LONGEST_TEXT } from "../finding.ts";

/** The server drops a message past 5,120 bytes, and cuts all warnings short once they pass 4,096 together. */
const MOST_BYTES = { deny: 4900, warn: 3400, audit: 4900 };
const MOST_LISTED = 50;
const HALF = LONGEST_TEXT / 2;

const LINE = snippet`[f.path, f.message].map(text,
  (size(text) > ${LONGEST_TEXT} ? text.substring(0, ${HALF}) + '…' + text.substring(size(text) - ${HALF}) : text)
    .findAll('[^\\p{C}\\p{Zl}\\p{Zp}]+').join(' ')).join(': ') + ' [' + f.rule + ']'`;

/** The findings of one rule. The server leaves out an annotation that is empty, and cuts one short at 10 KiB. */
export const auditAnnotationOf = (findings: Node, rule: string): Node =>
  snippet`${findings}.map(f, f.rule == ${rule}, f.path + ': ' + f.message).join('; ')`;

/** `path: message [rule]; …`, for as many of the findings as fit. */
export function messageOf(variables: Variables, findings: Node, severity: Severity, areFew: boolean): Node {
  if (areFew) return snippet`${findings}.map(f, ${LINE}).join('; ')`;
  const positions = variables.add("positions", data(Array.from({ length: MOST_LISTED }, (_, index) => index)));
  const lines = variables.add(
    "lines",
    snippet`[${positions}.map(i, i < size(${findings}), ${findings}[i]).map(f, ${LINE})].map(all,
      ${positions}.map(i, i < size(all) && all.indexOf(all[i]) == i, all[i]))[0]`,
  );
  const shown = variables.add(
    "shownLines",
    snippet`[${lines}.map(line, size(bytes(line)) + 2)].map(sizes, ${positions}.map(i,
      i < size(sizes) && ${positions}.map(j, j <= i, sizes[j]).sum() <= ${MOST_BYTES[severity]}, ${lines}[i]))[0]`,
  );
  const more = snippet`size(${lines}) - size(${shown}) + [size(${findings}) - ${MOST_LISTED}, 0].max()`;
  return snippet`${shown}.join('; ') + [${more}].map(more, more > 0, '; and %s more'.format([more])).join()`;
}
