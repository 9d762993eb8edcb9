import { InputError } from "../errors.ts";
import { Site } from "../builder/site.ts";

/** Something that the user's code threw, placed at their innermost line. */
export function userCodeError(fallbackPlace: string, thrown: unknown): InputError {
  if (thrown instanceof InputError) return thrown;
  const remedy = "Mend that code. `npx tsc --noEmit` shows type errors, which loading does not check.";
  if (!(thrown instanceof Error)) return new InputError(fallbackPlace, `threw ${String(thrown)}`, remedy);
  const site = new Site(thrown);
  const place = site.positions().length > 0 ? site.toString() : fallbackPlace;
  return new InputError(place, `${thrown.name}: ${thrown.message}`, remedy);
}

/** Runs something that calls the user's code. Whatever that throws becomes an `InputError`. */
export function blameUserCode<T>(fallbackPlace: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw userCodeError(fallbackPlace, error);
  }
}
