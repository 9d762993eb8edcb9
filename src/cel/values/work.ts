import { Abort } from "./value.ts";

// The server's cost model misses some work, such as joining two dyn lists or a filter that keeps nothing. There a
// runaway expression meets the request's timeout; here it meets this budget, which lasts a second or two.
const BUDGET = 100_000_000;
/** For a caller who lifts the cost limit, and so expects to wait. */
export const LARGE_BUDGET = 30 * BUDGET;
const LONGEST_LIST = 2_000_000;
const LONGEST_TEXT = 32_000_000;

const meter = { left: BUDGET };

/** Counts steps of roughly one loop turn each. */
export function work(steps: number): void {
  if ((meter.left -= steps) < 0) throw new Abort("operation interrupted: too much work for one expression");
}

/** Starts a new budget, and returns what was left of the one before. */
export function resetWork(to: number = BUDGET): number {
  const before = meter.left;
  meter.left = to;
  return before;
}

export function allowList(length: number): void {
  if (length > LONGEST_LIST) throw new Abort(`operation interrupted: a list of more than ${LONGEST_LIST} items`);
  work(length);
}

export function allowText(length: number): void {
  if (length > LONGEST_TEXT) throw new Abort(`operation interrupted: a string of more than ${LONGEST_TEXT} characters`);
  work(length >> 3);
}
