import { INT_OVERFLOW } from "./numbers.ts";
import { Box, CelError, type Value } from "./value.ts";

export const SECOND: bigint = 1_000_000_000n;
const FIRST_SECOND = -62135596800n;
const LAST_SECOND = 253402300799n;

export class Duration extends Box {
  readonly typeName: string = "google.protobuf.Duration";

  constructor(readonly nanoseconds: bigint) {
    super();
  }

  equals(other: Value): boolean {
    return other instanceof Duration && other.nanoseconds === this.nanoseconds;
  }

  /** As a fraction of `unit`, rounded as Go's `Seconds` and `Hours` round it. */
  in(unit: bigint): number {
    return Number(this.nanoseconds / unit) + Number(this.nanoseconds % unit) / Number(unit);
  }

  toString(): string {
    const seconds = this.in(SECOND);
    const text = String(seconds);
    return `${text.includes("e") ? seconds.toFixed(9).replace(/0+$/, "") : text}s`;
  }
}

export class Timestamp extends Box {
  readonly typeName: string = "google.protobuf.Timestamp";

  constructor(
    /** Since 1970. */
    readonly nanoseconds: bigint,
    /** Seconds east of UTC. Only its text shows it. */
    readonly offset: number,
  ) {
    super();
  }

  get seconds(): number {
    return Number((this.nanoseconds - this.fraction) / SECOND);
  }

  get fraction(): bigint {
    return ((this.nanoseconds % SECOND) + SECOND) % SECOND;
  }

  equals(other: Value): boolean {
    return other instanceof Timestamp && other.nanoseconds === this.nanoseconds;
  }

  toString(): string {
    const clock = new Date((this.seconds + this.offset) * 1000).toISOString().slice(0, -".000Z".length);
    const fraction = `.${this.fraction.toString().padStart(9, "0")}`.replace(/\.?0*$/, "");
    const minutes = Math.abs(this.offset) / 60;
    const zone = [Math.floor(minutes / 60), minutes % 60].map((part) => String(part).padStart(2, "0")).join(":");
    return clock.replace(/^\+0/, "") + fraction + (this.offset === 0 ? "Z" : (this.offset < 0 ? "-" : "+") + zone);
  }
}

export function duration(nanoseconds: bigint): Duration | CelError {
  return BigInt.asIntN(64, nanoseconds) === nanoseconds ? new Duration(nanoseconds) : INT_OVERFLOW;
}

export function timestamp(nanoseconds: bigint, offset: number): Timestamp | CelError {
  const fits = nanoseconds >= FIRST_SECOND * SECOND && nanoseconds < (LAST_SECOND + 1n) * SECOND;
  return fits ? new Timestamp(nanoseconds, offset) : new CelError("timestamp overflow");
}

const UNITS = new Map(
  Object.entries({ ns: 1, us: 1e3, µs: 1e3, μs: 1e3, ms: 1e6, s: 1e9, m: 60e9, h: 3600e9 }), //
);

/** Go's `time.ParseDuration`. */
export function parseDuration(text: string): Duration | undefined {
  const body = text.replace(/^[-+]/, "");
  if (body === "0") return new Duration(0n);
  const part = /(\d*)(?:\.(\d*))?([^\d.]*)/y;
  let total = 0n;
  do {
    const [, whole = "", fraction = "", name = ""] = part.exec(body) ?? [];
    const unit = UNITS.get(name);
    const significant = whole.replace(/^0+/, "");
    if (unit === undefined || whole + fraction === "" || significant.length > 19) return undefined;
    const digits = fraction.slice(0, 18);
    total += BigInt(significant) * BigInt(unit) + BigInt(Math.trunc(Number(digits) * (unit / 10 ** digits.length)));
  } while (part.lastIndex < body.length);
  const result = duration(text.startsWith("-") ? -total : total);
  return result instanceof CelError ? undefined : result;
}

/** Milliseconds since 1970 at the start of a "2025-01-31" day; undefined if there is no such day. */
export function parseDate(text: string): number | undefined {
  const time = /^\d{4}-\d\d-\d\d$/.test(text) ? Date.parse(text) : NaN;
  return !Number.isNaN(time) && new Date(time).toISOString().startsWith(text) ? time : undefined;
}

/** Go's `time.Parse` of RFC 3339, which also takes a one-digit hour and a decimal comma. */
export function parseTimestamp(text: string): Timestamp | CelError | undefined {
  const match = /^(.{10})T(\d\d?):([0-5]\d):([0-5]\d)(?:[.,](\d+))?(?:Z|([-+])(\d\d):(\d\d))$/.exec(text);
  if (!match) return undefined;
  const [, date = "", hour, minute, second, fraction = "", sign, zoneHour = "0", zoneMinute = "0"] = match;
  const day = parseDate(date);
  if (day === undefined || Number(hour) > 23 || Number(zoneHour) > 24 || Number(zoneMinute) > 60) return undefined;
  const offset = (sign === "-" ? -60 : 60) * (Number(zoneHour) * 60 + Number(zoneMinute));
  const seconds = day / 1000 + Number(hour) * 3600 + Number(minute) * 60 + Number(second) - offset;
  return timestamp(BigInt(seconds) * SECOND + BigInt(fraction.slice(0, 9).padEnd(9, "0")), offset);
}
