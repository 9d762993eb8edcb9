/** Stands for the call of `whileUnchanged` that is under way. */
let period: object | undefined;

/**
 * Runs an action during which no list or map changes, so that what is worked out from one serves every expression.
 * @example whileUnchanged(() => programs.map((program) => program.evaluate({ object })))
 */
export function whileUnchanged<T>(action: () => T): T {
  const outer = period;
  period = {};
  try {
    return action();
  } finally {
    period = outer;
  }
}

/** The same function, which within `whileUnchanged` is called once for each value. */
export function remembering<Key extends object, Answer>(compute: (value: Key) => Answer): (value: Key) => Answer {
  let since = period;
  let known = new WeakMap<Key, Answer>();
  return (value) => {
    if (!period) return compute(value);
    if (since !== period) [since, known] = [period, new WeakMap<Key, Answer>()];
    let answer = known.get(value);
    if (answer === undefined) known.set(value, (answer = compute(value)));
    return answer;
  };
}
