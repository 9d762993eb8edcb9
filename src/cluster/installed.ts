import { ADMISSION_GROUP, BINDING_KIND, POLICY_KIND } from "../admission/resources.ts";
import type { JsonObject } from "../json.ts";
import type { Client } from "./client.ts";
import { listAll } from "./list-objects.ts";

export interface Installed {
  readonly policies: readonly JsonObject[];
  readonly bindings: readonly JsonObject[];
}

/**
 * A cluster's ValidatingAdmissionPolicies and their bindings, whoever wrote them, as stored and in order of name.
 * Throws a `RefusedError` if either may not be listed.
 *
 * @example const { policies, bindings } = await listInstalled(await Client.connect({}));
 */
export async function listInstalled(client: Client): Promise<Installed> {
  const list = (kind: string, plural: string): Promise<JsonObject[]> =>
    listAll(client, { apiVersion: `${ADMISSION_GROUP}/v1`, kind, plural, name: `${plural}.${ADMISSION_GROUP}` });
  return {
    policies: await list(POLICY_KIND, "validatingadmissionpolicies"),
    bindings: await list(BINDING_KIND, "validatingadmissionpolicybindings"),
  };
}
