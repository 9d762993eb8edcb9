import { setTimeout as sleep } from "node:timers/promises";
import { isPolicy } from "../admission/index.ts";
import { nameOf, namespaceOf, objectOf, textOf } from "../admission/metadata.ts";
import { InputError } from "../errors.ts";
import type { Json, JsonObject } from "../json.ts";
import { writeYaml } from "../output/write-yaml.ts";
import type { Kind } from "../schema/shape.ts";
import type { ApiResponse, ApiServer } from "./api-server.ts";
import { withMetadata } from "./fixture-request.ts";
import { isDenial } from "./replay-compare.ts";

const ADMISSION_API = "admissionregistration.k8s.io/v1";
const POLICIES = `/apis/${ADMISSION_API}/validatingadmissionpolicies`;
const BINDINGS = `/apis/${ADMISSION_API}/validatingadmissionpolicybindings`;
const NAMESPACES = "/api/v1/namespaces";
const PROBE_LABEL = "vapsmith/probe";
const SETTLE_WITHIN_MS = 300_000;
const APPLY_ATTEMPTS = 4;
const TIMED_OUT = 504;
const CONFLICT = 409;

export const SET_BY_SERVER = { uid: undefined, resourceVersion: undefined, creationTimestamp: undefined };
export const NO_POLICIES: readonly JsonObject[] = [];

type Route = Pick<Kind, "plural" | "scope">;

/** The server does not take something that a request needs. */
export class Refused extends Error {}

export const apiPathOf = (apiVersion: string): string => `/${apiVersion.includes("/") ? "apis" : "api"}/${apiVersion}`;

export function collectionOf({ plural, scope }: Route, object: JsonObject): string {
  const namespace = scope === "Namespaced" ? `/namespaces/${encodeURIComponent(namespaceOf(object))}` : "";
  return `${apiPathOf(textOf(object.apiVersion))}${namespace}/${plural}`;
}

export const pathOf = (route: Route, object: JsonObject): string =>
  `${collectionOf(route, object)}/${encodeURIComponent(nameOf(object))}`;

/** The server works from caches, which follow a write a moment later. */
export async function waitUntil(what: string, isSo: () => Promise<boolean>): Promise<void> {
  const deadline = Date.now() + SETTLE_WITHIN_MS;
  for (let pause = 5; Date.now() < deadline; pause = Math.min(2 * pause, 50)) {
    if (await isSo()) return;
    await sleep(pause);
  }
  throw new InputError("kube-apiserver", `it did not start to go by ${what} in time`);
}

/** Puts a throwaway server into the state that requests assume. */
export class Stage {
  private readonly namespaces = new Set<string>();
  private enforced = NO_POLICIES;
  private probes = 0;

  constructor(readonly server: ApiServer) {}

  /** Unbinds the earlier policies, makes these resources, and waits until the server goes by them. */
  async enforce(resources: readonly JsonObject[]): Promise<void> {
    if (resources === this.enforced) return;
    await this.server.request("DELETE", `${BINDINGS}?labelSelector=!${PROBE_LABEL}`);
    for (const resource of resources) await this.apply(resource);
    await this.settle();
    this.enforced = resources;
  }

  /** The server takes policies in order, and bindings in order, so a new pair shows that all before it are in force. */
  async settle(): Promise<void> {
    const marker = await this.addProbe({ validations: [{ expression: "false" }] });
    await waitUntil("the policies", async () => (await marker("default")).said !== undefined);
  }

