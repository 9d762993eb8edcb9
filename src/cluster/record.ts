import { InputError } from "../errors.ts";
import { isJsonObject, type Json, type JsonObject } from "../json.ts";
import { valueAt } from "../schema/value-at.ts";
import type { Client, Reply } from "./client.ts";
import { ConditionSchemas } from "./condition-schema.ts";
import { collectionPath, type Served } from "./discover.ts";
import { POD_RULE } from "./dry-run-pods.ts";
import { digest, metadataOf, specOf, type StoredResult } from "./stored-object.ts";

export const RECORDS = ["events", "conditions"] as const;
export type RecordKind = (typeof RECORDS)[number];

const INVALID_SPEC = "InvalidSpec";
/** Starts the message of our condition, which tells it from a controller's of the same type. */
const SIGNATURE = "vapsmith: ";
/** The most that the server takes for an Event's message is 1,024 bytes. */
const LONGEST_MESSAGE = 1000;
const EVENTS = { apiVersion: "v1", plural: "events" };

/** The server refused to store an Event or a condition. */
export class RecordError extends InputError {}

/** Writes a Warning Event and a status condition, both `InvalidSpec`, for an object that would be denied. */
export class Recorder {
  readonly #schemas: ConditionSchemas;
  /** For each object that this process has seen, the faulty spec that it last recorded, or "" for a sound one. */
  readonly #recorded = new Map<string, string>();

  constructor(
    private readonly client: Client,
    private readonly records: readonly RecordKind[],
    /** Whether objects will be met again, as in a watch. */
    private readonly remembers: boolean,
  ) {
    this.#schemas = new ConditionSchemas(client);
  }

  /** "stale" means that the object has changed since it was read, and must be read and judged again. */
  async record(served: Served, object: JsonObject, result: StoredResult): Promise<"done" | "stale"> {
    const { uid = "", generation, deletionTimestamp } = metadataOf(object);
    if (deletionTimestamp !== undefined) return "done";
    if (result.verdict !== "deny") {
      if (this.remembers) this.#recorded.set(uid, "");
      return this.#clear(served, object, result);
    }

    const message = messageOf(result);
    // Without a status subresource, status writes raise the generation too.
    const state = digest(uid, specOf(object), message, served.hasStatusSubresource && generation);
    const earlier = this.#recorded.get(uid);
    if (earlier === state) return "done";

    // An Event's name follows from the spec, so a later run finds it taken. A change that we saw happen always counts.
    const event = (records: readonly RecordKind[]): JsonObject =>
      eventFor(
        object,
        message,
        digest(state, records.toSorted(), earlier !== undefined && !served.hasStatusSubresource && generation),
      );
    const wantsEvent = this.records.includes("events");
    try {
      if (this.records.includes("conditions")) {
        const wasRecorded = async (): Promise<boolean> =>
          wantsEvent && (await this.#post(event(this.records), "&dryRun=All")).status === 409;
        if ((await this.#mark(served, object, message, wasRecorded)) === "stale") return "stale";
      }
    } catch (error) {
      if (error instanceof RecordError && wantsEvent) await this.#announce(served, event(["events"]));
      throw error;
    }
    if (wantsEvent) await this.#announce(served, event(this.records));
    if (this.remembers) this.#recorded.set(uid, state);
    return "done";
  }

  forget(uid: string): void {
    this.#recorded.delete(uid);
  }

  async #mark(
    served: Served,
    object: JsonObject,
    message: string,
    wasRecorded: () => Promise<boolean>,
  ): Promise<"done" | "stale"> {
    const conditions = conditionsOf(object);
    const existing = conditions?.find((condition) => valueAt(condition, ["type"]) === INVALID_SPEC);
    if (conditions === undefined) return "done";
    if (existing !== undefined && (!isOurs(existing) || existing.message === message)) return "done";

    const schema = await this.#schemas.of(served);
    const hasStatus = served.hasStatusSubresource || isJsonObject(object.status);
    if (schema === "none" || (schema === "undeclared" && !hasStatus)) return "done";
    // If it was written for this spec and is gone, the controller has dropped it, and has the last word.
    if (existing === undefined && (await wasRecorded())) return "done";

    const now = timestamp();
    const fields = Object.entries({
      type: INVALID_SPEC,
      status: "True",
      reason: INVALID_SPEC,
      message,
      lastTransitionTime: existing?.lastTransitionTime ?? now,
      lastUpdateTime: now,
    });
    const ours = Object.fromEntries(fields.filter(([name]) => typeof schema === "string" || schema.includes(name)));
    return this.#write(
      served,
      object,
      existing ? conditions.map((each) => (each === existing ? ours : each)) : [...conditions, ours],
    );
  }

  /** The condition is removed, not set to False: Argo Rollouts reads even that as Degraded. */
  async #clear(served: Served, object: JsonObject, { notChecked }: StoredResult): Promise<"done" | "stale"> {
    const conditions = conditionsOf(object) ?? [];
    const ours = conditions.find(isOurs);
    if (ours === undefined || !this.records.includes("conditions")) return "done";
    // A dry run that gave no verdict does not show that the pod is mended.
    if (notChecked && ours.message.includes(`[${POD_RULE}]`)) return "done";
    return this.#write(
      served,
      object,
      conditions.filter((condition) => !isOurs(condition)),
    );
  }

  async #write(served: Served, object: JsonObject, conditions: Json[]): Promise<"done" | "stale"> {
    const { name = "", namespace, resourceVersion } = metadataOf(object);
    const path = `${collectionPath(served, namespace)}/${encodeURIComponent(name)}${served.hasStatusSubresource ? "/status" : ""}`;
    const reply = await this.client.call("PATCH", `${path}?fieldManager=vapsmith`, {
      // With the version that was read, the server refuses the patch if anyone has written since.
      body: { metadata: { resourceVersion }, status: { conditions } },
      contentType: "application/merge-patch+json",
    });
    if (reply.ok || reply.status === 404) return "done";
    if (reply.status === 409) return "stale";
    throw new RecordError(served.name, `cannot write a condition: ${reply.message}`);
  }

  async #announce(served: Served, event: JsonObject): Promise<void> {
    const reply = await this.#post(event);
    if (!reply.ok && reply.status !== 409)
      throw new RecordError(served.name, `cannot write an Event: ${reply.message}`);
  }

  #post(event: JsonObject, query = ""): Promise<Reply> {
    const path = collectionPath(EVENTS, metadataOf(event).namespace);
    return this.client.call("POST", `${path}?fieldManager=vapsmith${query}`, { body: event });
  }
}

