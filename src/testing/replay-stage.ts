import { setTimeout as sleep } from "node:timers/promises";
import { isPolicy } from "../admission/index.ts";
import { labelsOf, nameOf, namespaceOf, objectOf, textOf } from "../admission/metadata.ts";
import { InputError } from "../errors.ts";
import type { JsonObject } from "../json.ts";
import { writeYaml } from "../output/write-yaml.ts";
import type { Kind } from "../schema/shape.ts";
import type { ApiResponse, ApiServer } from "./api-server.ts";
import { scaleOf, type Submission } from "./fixture-request.ts";
import { withMetadata } from "./replay-plan.ts";

const ADMISSION_API = "admissionregistration.k8s.io/v1";
const POLICIES = `/apis/${ADMISSION_API}/validatingadmissionpolicies`;
const BINDINGS = `/apis/${ADMISSION_API}/validatingadmissionpolicybindings`;
const RBAC_API = "rbac.authorization.k8s.io/v1";
const SETTLE_WITHIN_MS = 300_000;
const APPLY_ATTEMPTS = 4;
const TIMED_OUT = 504;
const SET_BY_SERVER = { uid: undefined, resourceVersion: undefined, creationTimestamp: undefined };

export interface ServerReply {
  readonly ok: boolean;
  readonly message: string;
  readonly warnings: readonly string[];
}

function collectionOf(kind: Kind, object: JsonObject): string {
  const namespace = kind.scope === "Namespaced" ? `/namespaces/${encodeURIComponent(namespaceOf(object))}` : "";
  return `/${kind.group === "" ? "api" : "apis"}/${textOf(object.apiVersion)}${namespace}/${kind.plural}`;
}

const pathOf = (kind: Kind, object: JsonObject): string =>
  `${collectionOf(kind, object)}/${encodeURIComponent(nameOf(object))}`;

/** Puts a throwaway server into the state that fixtures assume, and sends them. */
export class Stage {
  /** What each namespace was last given. */
  private readonly labels = new Map<string, string>();
  private markers = 0;

  constructor(private readonly server: ApiServer) {}

  /** Fixtures are sent as their own users, since a rule may treat an administrator differently. */
  async letAnyoneWrite(kinds: readonly Kind[]): Promise<void> {
    const [apiVersion, metadata] = [RBAC_API, { name: "vapsmith-fixtures" }];
    const rules = kinds.map(({ group, plural }) => ({
      apiGroups: [group],
      resources: [plural, `${plural}/status`, `${plural}/scale`],
      verbs: ["create", "update"],
    }));
    await this.apply(`/apis/${RBAC_API}/clusterroles`, { apiVersion, kind: "ClusterRole", metadata, rules });
    await this.apply(`/apis/${RBAC_API}/clusterrolebindings`, {
      apiVersion,
      kind: "ClusterRoleBinding",
      metadata,
      roleRef: { kind: "ClusterRole", name: metadata.name },
      subjects: [{ kind: "Group", name: "system:authenticated" }],
    });
  }

  /** Removes every binding, makes these resources, and waits until the server goes by them. */
  async enforce(resources: readonly JsonObject[]): Promise<void> {
    await this.server.request("DELETE", BINDINGS);
    for (const resource of resources) await this.apply(isPolicy(resource) ? POLICIES : BINDINGS, resource);
    await this.awaitMarker();
  }

  /** Makes the namespace and stores the old object. Gives what is stored, or else why the server refuses. */
  async prepare({ kind, object, old, namespaceLabels = {} }: Submission): Promise<JsonObject | string | undefined> {
    const metadata = { name: namespaceOf(object), labels: namespaceLabels };
    if (kind.scope === "Namespaced" && this.labels.get(metadata.name) !== JSON.stringify(namespaceLabels)) {
      const reply = await this.tryApply("/api/v1/namespaces", { apiVersion: "v1", kind: "Namespace", metadata });
      if (!reply.ok) return textOf(reply.body.message);
      this.labels.set(metadata.name, JSON.stringify(namespaceLabels));
    }
    if (old === undefined) return undefined;
    let reply = await this.server.request("POST", collectionOf(kind, old), withMetadata(old, SET_BY_SERVER));
    if (reply.ok && kind.hasStatusSubresource && old.status !== undefined) {
      reply = await this.server.request("PUT", `${pathOf(kind, old)}/status`, { ...reply.body, status: old.status });
    }
    if (reply.ok && objectOf(old.metadata).deletionTimestamp !== undefined) {
      await this.server.request("DELETE", pathOf(kind, old));
      reply = await this.server.request("GET", pathOf(kind, old));
      if (!reply.ok) return "an object that is being deleted stays only if it has a finalizer";
    }
    return reply.ok ? reply.body : textOf(reply.body.message);
  }

