import { DURATION, INT, STRING, TIMESTAMP } from "../types.ts";
import { goQuote } from "../values/text.ts";
import { type Duration, SECOND, type Timestamp } from "../values/time.ts";
import { CelError, type Result } from "../values/value.ts";
import { type Library, method } from "./library.ts";

const DAY = 86_400_000;

const PARTS: Readonly<Record<string, (clock: Date) => number>> = {
  getFullYear: (clock) => clock.getUTCFullYear(),
  getMonth: (clock) => clock.getUTCMonth(),
  getDayOfYear: (clock) => (clock.getTime() - new Date(clock).setUTCMonth(0, 1)) / DAY,
  getDayOfMonth: (clock) => clock.getUTCDate() - 1,
  getDate: (clock) => clock.getUTCDate(),
  getDayOfWeek: (clock) => clock.getUTCDay(),
  getHours: (clock) => clock.getUTCHours(),
  getMinutes: (clock) => clock.getUTCMinutes(),
  getSeconds: (clock) => clock.getUTCSeconds(),
  getMilliseconds: (clock) => clock.getUTCMilliseconds(),
};

const UNITS = { getHours: 3600n * SECOND, getMinutes: 60n * SECOND, getSeconds: SECOND };

/** Intl also takes bare offsets, names in the wrong case and abbreviations such as PST. The server needs a file. */
const ONLY_IN_INTL = /(?:^|\/)[^A-Z]|[A-Z]{4}|^(?!CET|EET|EST|GMT|HST|MET|MST|PRC|ROC|ROK|UCT|WET)[A-Z]{3}$/;

const zones = new Map<string, Intl.DateTimeFormat>();

function namedZone(name: string): Intl.DateTimeFormat | undefined {
  if (zones.has(name)) return zones.get(name);
  try {
    const zone = new Intl.DateTimeFormat("en-US", { timeZone: name, timeZoneName: "longOffset" });
    const resolved = zone.resolvedOptions().timeZone;
    if (ONLY_IN_INTL.test(name) || (resolved !== name && resolved.toLowerCase() === name.toLowerCase()))
      return undefined;
    zones.set(name, zone);
    return zone;
  } catch {
    return undefined;
  }
}

/** Seconds east of UTC, for a name such as "Europe/Paris" or an offset such as "-08:00". */
function offsetOf(zone: string, seconds: number): number | CelError {
  const colon = zone.indexOf(":");
  if (colon >= 0) {
    const parts = [zone.slice(0, colon), zone.slice(colon + 1)];
    const bad = parts.find((part) => !/^[-+]?\d{1,9}$/.test(part));
    if (bad !== undefined) return new CelError(`strconv.Atoi: parsing ${goQuote(bad)}: invalid syntax`);
    return Number(parts[0]) * 3600 + Number(parts[1]) * (zone.startsWith("-") ? -60 : 60);
  }
  if (zone === "" || zone === "UTC" || zone === "Local") return 0;
  if (/\.\.|^[/\\]/.test(zone)) return new CelError("time: invalid location name");
  const text = namedZone(zone)?.format(seconds * 1000);
  if (text === undefined) return new CelError(`unknown time zone ${zone}`);
  const [, sign, hours = "0", minutes = "0", rest = "0"] = /GMT([-+])(\d+):(\d+)(?::(\d+))?/.exec(text) ?? [];
  return (sign === "-" ? -1 : 1) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(rest));
}

function read(part: (clock: Date) => number, time: Timestamp, zone: string): Result {
  const offset = offsetOf(zone, time.seconds);
  if (offset instanceof CelError) return offset;
  return part(new Date((time.seconds + offset) * 1000 + Number(time.fraction / 1_000_000n)));
}

export const calendar: Library = {
  since: 0,
  overloads: () => [
    ...Object.entries(PARTS).flatMap(([name, part]) => [
      method(name, [TIMESTAMP], INT, (time: Timestamp) => read(part, time, "UTC")),
      method(name, [TIMESTAMP, STRING], INT, (time: Timestamp, zone: string) => read(part, time, zone)),
    ]),
    ...Object.entries(UNITS).map(([name, unit]) =>
      method(name, [DURATION], INT, (span: Duration) => Math.trunc(span.in(unit)) + 0),
    ),
    method("getMilliseconds", [DURATION], INT, (span: Duration) => Number(span.nanoseconds / 1_000_000n)),
  ],
};
