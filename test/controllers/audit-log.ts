import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export interface Write {
  /** The client's program, from its user agent. */
  readonly by: string;
  readonly verb: string;
  /** Such as `rollouts/status`. */
  readonly resource: string;
  readonly name: string;
  /** The server's message, if a policy denied the request. */
  readonly denial?: string;
}

/** The server's own record of every write, which also has the denials that a controller keeps quiet about. */
export function auditLog(folder: string): { flags: string[]; writes(): Write[] } {
  const [policyFile, logFile] = [join(folder, "audit-policy.json"), join(folder, "audit.log")];
  const rules = [{ level: "Metadata", verbs: ["create", "update", "patch", "delete", "deletecollection"] }];
  const policy = { apiVersion: "audit.k8s.io/v1", kind: "Policy", omitStages: ["RequestReceived"], rules };
  writeFileSync(policyFile, JSON.stringify(policy));
  const writes: Write[] = [];
  return {
    flags: [`--audit-policy-file=${policyFile}`, `--audit-log-path=${logFile}`],
    writes() {
      // The last line is empty, or still being written.
      const lines = readFileSync(logFile, "utf8").split("\n").slice(writes.length, -1);
      writes.push(...lines.map((line) => writeOf(JSON.parse(line))));
      return writes;
    },
  };
}

function writeOf({ userAgent = "", verb, objectRef = {}, responseStatus = {} }: any): Write {
  return {
    by: userAgent.split("/")[0],
    verb,
    resource: [objectRef.resource, objectRef.subresource].filter(Boolean).join("/"),
    name: objectRef.name ?? responseStatus.details?.name ?? "",
    ...(/ValidatingAdmissionPolicy .* denied request/.test(responseStatus.message) && {
      denial: responseStatus.message,
    }),
  };
}
