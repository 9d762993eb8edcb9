import { randomBytes } from "node:crypto";
import { ADMISSION_GROUP, BINDING_KIND, POLICY_KIND } from "../admission/resources.ts";
import { InputError } from "../errors.ts";
import type { JsonObject } from "../json.ts";
import type { Client } from "./client.ts";

/** On what a probe creates, so that it can be found after a crash. */
export const PROBE_LABEL = "vapsmith/probe";

const API_VERSION = `${ADMISSION_GROUP}/v1`;
const POLICIES = `/apis/${API_VERSION}/validatingadmissionpolicies`;
const BINDINGS = `/apis/${API_VERSION}/validatingadmissionpolicybindings`;
const POLL_MS = 200;
const RIGHTS = "--wait must create and delete a policy and its bindings, and create a ConfigMap as a dry run.";

export interface WaitOptions {
  /** Where the dry runs go. */
  readonly namespace: string;
  /** Gives up. The client's own signal would also keep the probe from being removed. */
  readonly signal: AbortSignal;
}

/**
 * Waits until the server that answers enforces every policy and binding written before the call. False if it gave up.
 *
 * No status or metric says so. But the server compiles all that it has seen and then swaps the whole set, so once a
 * later policy acts, the earlier ones do. The probe is such a policy, and warns of one dry run alone.
 */
export async function awaitEnforcement(client: Client, options: WaitOptions): Promise<boolean> {
  const name = `vapsmith-probe-${randomBytes(4).toString("hex")}`;
  const created: string[] = [];
  const create = async (collection: string, kind: string, name: string, spec: JsonObject): Promise<void> => {
    const body = { apiVersion: API_VERSION, kind, metadata: { name, labels: { [PROBE_LABEL]: "true" } }, spec };
    const reply = await client.call("POST", collection, { body });
    if (!reply.ok) throw new InputError(client.server, `cannot create the probe: ${reply.message}`, RIGHTS);
    created.unshift(`${collection}/${name}`);
  };
  // Before anything is written, as this fails if the dry runs cannot be sent.
  await warningsOfDryRun(client, name, options);
  try {
    await create(POLICIES, POLICY_KIND, name, probeSpec(name));
    // The server watches policies and bindings apart, so the first set with the probe may have read another policy
    // just too early. The set with the second binding was begun when all were known.
    for (const binding of [`${name}-1`, `${name}-2`]) {
      await create(BINDINGS, BINDING_KIND, binding, { policyName: name, validationActions: ["Warn"] });
      while (!(await warningsOfDryRun(client, name, options)).includes(binding)) {
        if (options.signal.aborted) return false;
        await client.pause(POLL_MS);
      }
    }
    return true;
  } finally {
    for (const path of created) await remove(client, path);
  }
}

function probeSpec(name: string): JsonObject {
  const rule = { apiGroups: [""], apiVersions: ["v1"], operations: ["CREATE"], resources: ["configmaps"] };
  return {
    failurePolicy: "Ignore",
    matchConstraints: { resourceRules: [{ ...rule, resourceNames: [name] }] },
    validations: [{ expression: "false", message: "this is the probe of `vapsmith status --wait`" }],
  };
}

async function warningsOfDryRun(client: Client, name: string, { namespace }: WaitOptions): Promise<string> {
  const path = `/api/v1/namespaces/${encodeURIComponent(namespace)}/configmaps?dryRun=All`;
  const reply = await client.call("POST", path, { body: { metadata: { name } } });
  // Another policy may deny the ConfigMap, and a starting server everything. The warning comes all the same, or later.
  if (reply.status === 404 || /cannot create resource|being terminated/.test(reply.message)) {
    throw new InputError(client.server, `cannot send the probe: ${reply.message}`, `${RIGHTS} See --namespace.`);
  }
  return reply.warnings;
}

async function remove(client: Client, path: string): Promise<void> {
  const reply = await client.call("DELETE", path);
  if (reply.ok || reply.status === 404) return;
  const remedy = `Delete the policies and bindings with the label ${PROBE_LABEL}.`;
  throw new InputError(client.server, `cannot remove the probe: ${reply.message}`, remedy);
}
