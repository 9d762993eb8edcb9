const DELAY_MS = 1000;
const INTERVAL_MS = 100;

export interface ProgressLine {
  /** The text is asked for only when it is due to be shown. */
  update(text: () => string): void;
  clear(): void;
}

/** A line that rewrites itself. It appears only on a terminal, and only once a run has lasted a second. */
export function progressLine(
  stream: { readonly isTTY?: boolean; write(text: string): unknown },
  now: () => number = Date.now,
): ProgressLine {
  let due = stream.isTTY === true ? now() + DELAY_MS : Infinity;
  let isShown = false;
  return {
    update(text) {
      if (now() < due) return;
      [due, isShown] = [now() + INTERVAL_MS, true];
      stream.write(`\r${text()}\x1b[K`);
    },
    clear() {
      if (isShown) stream.write("\r\x1b[K");
      isShown = false;
    },
  };
}
