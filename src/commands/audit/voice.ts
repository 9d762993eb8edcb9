import type { InputError } from "../../errors.ts";
import type { MissingLists } from "../../report/audit-report.ts";

/** What an audit tells on its way, beside its results. */
export interface Voice {
  /** Something that the user should know, and that fails nothing. */
  readonly onNote?: (note: string) => void;
  /** A part of the job that could not be done. The rest goes on. */
  readonly onError?: (error: InputError) => void;
  readonly onMissingLists?: (missing: MissingLists) => void;
}