  /** Binds a policy for good that sees only the requests of the function that is given back, and warns them. */
  async addProbe(policy: JsonObject, binding: JsonObject = {}): Promise<Probe> {
    const name = `vapsmith-probe-${++this.probes}`;
    const [apiVersion, metadata] = [ADMISSION_API, { name, labels: { [PROBE_LABEL]: name } }];
    const resourceRules = [
      { apiGroups: [""], apiVersions: ["v1"], operations: ["CREATE"], resources: ["podtemplates"] },
    ];
    const matchConstraints = { resourceRules, objectSelector: { matchLabels: metadata.labels } };
    await this.apply({
      apiVersion,
      kind: "ValidatingAdmissionPolicy",
      metadata,
      spec: { ...policy, matchConstraints },
    });
    const spec = { ...binding, policyName: name, validationActions: ["Warn"] };
    await this.apply({ apiVersion, kind: "ValidatingAdmissionPolicyBinding", metadata, spec });
    return async (namespace, annotations = {}) => {
      const template = { spec: { containers: [{ name: "probe", image: "probe" }] } };
      const path = `${NAMESPACES}/${encodeURIComponent(namespace)}/podtemplates?dryRun=All`;
      const { ok, warnings } = await this.server.request("POST", path, {
        metadata: { ...metadata, annotations },
        template,
      });
      return { ok, said: warnings.find((warning) => warning.includes(`'${name}'`))?.replace(/^.*?': /, "") };
    };
  }

  /** Makes a namespace. One that exists is changed only if `wanted` is given. Namespaces are never removed. */
  async namespace(name: string, wanted?: JsonObject): Promise<JsonObject | undefined> {
    if (wanted === undefined && this.namespaces.has(name)) return undefined;
    const namespace = withMetadata({ apiVersion: "v1", kind: "Namespace", ...wanted }, { ...SET_BY_SERVER, name });
    let reply = await this.write("POST", NAMESPACES, namespace);
    const exists = reply.status === CONFLICT;
    if (exists && wanted) reply = await this.write("PUT", `${NAMESPACES}/${encodeURIComponent(name)}`, namespace);
    const stored = exists && !wanted ? undefined : bodyOf(reply);
    this.namespaces.add(name);
    return stored;
  }

  /** Gives what is stored, or throws `Refused`. What a create cannot set is written afterwards. */
  async store(kind: Route & Pick<Kind, "hasStatusSubresource">, object: JsonObject): Promise<JsonObject> {
    if (isNamespace(object)) return objectOf(await this.namespace(nameOf(object), object));
    const path = pathOf(kind, object);
    const { ephemeralContainers, ...spec } = objectOf(object.spec);
    const isDebugged = object.apiVersion === "v1" && object.kind === "Pod" && ephemeralContainers !== undefined;
    const created = withMetadata(isDebugged ? { ...object, spec } : object, SET_BY_SERVER);
    let stored = bodyOf(await this.write("POST", collectionOf(kind, object), created));
    if (isDebugged) {
      stored = bodyOf(await this.write("PATCH", `${path}/ephemeralcontainers`, { spec: { ephemeralContainers } }));
    }
    if (kind.hasStatusSubresource && object.status !== undefined) {
      stored = bodyOf(await this.write("PUT", `${path}/status`, { ...stored, status: object.status }));
    }
    if (objectOf(object.metadata).deletionTimestamp === undefined) return stored;
    await this.write("DELETE", path);
    const { ok, body } = await this.server.request("GET", path);
    if (!ok) throw new Refused("an object that is being deleted stays only if it has a finalizer");
    return body;
  }

  async remove(kind: Route, object: JsonObject): Promise<void> {
    if (isNamespace(object)) return;
    await this.write("PATCH", pathOf(kind, object), { metadata: { finalizers: null } });
    await this.write("DELETE", `${pathOf(kind, object)}?gracePeriodSeconds=0&propagationPolicy=Background`);
  }

  /** A policy under test may deny what the stage itself writes, and is then unbound until the next `enforce`. */
  private async write(method: string, path: string, body?: Json): Promise<ApiResponse> {
    const reply = await this.server.request(method, path, body);
    if (reply.ok || !isDenial(textOf(reply.body.message))) return reply;
    await this.enforce(NO_POLICIES);
    return this.server.request(method, path, body);
  }

  private async apply(resource: JsonObject): Promise<void> {
    const name = nameOf(resource);
    const path = `${isPolicy(resource) ? POLICIES : BINDINGS}/${encodeURIComponent(name)}`;
    // The older versions of the API have the same fields, and are served only on demand.
    const yaml = writeYaml(withMetadata({ ...resource, apiVersion: ADMISSION_API }, NOT_APPLIED));
    for (let attempt = 1; ; attempt++) {
      const query = "?fieldManager=vapsmith&force=true";
      const { ok, status, body } = await this.server.request(
        "PATCH",
        path + query,
        yaml,
        "application/apply-patch+yaml",
      );
      if (ok) return;
      // The server gives a write about half a minute, in which a busy machine may not compile a large policy.
      if (status === TIMED_OUT && attempt < APPLY_ATTEMPTS) continue;
      throw new InputError(name, `the server refuses this: ${textOf(body.message).slice(0, 2000)}`);
    }
  }
}

/** Sends a request to a probe's policy, and gives its message, if any. */
export type Probe = (namespace: string, annotations?: JsonObject) => Promise<{ ok: boolean; said?: string }>;

/** What an export from a cluster, or Kustomize, may have left on a policy. */
const NOT_APPLIED = { ...SET_BY_SERVER, managedFields: undefined, namespace: undefined };

const isNamespace = ({ apiVersion, kind }: JsonObject): boolean => apiVersion === "v1" && kind === "Namespace";

function bodyOf({ ok, body }: ApiResponse): JsonObject {
  if (!ok) throw new Refused(textOf(body.message));
  return body;
}
