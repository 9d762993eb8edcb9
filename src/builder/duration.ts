import { EMPTY_TEXT, and, call, choose, constant, double, guard, method } from "../terms/build.ts";
import type { Term } from "../terms/term.ts";

export const DURATION = constant("^[-+]?(0|(([0-9]+[.]?[0-9]*|[.][0-9]+)([nuµμm]?s|m|h))+)$");

// Few enough digits and parts that CEL's duration() cannot overflow.
const part = (digits: number, unit: string): string => `0*[0-9]{0,${digits}}([.][0-9]*)?${unit}`;
const IN_RANGE = constant(`^[-+]?(0|(${part(5, "h")}|${part(7, "m")}|${part(9, "s")}|${part(12, "[nuµμm]s")}){1,8})$`);
const LONGEST_SECONDS = 9_223_372_036;

export function secondsOf(text: Term): Term {
  const isDuration = method(text, "matches", DURATION);
  const printed = call("string", call("duration", text));
  const exact = call("double", method(printed, "replace", constant("s"), EMPTY_TEXT));
  const huge = choose(method(text, "startsWith", constant("-")), double(-LONGEST_SECONDS), double(LONGEST_SECONDS));
  return guard(and(isDuration, method(text, "matches", IN_RANGE)), exact, choose(isDuration, huge, double(0)));
}
