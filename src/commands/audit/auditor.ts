import { kindOf, PolicyError } from "../../admission/index.ts";
import { KUBERNETES_VERSIONS, newerVersionNote } from "../../cel/versions.ts";
import { verdictOf, withFindings } from "../check/index.ts";
import type { PolicySet } from "../../input/policy-set.ts";
import { InputError } from "../../errors.ts";
import type { JsonObject } from "../../json.ts";
import type { Client } from "../../cluster/client.ts";
import type { Served } from "../../cluster/discover.ts";
import { dryRunPods, notCheckedNote } from "../../cluster/dry-run-pods.ts";
import { reread, type ListOptions } from "../../cluster/list-objects.ts";
import { RecordError, Recorder, type RecordKind } from "../../cluster/record.ts";
import { digest, metadataOf, specOf, type StoredResult } from "../../cluster/stored-object.ts";
import { MODE_LABEL } from "../../output/bindings.ts";
import { type ArgoOptions, FINISHED, isFinished, listsForDefaults } from "./argo.ts";
import { type Basis, basisOf, type BasisOptions } from "./basis.ts";
import { newFindings } from "./new-findings.ts";

export interface AuditOptions extends BasisOptions, ListOptions, ArgoOptions {
  readonly record?: readonly RecordKind[];
}

const NOTHING_NEW = "objects whose findings the installed policies report too";
const NAMESPACE_KEPT_MS = 60_000;
const WRITE_ATTEMPTS = 8;

/** Judges stored objects as if they were new, and records what it finds. A single audit and a watch share it. */
export class Auditor {
  /** How many objects got no result, by the kind of object. */
  readonly leftOut = new Map<string, number>();
  readonly #recorder?: Recorder;
  readonly #namespaces = new Map<string, { object?: JsonObject; until: number }>();
  /** In a watch most changes are to the status, and need no new verdict. */
  readonly #verdicts?: Map<string, { input: string; result: StoredResult }>;
  readonly #said = new Set<string>();

  private constructor(
    readonly client: Client,
    readonly kinds: readonly Served[],
    private readonly basis: Basis,
    private readonly options: AuditOptions,
    isWatching: boolean,
  ) {
    if (options.record?.length) this.#recorder = new Recorder(client, options.record, isWatching);
    if (isWatching) this.#verdicts = new Map();
  }

  static async start(
    client: Client,
    policies: PolicySet,
    options: AuditOptions,
    isWatching: boolean,
  ): Promise<Auditor> {
    const minor = await client.minorVersion();
    const kubernetes = options.kubernetes ?? KUBERNETES_VERSIONS.find((known) => known === minor);
    const versionNote = kubernetes === undefined ? newerVersionNote(minor ?? "") : undefined;
    if (versionNote !== undefined) options.onNote?.(versionNote);
    const onError = (error: InputError): void => {
      // Without one of the policies, a condition that still holds would be removed.
      if (options.record?.includes("conditions")) throw error;
      options.onError?.(error);
    };
    const basis = await basisOf(client, policies, { ...options, kubernetes, onError });
    const { served, missing, errors } = basis;
    for (const error of errors) options.onError?.(error);
    if (missing.length > 0) options.onNote?.(`skipped, as the cluster does not have them: ${missing.join(", ")}`);
    const clusterWide = options.namespace === undefined ? [] : served.filter(({ isNamespaced }) => !isNamespaced);
    if (clusterWide.length > 0) {
      options.onNote?.(`skipped without --all-namespaces: ${clusterWide.map(({ name }) => name).join(", ")}`);
    }
    const kinds = served.filter((each) => !clusterWide.includes(each));
    const lists = await listsForDefaults(client, basis.policies.resources, kinds, options);
    if (lists) options.onMissingLists?.(lists);
    return new Auditor(client, kinds, basis, options, isWatching);
  }

