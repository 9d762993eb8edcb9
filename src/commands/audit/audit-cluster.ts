import type { PolicySet } from "../../input/policy-set.ts";
import { InputError } from "../../errors.ts";
import type { AuditReport, MissingLists } from "../../report/audit-report.ts";
import { Auditor, type AuditOptions } from "./auditor.ts";
import type { Client } from "../../cluster/client.ts";
import { listObjects, RefusedError } from "../../cluster/list-objects.ts";
import type { StoredResult } from "../../cluster/stored-object.ts";
import { onePerPack } from "./site-lists.ts";

/**
 * Judges the objects that a cluster holds, as if they were new. It writes nothing unless asked to `record`. What could
 * not be done is among the report's errors, beside the results so far.
 *
 * @example
 * const report = await auditCluster(await Client.connect({}), await loadPolicies(), { namespace: "default" });
 */
export async function auditCluster(
  client: Client,
  policies: PolicySet,
  options: AuditOptions & { readonly onProgress?: (kind: string, objects: number) => void } = {},
): Promise<AuditReport> {
  const results: StoredResult[] = [];
  const errors: InputError[] = [];
  const notes: string[] = [];
  const onNote = (note: string): void => {
    notes.push(note);
    options.onNote?.(note);
  };
  const missingLists: MissingLists[] = [];
  const onMissingLists = (missing: MissingLists): void => void missingLists.push(missing);
  try {
    const auditor = await Auditor.start(
      client,
      policies,
      { ...options, onNote, onMissingLists, onError: (error) => errors.push(error) },
      false,
    );
    for (const served of auditor.kinds) {
      try {
        await listObjects(client, served, options, async (object) => {
          const result = await auditor.audit(served, object);
          if (result) results.push(result);
          options.onProgress?.(served.name, results.length);
        });
      } catch (error) {
        if (!(error instanceof RefusedError)) throw error;
        errors.push(error);
      }
    }
    for (const [what, count] of auditor.leftOut) onNote(`left out: ${what}: ${count}`);
  } catch (error) {
    if (client.signal?.aborted)
      errors.push(new InputError("audit", "stopped before the end, so the report is incomplete"));
    else if (error instanceof InputError) errors.push(error);
    else throw error;
  }
  return { results, errors, notes, missingLists: onePerPack(missingLists), server: client.server };
}
