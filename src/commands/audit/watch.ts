import type { PolicySet } from "../../input/policy-set.ts";
import { InputError } from "../../errors.ts";
import type { JsonObject } from "../../json.ts";
import { Auditor, type AuditOptions } from "./auditor.ts";
import { ConnectionError, type Client } from "../../cluster/client.ts";
import type { Served } from "../../cluster/discover.ts";
import { listObjects, RefusedError, watchObjects } from "../../cluster/list-objects.ts";
import { digest, metadataOf, type StoredResult } from "../../cluster/stored-object.ts";

export interface WatchOptions extends AuditOptions {
  /** An object has findings that differ from its last ones. A mended object has none. */
  readonly onChange: (result: StoredResult) => void;
}

const LONGEST_PAUSE_MS = 30_000;
/** Verdicts also depend on the labels of namespaces, which are not watched. */
const RELIST_AFTER_MS = 30 * 60_000;

/**
 * Audits a cluster, and then every change, until the client's signal is aborted or no kind can be watched. It outlasts
 * lost connections and expired watches. Rejected credentials end it with an `InputError`.
 */
export async function watchCluster(client: Client, policies: PolicySet, options: WatchOptions): Promise<void> {
  try {
    const auditor = await Auditor.start(client, policies, options, true);
    if (auditor.kinds.length === 0)
      throw new InputError(client.server, "it has none of the kinds that the policies judge");
    await Promise.all(auditor.kinds.map((served) => new KindWatch(auditor, served, options).run()));
  } catch (error) {
    if (!client.signal?.aborted) throw error;
  }
}

class KindWatch {
  /** A hash of each object's findings, as last told. */
  readonly #told = new Map<string, string>();
  #version?: string;
  #listedAt = 0;
  /** The server has let this watch begin, so a refusal may be that of a server that is starting. */
  #wasAllowed = false;
  #failures = 0;

  constructor(
    private readonly auditor: Auditor,
    private readonly served: Served,
    private readonly options: WatchOptions,
  ) {}

  async run(): Promise<void> {
    const { client } = this.auditor;
    for (;;) {
      try {
        if (Date.now() - this.#listedAt > RELIST_AFTER_MS) this.#version = undefined;
        await this.#watch((this.#version ??= await this.#list()));
        this.#failures = 0;
      } catch (error) {
        if (!(error instanceof RefusedError || error instanceof ConnectionError)) throw error;
        const status = error instanceof RefusedError ? error.reply.status : undefined;
        if (status === 403 && !this.#wasAllowed) return this.options.onError?.(error);
        // After a restart the server may not know the version, whichever way it says so.
        if (status !== undefined) this.#version = undefined;
        if (status !== 410 && this.#failures === 1) this.options.onNote?.(`${error.message}; trying again`);
        if (status === undefined) this.#wasAllowed = true;
        this.#failures++;
      }
      await client.pause(Math.min(250 * 2 ** this.#failures, LONGEST_PAUSE_MS) * (0.5 + Math.random() / 2));
    }
  }

  async #list(): Promise<string> {
    const gone = new Set(this.#told.keys());
    const version = await listObjects(this.auditor.client, this.served, this.options, async (object) => {
      gone.delete(metadataOf(object).uid ?? "");
      await this.#visit(object);
    });
    for (const uid of gone) this.#forget(uid);
    if (this.#listedAt === 0) this.options.onNote?.(`watching ${this.served.name}`);
    this.#listedAt = Date.now();
    return version;
  }

  async #watch(from: string): Promise<void> {
    for await (const { type, object } of watchObjects(this.auditor.client, this.served, this.options, from)) {
      const { uid = "", resourceVersion } = metadataOf(object);
      if (type === "DELETED") this.#forget(uid);
      else if (type !== "BOOKMARK") await this.#visit(object);
      [this.#version, this.#wasAllowed, this.#failures] = [resourceVersion, true, 0];
    }
    this.#wasAllowed = true;
  }

  async #visit(object: JsonObject): Promise<void> {
    const result = await this.auditor.audit(this.served, object);
    const uid = metadataOf(object).uid ?? "";
    const findings = result?.findings.length ? digest(result.findings) : "";
    if (result && findings !== (this.#told.get(uid) ?? "")) this.options.onChange(result);
    this.#told.set(uid, findings);
  }

  #forget(uid: string): void {
    this.#told.delete(uid);
    this.auditor.forget(uid);
  }
}