  /** Undefined for an object that is left out, that could not be judged, or that was deleted meanwhile. */
  async audit(served: Served, stored: JsonObject): Promise<StoredResult | undefined> {
    let object: JsonObject | undefined = stored;
    for (let attempt = 1; object !== undefined; attempt++) {
      const finished = isFinished(object);
      if (finished && !this.options.includeFinished) return this.#leaveOut(FINISHED);
      const result = await this.#judged(served, object);
      if (result === undefined || this.#recorder === undefined || finished) return result;
      try {
        if ((await this.#recorder.record(served, object, result)) === "done") return result;
        if (attempt === WRITE_ATTEMPTS)
          throw new RecordError(placeOf(object), "cannot write a condition: it keeps changing");
      } catch (error) {
        if (!(error instanceof RecordError)) throw error;
        // A missing right would otherwise be reported for every object.
        if (this.#isNew(`${error.place} ${error.problem.replace(/"[^"]*"/, "")}`)) this.options.onError?.(error);
        return result;
      }
      await this.client.pause(Math.random() * 20 * attempt);
      object = await reread(this.client, served, object);
    }
    return undefined;
  }

  forget(uid: string): void {
    this.#verdicts?.delete(uid);
    this.#recorder?.forget(uid);
  }

  async #judged(served: Served, object: JsonObject): Promise<StoredResult | undefined> {
    const { uid, namespace, labels, annotations, ownerReferences } = metadataOf(object);
    const namespaceObject = namespace === undefined ? undefined : await this.#namespace(namespace);
    const namespaceLabels = metadataOf(namespaceObject ?? {}).labels;
    const input = this.#verdicts && digest(specOf(object), labels, annotations, ownerReferences, namespaceLabels);
    const known = this.#verdicts?.get(uid ?? "");
    if (known && known.input === input) return known.result;

    const { group, version } = kindOf(served);
    const resource = { group, version, resource: served.plural };
    const request = { object, resource, namespaceObject };
    const { judge, baseline } = this.basis;
    let result: StoredResult;
    try {
      result = { ...judge(request), namespace, apiVersion: served.apiVersion, uid };
      if (baseline && result.findings.length > 0) {
        const findings = newFindings(result.findings, baseline(request).findings);
        if (findings.length === 0) return this.#leaveOut(NOTHING_NEW);
        result = { ...result, findings, verdict: verdictOf(findings) };
      }
    } catch (error) {
      if (error instanceof PolicyError) throw error;
      const cause = error instanceof InputError ? error.problem : String(error);
      this.options.onError?.(new InputError(placeOf(object), `cannot be judged: ${cause}`));
      return undefined;
    }
    const mode = namespaceLabels?.[MODE_LABEL];
    if (this.options.dryRunPods && mode !== "off") result = await this.#withPods(object, result, mode === "warn");
    if (input !== undefined) this.#verdicts?.set(uid ?? "", { input, result });
    return result;
  }

  async #withPods(object: JsonObject, result: StoredResult, onlyWarns: boolean): Promise<StoredResult> {
    const { findings, notChecked } = await dryRunPods(this.client, this.basis.policies.pods, object, result);
    for (const each of notChecked) this.options.onNote?.(notCheckedNote(result, each));
    const graded = onlyWarns ? findings.map((finding) => ({ ...finding, severity: "warn" as const })) : findings;
    return { ...result, ...withFindings(result, graded), ...(notChecked.length > 0 && { notChecked }) };
  }

  /** Bindings select by a namespace's labels. */
  async #namespace(name: string): Promise<JsonObject | undefined> {
    const known = this.#namespaces.get(name);
    if (known && known.until > Date.now()) return known.object;
    const reply = await this.client.call("GET", `/api/v1/namespaces/${encodeURIComponent(name)}`);
    if (!reply.ok && reply.status !== 404 && this.#isNew("namespaces")) {
      this.options.onNote?.(`namespaces' labels, such as ${MODE_LABEL}, are not taken into account: ${reply.message}`);
    }
    const object = reply.ok ? reply.body : known?.object;
    this.#namespaces.set(name, { object, until: Date.now() + NAMESPACE_KEPT_MS });
    return object;
  }

  #leaveOut(what: string): undefined {
    this.leftOut.set(what, (this.leftOut.get(what) ?? 0) + 1);
  }

  #isNew(topic: string): boolean {
    return this.#said.size < this.#said.add(topic).size;
  }
}

function placeOf(object: JsonObject): string {
  const { namespace, name } = metadataOf(object);
  return `${object.kind as string} ${namespace === undefined ? "" : `${namespace}/`}${name}`;
}
