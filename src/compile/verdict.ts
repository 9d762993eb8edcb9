import { chain, data, negate, snippet } from "../cel/snippet.ts";
import type { Node } from "../cel/tree.ts";
import { MOST_FINDINGS, SKIP_ANNOTATION } from "./finding.ts";
import { forEachSide, type Variables } from "./variables.ts";

// From the raw text that rules produce to a validation. A fault is a line of `path`, `message` and `rule` between tabs,
// in which a user's value is quoted like `["text"]` and a position in a list reads `[[3]]`.

/** More would cost too much to compare. */
const MOST_FAULTS = 1000;
const LONGEST_VALUE = 80;
const LONGEST_PATH = 240;
const LONGEST_MESSAGE = 500;
/** The server drops a message past 5,120 bytes, and cuts all warnings short once they pass 4,096 together. */
const MOST_BYTES = { deny: 4800, warn: 3400 };
/** Comparing how often a fault occurs takes quadratic time. */
const MOST_FAULTS_COUNTED = 40;

export interface VerdictOptions {
  /** Each gives the lines for one side. */
  readonly sources: readonly Node[];
  readonly severity: "deny" | "warn";
  /** The ids of the rules that objects may skip, if the pack allows it. */
  readonly skipped?: Node;
  /** Adds to the message of a fault, given as the list of its parts. */
  readonly hint?: (parts: Node) => Node;
  /** True if another policy reports the cause of these faults. */
  readonly standsDown?: Node;
}

export function declareSkipped(variables: Variables): Node {
  return variables.add(
    "skippedRules",
    snippet`dyn(object).metadata.?annotations[?${SKIP_ANNOTATION}].orValue('').findAll('[a-z0-9-]+', 500)`,
  );
}

export function declareVerdict(
  variables: Variables,
  { sources, severity, skipped, hint, standsDown }: VerdictOptions,
): { expression: Node; message: Node } {
  const most = variables.addKnown("mostLines", data(MOST_FAULTS + 2));
  const pieces = variables.add(
    "faultLines",
    forEachSide(snippet`(${chain("+", sources)}).replace('[[null]]', '[[""]]').split('\n', ${most})`),
  );
  // What is past the limit stays in one piece.
  const isRest = snippet`fault.contains('\n')`;
  const isSkipped = skipped ? [snippet`fault.split('\t')[2] in dyn(${skipped})`] : [];
  const isKept = negate(chain("||", [snippet`fault == ''`, isRest, ...isSkipped]));
  const faults = variables.add("faults", snippet`${pieces}.map(all, all.filter(fault, ${isKept}))`);
  const newFaults = declareRatchet(variables, faults, snippet`${pieces}[1].exists(fault, ${isRest})`);
  const positions = variables.add("positions", data(Array.from({ length: MOST_FINDINGS }, (_, index) => index)));
  const first = variables.addKnown(
    "firstFaults",
    snippet`[${positions}.map(i, i < size(${newFaults}), ${newFaults}[i])].map(first,
      ${positions}.map(i, i < size(first) && first.indexOf(first[i]) == i, first[i]))[0]`,
  );
  const parts = snippet`parts`;
  const text = hint ? snippet`parts[1] + ${hint(parts)}` : snippet`parts[1]`;
  const findings = variables.addKnown(
    "findings",
    snippet`${first}.map(fault, fault.split('\t')).map(parts,
      [parts[0], ${text}].map(raw, ${readable(snippet`raw`)})
        .map(part, part.findAll('[^\\p{C}\\p{Zl}\\p{Zp}]+').join(' ')) + [parts[2]])`,
  );
  const lines = variables.add(
    "lines",
    snippet`${findings}.map(finding, '%s: %s [%s]'.format([${cut(snippet`finding[0]`, LONGEST_PATH)}, ${cut(snippet`finding[1]`, LONGEST_MESSAGE)}, finding[2]]))`,
  );
  const shown = variables.add(
    "shownLines",
    snippet`[${lines}.map(line, size(bytes(line)) + 2)].map(sizes, ${positions}.map(i,
      i < size(sizes) && ${positions}.map(j, j <= i, sizes[j]).sum() <= ${MOST_BYTES[severity]}, ${lines}[i]))[0]`,
  );
  const more = snippet`size(${lines}) - size(${shown}) + (size(${newFaults}) > ${MOST_FINDINGS} ? size(${newFaults}) - ${MOST_FINDINGS} : 0)`;
  const isClean = snippet`size(${newFaults}) == 0`;
  return {
    expression: standsDown ? snippet`${isClean} || ${standsDown}` : isClean,
    message: snippet`${shown}.join('; ') + [${more}].map(more, more > 0, '; and %s more'.format([more])).join()`,
  };
}

/** A fault is old if the old object has it as often, wherever in its lists. Go writes an absent name as "", so that counts as none. */
function declareRatchet(variables: Variables, faults: Node, hasUnseenOldFaults: Node): Node {
  const keyOf = (fault: Node): Node =>
    snippet`${fault}.matches('\\[\\[([0-9]|"")') ? ${fault}.findAll('\\[\\[([0-9]+|"")\\]\\]|\\[|[^[]+').filter(piece, !piece.startsWith('[[')).join() : ${fault}`;
  const keys = variables.add("faultKeys", snippet`${faults}.map(all, all.map(fault, ${keyOf(snippet`fault`)}))`);
  return variables.addKnown(
    "newFaults",
    snippet`oldObject == null ? ${faults}[0] : ${hasUnseenOldFaults} ? [] : ${faults}[0].filter(fault, [${keyOf(snippet`fault`)}].all(key,
      !(key in dyn(${keys}[1])) || size(${keys}[0]) + size(${keys}[1]) <= ${2 * MOST_FAULTS_COUNTED} &&
        size(${keys}[0].filter(other, other == key)) > size(${keys}[1].filter(other, other == key))))`,
  );
}

/** Takes the quotes off values and positions, and cuts long values. Escapes stay, so control characters show as text. */
function readable(raw: Node): Node {
  return snippet`${raw}.findAll('\\["([^"\\\\]|\\\\.)*"\\]|\\[\\[[0-9]+\\]\\]|\\[\b?|[^[]+').map(piece,
    piece.startsWith('["')
      ? (size(piece) > ${LONGEST_VALUE + 4} ? piece.substring(2, ${LONGEST_VALUE + 1}) + '…' : piece.substring(2, size(piece) - 2))
      : piece.startsWith('[[') ? piece.substring(1, size(piece) - 1) : piece == '[\b' ? '[' : piece).join()`;
}

const cut = (text: Node, length: number): Node =>
  snippet`size(${text}) > ${length} ? ${text}.substring(0, ${length - 1}) + '…' : ${text}`;
