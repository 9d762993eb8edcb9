import { createReadStream } from "node:fs";
import { pipeline, type Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { objectOf, objectsIn } from "../../admission/metadata.ts";
import { InputError } from "../../errors.ts";
import { asInputError } from "../../input/files.ts";
import { jsonIn, type JsonObject } from "../../json.ts";
import { linesOf } from "../../lines.ts";
import { counted } from "../../report/describe.ts";

/** Gives each event of an audit log to `visit`, holding one line at a time. Returns notes on what it passed over. */
export async function readLog(file: string, visit: (event: JsonObject) => void): Promise<string[]> {
  const place = file === "-" ? "standard input" : file;
  let [number, hasEvents, strays, firstStray, isCutOff] = [0, false, 0, 0, false];
  try {
    for await (const line of linesOf(open(file).setEncoding("utf8"))) {
      number++;
      if (line.trim() === "") continue;
      const value = jsonIn(line);
      const object = objectOf(value);
      // The webhook backend sends them in batches.
      const events = (object.kind === "EventList" ? objectsIn(object.items) : [object]).filter(isEvent);
      events.forEach(visit);
      isCutOff = value === undefined && line.startsWith("{");
      if (events.length > 0) hasEvents = true;
      else if (strays++ === 0) firstStray = number;
    }
  } catch (error) {
    throw asInputError(place, error);
  }
  // The server may be writing the last line just now.
  const skipped = strays - Number(isCutOff);
  if (skipped === 0) return [];
  if (hasEvents) return [`${place}:${firstStray}: passed over ${counted(skipped, "line")} with no audit event`];
  const remedy = "Give a log with one audit.k8s.io Event on each line, as kube-apiserver writes to --audit-log-path.";
  throw new InputError(`${place}:${firstStray}`, "this is no audit event, and nor is any other line", remedy);
}

function isEvent({ auditID, stage }: JsonObject): boolean {
  return typeof auditID === "string" && typeof stage === "string";
}

function open(file: string): Readable {
  if (file === "-") return process.stdin;
  // The reader of the last stream meets any error.
  return file.endsWith(".gz") ? pipeline(createReadStream(file), createGunzip(), () => {}) : createReadStream(file);
}