/** Undefined where the status holds something else than a list of conditions, which must not be overwritten. */
function conditionsOf({ status }: JsonObject): Json[] | undefined {
  const conditions = isJsonObject(status) ? (status.conditions ?? []) : status == null ? [] : undefined;
  return Array.isArray(conditions) ? conditions : undefined;
}

function isOurs(condition: Json): condition is JsonObject & { message: string } {
  if (!isJsonObject(condition) || condition.type !== INVALID_SPEC) return false;
  return typeof condition.message === "string" && condition.message.startsWith(SIGNATURE);
}

function messageOf({ findings }: StoredResult): string {
  const texts = findings
    .filter(({ severity }) => severity === "deny")
    .map(
      ({ path, message, rule, policy }) =>
        `${cut(path === undefined ? message : `${path}: ${message}`)} [${rule ?? policy}]`,
    );
  const joined = (count: number): string =>
    SIGNATURE + texts.slice(0, count).join("; ") + (count < texts.length ? ` (+${texts.length - count} more)` : "");
  let count = 1;
  while (count < texts.length && Buffer.byteLength(joined(count + 1)) <= LONGEST_MESSAGE) count++;
  return joined(count);
}

function cut(text: string): string {
  const bytes = Buffer.from(text.replace(/\p{Cc}+/gu, " "));
  return bytes.length > 700
    ? `${bytes
        .subarray(0, 700)
        .toString()
        .replace(/\uFFFD$/, "")}…`
    : bytes.toString();
}

function eventFor(object: JsonObject, message: string, id: string): JsonObject {
  const { name = "", namespace, uid, resourceVersion } = metadataOf(object);
  const prefix =
    name
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.join("-")
      .slice(0, 200)
      .replace(/-$/, "") ?? "object";
  const now = timestamp();
  return {
    apiVersion: "v1",
    kind: "Event",
    // Kubernetes keeps the Events of cluster-scoped objects in "default".
    metadata: { name: `${prefix}.${id}`, namespace: namespace ?? "default" },
    involvedObject: { apiVersion: object.apiVersion, kind: object.kind, name, namespace, uid, resourceVersion },
    type: "Warning",
    reason: INVALID_SPEC,
    message,
    source: { component: "vapsmith" },
    reportingComponent: "vapsmith",
    firstTimestamp: now,
    lastTimestamp: now,
    count: 1,
  };
}

function timestamp(): string {
  return new Date().toISOString().replace(/\.\d+/, "");
}
