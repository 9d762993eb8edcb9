// The variables of a generated policy that other code finds by name.

export const KNOWN = {
  /** The pack's site lists. */
  options: "options",
  /** Lets every rule run without a closer look at the cost. */
  isSmall: "isSmall",
  /** In the size policy, true if the others skip nothing. */
  isComplete: "isComplete",
  /** How many lines of faults are looked at. */
  mostLines: "mostLines",
  /** The faults that the old object lacks, as raw text. */
  newFaults: "newFaults",
  /** Those of them that are put into words. */
  firstFaults: "firstFaults",
  /** `[path, message, rule]` for each of the first faults. */
  findings: "findings",
} as const;
