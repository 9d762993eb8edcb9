import { text } from "node:stream/consumers";
import { InputError } from "../errors.ts";
import { isJsonObject, type JsonObject } from "../json.ts";
import { linesOf } from "../lines.ts";
import { ConnectionError, replyOf, type Client, type Reply } from "./client.ts";
import { collectionPath, type Served } from "./discover.ts";
import { metadataOf } from "./stored-object.ts";

type Listed = Pick<Served, "apiVersion" | "kind" | "plural" | "name">;

/** The server answered a list or a watch with an error. */
export class RefusedError extends InputError {
  constructor(
    served: Listed,
    verb: string,
    readonly reply: Pick<Reply, "status" | "message">,
  ) {
    super(served.name, `cannot ${verb} them: ${reply.message}`);
  }
}

export interface ListOptions {
  /** By default all. */
  readonly namespace?: string;
  readonly chunkSize?: number;
}

interface Selection extends ListOptions {
  /** A `fieldSelector` or a `labelSelector`. */
  readonly selectors?: Readonly<Record<string, string>>;
}

export function nameSelector(name: string): Record<string, string> {
  return { fieldSelector: `metadata.name=${name.replace(/[\\,=]/g, "\\$&")}` };
}

const CHUNK_SIZE = 100;
const FRESH_STARTS = 5;
const WATCH_SECONDS = 300;

/** Gives each object of a kind to `visit` once, holding one page at a time. Returns the version to watch from. */
export async function listObjects(
  client: Client,
  served: Listed,
  { namespace, chunkSize = CHUNK_SIZE, selectors }: Selection,
  visit: (object: JsonObject) => Promise<void> | void,
): Promise<string> {
  const seen = new Set<string>();
  let version: string | undefined;
  let token = "";
  for (let freshStarts = 0; ;) {
    const query = new URLSearchParams({
      ...selectors,
      limit: String(chunkSize),
      ...(token !== "" && { continue: token }),
    });
    const reply = await client.call("GET", `${collectionPath(served, namespace)}?${query.toString()}`);
    const { continue: next = "", resourceVersion } = metadataOf(reply.body);
    if (reply.status === 410 && token !== "") {
      // The snapshot has expired. The server usually offers a token that goes on in the current state.
      if (next === "" && ++freshStarts > FRESH_STARTS) throw new RefusedError(served, "list", reply);
      token = next;
      continue;
    }
    if (!reply.ok) throw new RefusedError(served, "list", reply);

    version ??= resourceVersion;
    for (const item of Array.isArray(reply.body.items) ? reply.body.items.filter(isJsonObject) : []) {
      client.signal?.throwIfAborted();
      const { uid } = metadataOf(item);
      if (uid !== undefined && seen.has(uid)) continue;
      if (uid !== undefined) seen.add(uid);
      await visit(typed(served, item));
    }
    if (next === "") return version ?? "";
    token = next;
  }
}

/** For a kind whose objects are few enough to hold at once. */
export async function listAll(client: Client, served: Listed, options: Selection = {}): Promise<JsonObject[]> {
  const objects: JsonObject[] = [];
  await listObjects(client, served, options, (object) => void objects.push(object));
  return objects;
}

/** The current state of one object, or undefined if it is gone. It is listed, so that no right to `get` is needed. */
export async function reread(client: Client, served: Listed, object: JsonObject): Promise<JsonObject | undefined> {
  const { name = "", namespace, uid } = metadataOf(object);
  const named = await listAll(client, served, { namespace, selectors: nameSelector(name) });
  return named.find((item) => metadataOf(item).uid === uid);
}

export interface Change {
  readonly type: "ADDED" | "MODIFIED" | "DELETED" | "BOOKMARK";
  readonly object: JsonObject;
}

/** The changes after a version, until the server ends the watch. An expired version is a `RefusedError` with 410. */
export async function* watchObjects(
  client: Client,
  served: Listed,
  { namespace }: ListOptions,
  resourceVersion: string,
): AsyncGenerator<Change> {
  const query = new URLSearchParams({
    watch: "true",
    allowWatchBookmarks: "true",
    timeoutSeconds: String(WATCH_SECONDS),
    resourceVersion,
  });
  const path = `${collectionPath(served, namespace)}?${query.toString()}`;
  const response = await client.open("GET", path, { timeoutMs: (WATCH_SECONDS + 30) * 1000 });
  try {
    if (response.statusCode !== 200) throw new RefusedError(served, "watch", replyOf(response, await text(response)));
    for await (const line of linesOf(response.setEncoding("utf8"))) {
      const { type, object } = JSON.parse(line) as { type: Change["type"] | "ERROR"; object: JsonObject };
      if (type === "ERROR") {
        throw new RefusedError(served, "watch", { status: Number(object.code), message: object.message as string });
      }
      yield { type, object: typed(served, object) };
    }
  } catch (error) {
    if (error instanceof RefusedError) throw error;
    client.signal?.throwIfAborted();
    throw new ConnectionError(client.server, `the watch of ${served.name} was cut off`);
  } finally {
    response.destroy();
  }
}

/** The items in a list of a built-in kind do not say what they are. */
function typed({ apiVersion, kind }: Listed, item: JsonObject): JsonObject {
  return item.kind === undefined ? { apiVersion, kind, ...item } : item;
}
