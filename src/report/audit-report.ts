import type { StoredResult } from "../cluster/stored-object.ts";
import type { Report } from "../input/results.ts";

export interface AuditReport extends Report {
  readonly results: readonly StoredResult[];
  /** The server's address. */
  readonly server?: string;
}
