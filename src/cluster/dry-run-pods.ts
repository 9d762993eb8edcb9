import { kindOf } from "../admission/index.ts";
import type { ExtraVerdict, NotChecked, ObjectResult, ReportedFinding } from "../input/results.ts";
import { isJsonObject, type Json, type JsonObject } from "../json.ts";
import type { Path } from "../input/read-yaml.ts";
import { pathOf } from "../schema/faults.ts";
import type { PodSource } from "../schema/pod-source.ts";
import { valueAt } from "../schema/value-at.ts";
import { buildPods, type BuiltPod } from "./build-pod.ts";
import { type Client, ConnectionError, type Reply } from "./client.ts";

export const POD_RULE = "pod-dry-run";

/** The server allows a chain of webhooks 30 seconds. */
const TIMEOUT_MS = 35_000;
const LONGEST_MESSAGE = 300;

/** Asks the server whether the Pods that an object leads to are valid. Nothing is created. */
export async function dryRunPods(
  client: Client,
  sources: readonly PodSource[],
  object: JsonObject,
  result: ObjectResult,
): Promise<ExtraVerdict> {
  const findings: ReportedFinding[] = [];
  const notChecked: NotChecked[] = [];
  const skipped = valueAt(object, ["metadata", "annotations", "vapsmith/skip"]);
  if (typeof skipped === "string" && skipped.split(/[\s,]+/).includes(POD_RULE)) return { findings, notChecked };

  const { group, kind } = kindOf(object);
  const reported = new Set(result.findings.filter(({ severity }) => severity === "deny").map(({ path }) => path));
  const replies = new Map<string, Reply | string>();
  for (const source of sources.filter((each) => each.group === group && each.kind === kind)) {
    for (const built of buildPods(object, source)) {
      const key = textOf(built.pod);
      const reply = replies.get(key) ?? (await send(client, result.namespace ?? client.namespace, built.pod));
      replies.set(key, reply);
      const verdict = interpret(reply, built, object, source);
      findings.push(...verdict.findings.filter(({ path }) => !reported.has(path)));
      notChecked.push(...verdict.notChecked);
    }
  }
  return { findings, notChecked };
}

/** The reply, or why there is none. */
async function send(client: Client, namespace: string, pod: JsonObject): Promise<Reply | string> {
  const path = `/api/v1/namespaces/${encodeURIComponent(namespace)}/pods?dryRun=All&fieldValidation=Ignore`;
  try {
    return await client.call("POST", path, { body: pod, timeoutMs: TIMEOUT_MS });
  } catch (error) {
    if (error instanceof ConnectionError) return error.problem;
    throw error;
  }
}

function interpret(reply: Reply | string, built: BuiltPod, object: JsonObject, source: PodSource): ExtraVerdict {
  const findings: ReportedFinding[] = [];
  const notChecked: NotChecked[] = [];
  const pass = (reason: string): void => {
    notChecked.push({ path: pathOf(object, built.template), reason: shortened(reason) });
  };

  const causes = typeof reply === "string" ? [] : causesOf(reply);
  if (typeof reply === "string") pass(reply);
  else if (!reply.ok && causes.length === 0) pass(reply.message);
  for (const { field, message } of causes) {
    const segments = built.origin(parseField(field));
    if (segments === undefined) {
      pass(`the fault is in a part that the template does not have: ${field}: ${message}`);
    } else if (
      source.placeholder !== undefined &&
      dependsOnTag(source.placeholder, built, message, valueAt(object, segments))
    ) {
      pass(`the operator fills in a tag first: ${field}: ${message}`);
    } else {
      const path = pathOf(object, segments);
      findings.push({ rule: POD_RULE, severity: "deny", path, segments, message: shortened(message) });
    }
  }
  return { findings, notChecked };
}

/** A name that is not found may be one that a tag elsewhere in the pod becomes. */
function dependsOnTag(tag: string, { pod }: BuiltPod, message: string, value: Json | undefined): boolean {
  const context = message.startsWith("Not found") ? valueAt(pod, ["spec", "volumes"]) : value;
  return message.includes(tag) || textOf(context).includes(tag);
}

/** What Pod validation itself refused. A policy's or a webhook's denial can be a 422 too, but is worded otherwise. */
function causesOf({ status, body, message }: Reply): { field: string; message: string }[] {
  const causes = valueAt(body, ["details", "causes"]);
  if (status !== 422 || !/^Pod ".*?" is invalid/.test(message) || !Array.isArray(causes)) return [];
  return causes.filter(isJsonObject).flatMap(({ field, message }) => {
    return typeof field === "string" && field !== "" && typeof message === "string" ? [{ field, message }] : [];
  });
}

/** `spec.containers[0].resources.limits[example.com/gpu]` as keys and positions. */
function parseField(field: string): Path {
  return [...field.matchAll(/\[([^\]]*)\]|([^.[\]]+)/g)].map(([, inBrackets, name]) =>
    inBrackets !== undefined && /^\d+$/.test(inBrackets) ? Number(inBrackets) : (inBrackets ?? name ?? ""),
  );
}

function textOf(value: Json | undefined): string {
  return JSON.stringify(value ?? null, (_, item: unknown) => (typeof item === "bigint" ? String(item) : item));
}

function shortened(text: string): string {
  return text.length > LONGEST_MESSAGE ? `${text.slice(0, LONGEST_MESSAGE - 1)}…` : text;
}

/** What a run says of a template that got no verdict. */
export function notCheckedNote({ kind, namespace, name }: ObjectResult, { path, reason }: NotChecked): string {
  return `${kind} ${namespace === undefined ? "" : `${namespace}/`}${name ?? "(no name)"}: ${path} was not checked: ${reason}`;
}