  async remove({ kind, old }: Submission): Promise<void> {
    if (old === undefined) return;
    await this.server.request("PATCH", pathOf(kind, old), { metadata: { finalizers: null } });
    await this.server.request("DELETE", `${pathOf(kind, old)}?gracePeriodSeconds=0&propagationPolicy=Background`);
  }

  /** As a dry run. */
  async send({ kind, object, subresource, user }: Submission, stored: JsonObject | undefined): Promise<ServerReply> {
    const { resourceVersion, deletionTimestamp } = objectOf(stored?.metadata);
    const whole = withMetadata(object, { ...SET_BY_SERVER, resourceVersion, deletionTimestamp });
    const path = stored ? pathOf(kind, object) + (subresource ? `/${subresource}` : "") : collectionOf(kind, object);
    const headers = {
      "Impersonate-User": user?.username ?? "vapsmith",
      "Impersonate-Group": [...new Set([...(user?.groups ?? []), "system:authenticated"])],
    };
    const yaml = writeYaml(subresource === "scale" ? scaleOf(whole, kind) : whole);
    const method = stored ? "PUT" : "POST";
    const { ok, status, body, warnings } = await this.server.request(
      method,
      `${path}?dryRun=All`,
      yaml,
      "application/yaml",
      headers,
    );
    return { ok, message: ok ? "" : textOf(body.message) || `status ${status}`, warnings };
  }

  /** The server takes policies in order, and bindings in order, so a new pair shows that all before it are in force. */
  private async awaitMarker(): Promise<void> {
    const name = `vapsmith-marker-${++this.markers}`;
    const [apiVersion, metadata] = [ADMISSION_API, { name, labels: { "vapsmith/marker": name } }];
    const resourceRules = [
      { apiGroups: [""], apiVersions: ["v1"], operations: ["CREATE"], resources: ["podtemplates"] },
    ];
    const matchConstraints = { resourceRules, objectSelector: { matchLabels: labelsOf({ metadata }) } };
    const spec = { matchConstraints, validations: [{ expression: "false" }] };
    await this.apply(POLICIES, { apiVersion, kind: "ValidatingAdmissionPolicy", metadata, spec });
    await this.apply(BINDINGS, {
      apiVersion,
      kind: "ValidatingAdmissionPolicyBinding",
      metadata,
      spec: { policyName: name, validationActions: ["Warn"] },
    });
    const probe = { metadata, template: { spec: { containers: [{ name: "marker", image: "marker" }] } } };
    for (const deadline = Date.now() + SETTLE_WITHIN_MS; Date.now() < deadline; await sleep(50)) {
      const { warnings } = await this.server.request(
        "POST",
        "/api/v1/namespaces/default/podtemplates?dryRun=All",
        probe,
      );
      if (warnings.some((warning) => warning.includes(`'${name}'`))) return;
    }
    throw new InputError("kube-apiserver", "it did not start to enforce the policies in time");
  }

  private async apply(collection: string, resource: JsonObject): Promise<void> {
    let reply = await this.tryApply(collection, resource);
    // The server gives a write about half a minute, in which a busy machine may not compile a large policy.
    for (let attempt = 1; reply.status === TIMED_OUT && attempt < APPLY_ATTEMPTS; attempt++) {
      reply = await this.tryApply(collection, resource);
    }
    const { ok, body } = reply;
    if (!ok) throw new InputError(nameOf(resource), `the server refuses this: ${textOf(body.message).slice(0, 2000)}`);
  }

  private tryApply(collection: string, resource: JsonObject): Promise<ApiResponse> {
    const path = `${collection}/${encodeURIComponent(nameOf(resource))}?fieldManager=vapsmith&force=true`;
    return this.server.request("PATCH", path, writeYaml(resource), "application/apply-patch+yaml");
  }
}
