import type { Finding } from "../compile/finding.ts";
import type { InputError } from "../errors.ts";
import type { JsonObject } from "../json.ts";
import type { Path, Position } from "./read-yaml.ts";

export type Verdict = "allow" | "warn" | "deny";

/** A finding as it is reported. One that no policy raised, such as a fault of shape, has no `policy`. */
export interface ReportedFinding extends Omit<Finding, "policy"> {
  readonly policy?: string;
  /** The keys and list positions behind `path`, where they are known exactly. */
  readonly segments?: Path;
  /** Set for an object that came from a file. */
  readonly position?: Position;
  /** Set if that is not the object's own file, as for a value from a patch. */
  readonly file?: string;
}

/** What was found in one object. */
export interface ObjectResult {
  /** Absent for an object that came from a cluster. */
  readonly file?: string;
  /** The folder of the kustomization or chart that gave it. */
  readonly renderedFrom?: string;
  readonly kind: string;
  readonly namespace?: string;
  readonly name?: string;
  readonly verdict: Verdict;
  /** Some policy covers the object. */
  readonly matched: boolean;
  readonly findings: readonly ReportedFinding[];
  /** How many findings are left out, as an earlier result has them from the same source. They count for the verdict. */
  readonly repeated?: number;
  /** Absent if there is none. */
  readonly notChecked?: readonly NotChecked[];
}

/** A part of an object, such as a pod template, on which a further judge gave no verdict. It fails nothing. */
export interface NotChecked {
  readonly path: string;
  readonly reason: string;
}

export interface ExtraVerdict {
  readonly findings: readonly ReportedFinding[];
  readonly notChecked: readonly NotChecked[];
}

/** The outcome of a run, which every output format starts from. */
export interface Report {
  readonly results: readonly ObjectResult[];
  /** Input that could not be read. */
  readonly errors?: readonly InputError[];
  /** What was not checked, and why a pass may mean less than it seems. */
  readonly notes?: readonly string[];
  /** What each rule asks for, by its id, where that is known. */
  readonly explanations?: ReadonlyMap<string, string>;
  readonly files?: number;
  /** Documents that are no Kubernetes objects. */
  readonly skipped?: number;
}

/** A further source of findings, asked after the policies. An `InputError` that it throws ends the run. */
export type ExtraJudge = (object: JsonObject, result: ObjectResult) => Promise<ExtraVerdict>;
