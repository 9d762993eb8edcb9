import { DEFAULT_USER } from "../admission/users.ts";
import { apiVersionOf, objectOf, textOf } from "../admission/metadata.ts";
import { minorOf } from "../cel/versions.ts";
import type { JsonObject } from "../json.ts";
import { writeYaml } from "../output/write-yaml.ts";
import type { ApiResponse, ApiServer } from "./api-server.ts";
import { requestOf, scaleOf, storedFor, type Submission, withMetadata } from "./fixture-request.ts";
import type { ServerReply } from "./replay-compare.ts";
import { collectionOf, pathOf, SET_BY_SERVER } from "./replay-stage.ts";

const BAD_REQUEST = 400;
const POD_GROUPS = ["", "apps", "batch"];
/** Webhooks and aggregated APIs, whose hosts the server calls. */
const CALLING_GROUPS = ["admissionregistration.k8s.io", "apiregistration.k8s.io"];

/** What must be stored for the request. A Pod that something is sent to has no node, so the server dials nothing. */
export function targetOf(submission: Submission): JsonObject | undefined {
  const { kind, name, namespace } = submission;
  if (!kind.sentTo) return storedFor(submission);
  const target = { apiVersion: apiVersionOf(requestOf(submission).resource), metadata: { name, namespace } };
  return kind.plural === "pods" ? { ...target, spec: { containers: [{ name: "main", image: "none" }] } } : target;
}

/** Sends a planned submission as its user, and as a dry run unless it is a CONNECT. */
export async function send(server: ApiServer, submission: Submission, stored?: JsonObject): Promise<ServerReply> {
  const { username, groups = [] } = submission.user ?? DEFAULT_USER;
  const headers = {
    "Impersonate-User": username,
    "Impersonate-Group": groups.length > 0 ? [...groups] : [...DEFAULT_USER.groups],
  };
  const [method, path, object] = httpRequestOf(submission, stored);
  const reply = await server.request(method, path, object && writeYaml(object), "application/yaml", headers);
  const ok = reply.ok || failsAfterAdmission(submission, reply);
  return { ok, message: ok ? "" : textOf(reply.body.message) || `status ${reply.status}`, warnings: reply.warnings };
}

function httpRequestOf(submission: Submission, stored?: JsonObject): [method: string, path: string, body?: JsonObject] {
  const { kind, object, operation, subresource } = submission;
  if (stored === undefined) {
    return ["POST", `${collectionOf(kind, object)}?dryRun=All`, withMetadata(object, SET_BY_SERVER)];
  }
  const path = pathOf(kind, targetOf(submission) ?? stored);
  if (kind.sentTo?.operation === "CONNECT") return ["POST", `${path}/${kind.sentTo.subresource}?${queryOf(object)}`];
  if (kind.sentTo) return ["POST", `${path}/${kind.sentTo.subresource}?dryRun=All`, requestOf(submission).object];
  if (operation === "DELETE") return ["DELETE", `${path}?dryRun=All`];
  const { resourceVersion, deletionTimestamp } = objectOf(stored.metadata);
  const whole = withMetadata(object, { ...SET_BY_SERVER, resourceVersion, deletionTimestamp });
  const body = subresource === "scale" ? scaleOf(whole, kind) : whole;
  return ["PUT", `${path}${subresource ? `/${subresource}` : ""}?dryRun=All`, body];
}

export function whyNotSent(submission: Submission, kubernetes: string): string | undefined {
  const { kind, subresource } = submission;
  if (storedFor(submission) && CALLING_GROUPS.includes(kind.group)) return "not stored, as the server would act on it";
  if (kind.sentTo?.subresource === "proxy") return "not sent, as the server would pass it on";
  if (minorOf(kubernetes) >= 33) return undefined;
  if (subresource === "resize") return "pods/resize is served from Kubernetes 1.33";
  return POD_GROUPS.includes(kind.group) && holdsGatedField(submission.object)
    ? "hostUsers and procMount are dropped before Kubernetes 1.33"
    : undefined;
}

function holdsGatedField(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return "hostUsers" in value || "procMount" in value || Object.values(value).some(holdsGatedField);
}

function queryOf(options: JsonObject): string {
  const query = new URLSearchParams();
  for (const [field, value = null] of Object.entries(options)) {
    if (field === "apiVersion" || field === "kind") continue;
    for (const item of [value].flat()) if (typeof item !== "object") query.append(field, String(item));
  }
  return query.toString();
}

/** The server looks for the kubelet, and for another object of that name, only once the policies have admitted. */
function failsAfterAdmission({ kind }: Submission, { status, body }: ApiResponse): boolean {
  return kind.sentTo?.operation === "CONNECT" ? status === BAD_REQUEST : body.reason === "AlreadyExists";
}
