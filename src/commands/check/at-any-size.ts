import { type AdmissionRequest, type AdmissionResult, createAdmission, nameOf } from "../../admission/index.ts";
import type { Admission, KnownKind } from "../../admission/types.ts";
import { type Finding, findingsOf, recordedFindingsOf, SIZE_LIMIT_RULE } from "../../compile/finding.ts";
import { withoutSizeLimit } from "../../compile/lift-size.ts";
import { isGenerated, type PolicySet } from "../../input/policy-set.ts";

export interface LimitOptions {
  /** A minor version such as "1.30". By default the newest that is known. */
  readonly kubernetes?: string;
  /** False evaluates without the server's cost limits, so that no policy denies an object for its cost. */
  readonly limits?: boolean;
  /** False leaves out the rules that the server skips for an object's size. */
  readonly anySize?: boolean;
  /** Also gives the findings that only the audit log gets. */
  readonly showsAudited?: boolean;
  /** What a cluster says of kinds that the policies do not declare. */
  readonly served?: readonly KnownKind[];
}

type Admitted = Pick<AdmissionResult, "matched" | "namespace"> & { readonly findings: Finding[] };

const OVERRUN = "costs more to check than the server allows, so the cluster admits it without this policy's rules";

/** Admission as the server does it, and then whatever a generated policy has skipped there for the object's size. */
export function admitAtAnySize(
  { resources, kinds }: PolicySet,
  { kubernetes, limits = true, anySize = true, showsAudited = false, served = [] }: LimitOptions,
): (request: AdmissionRequest) => Admitted {
  const options = { kubernetes, kinds: [...kinds, ...served], isSound: isGenerated };
  const shown = showsAudited ? recordedFindingsOf : findingsOf;
  const asServer = createAdmission(resources, { ...options, unlimited: !limits });
  const generated = new Set(resources.filter(isGenerated).map(nameOf));
  let inFull: Admission | undefined;
  return (request) => {
    const { failures, ignored, matched, namespace } = asServer.admit(request);
    const overrun = ignored.filter(({ policy }) => generated.has(policy));
    const findings = [
      ...failures.flatMap(shown),
      ...overrun.map(({ policy }): Finding => ({
        policy,
        rule: SIZE_LIMIT_RULE,
        severity: "warn",
        path: "(object)",
        message: OVERRUN,
      })),
    ];
    if (!anySize || !findings.some(({ rule }) => rule === SIZE_LIMIT_RULE)) return { findings, matched, namespace };
    const lifted = resources.map((each) => (isGenerated(each) ? withoutSizeLimit(each) : each));
    inFull ??= createAdmission(lifted, { ...options, unlimited: true });
    const skipped = inFull.admit(request).failures.filter(({ policy }) => generated.has(policy));
    return { findings: [...skipped.flatMap(shown), ...findings], matched, namespace };
  };
}
