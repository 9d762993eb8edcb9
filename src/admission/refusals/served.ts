import { editDistance } from "../../schema/suggest.ts";
import type { GroupVersionKind } from "../metadata.ts";
import { BUILT_IN_KINDS } from "./built-in-kinds.ts";
import type { Refusal } from "./refusal.ts";

interface Known extends GroupVersionKind {
  /** A pack names one version of a kind, and its CRD may serve others. */
  readonly source: "built-in" | "crd" | "pack";
}

const apiVersionOf = ({ group, version }: GroupVersionKind): string => (group === "" ? version : `${group}/${version}`);

/** Rises from v1alpha1 to v1beta1, v1 and v2alpha1. Not a number for any other text. */
function ageOf(version: string): number {
  const [, major, stage, minor = 0] = /^v(\d+)(?:(alpha|beta)(\d+))?$/.exec(version) ?? [];
  return Number(major) * 3000 + (stage === "alpha" ? 0 : stage === "beta" ? 1000 : 2000) + Number(minor);
}

/** Finds the kinds and versions that kubectl would not find in a cluster. Of a kind that is like none known, it says nothing. */
export class ServedKinds {
  private readonly known: readonly Known[];

  constructor(ofCrds: readonly GroupVersionKind[], ofPacks: readonly GroupVersionKind[]) {
    const from = (source: Known["source"], kinds: readonly GroupVersionKind[]): Known[] =>
      kinds.map(({ group, version, kind }) => ({ group, version, kind, source }));
    this.known = [...from("built-in", BUILT_IN_KINDS), ...from("crd", ofCrds), ...from("pack", ofPacks)];
  }

  /** Other tools write `apiVersion: v1` too, so only a group with a name vouches for all its kinds. */
  isForCluster({ group, kind }: GroupVersionKind): boolean {
    return this.known.some((known) => known.group === group && (group !== "" || known.kind === kind));
  }

  private knowsGroup(group: string): boolean {
    return this.known.some((known) => known.group === group);
  }

  refusal(type: GroupVersionKind): Refusal | undefined {
    const versions = this.known.filter(({ group, kind }) => group === type.group && kind === type.kind);
    return versions.length > 0 ? wrongVersion(type, versions) : (this.wrongKind(type) ?? this.wrongGroup(type));
  }

  private wrongKind({ group, kind }: GroupVersionKind): Refusal | undefined {
    const lower = kind.normalize("NFKC").toLowerCase();
    const [nearest] = this.known
      .filter((known) => known.group === group && Math.abs(known.kind.length - lower.length) <= 2)
      .map((known) => ({ ...known, distance: editDistance(lower, known.kind.toLowerCase()) }))
      .sort((a, b) => a.distance - b.distance);
    if (!nearest || nearest.distance > (kind.length <= 4 ? 1 : 2)) return undefined;
    // Groups do have kinds as alike as TCPRoute and HTTPRoute, of which only one may be known here.
    const isUnsure = nearest.distance > { "built-in": 2, pack: 1, crd: 0 }[nearest.source];
    const message = `unknown kind, did you mean "${nearest.kind}"?`;
    return { rule: "unknown-kind", segments: ["kind"], message, isUnsure };
  }

  private wrongGroup(type: GroupVersionKind): Refusal | undefined {
    // The group of a CRD has a dot, and is in lower case.
    const isImpossible = !/^[a-z0-9-]+(\.[a-z0-9-]+)+$/.test(type.group);
    if (!isImpossible && this.knowsGroup(type.group)) return undefined;
    const distanceTo = ({ group }: Known): number => editDistance(type.group.slice(0, 253), group);
    const [nearest] = this.known.filter(({ kind }) => kind === type.kind).sort((a, b) => distanceTo(a) - distanceTo(b));
    if (!nearest || (!isImpossible && distanceTo(nearest) > 3)) return undefined;
    return notServed(type, [nearest], !isImpossible && distanceTo(nearest) > 1);
  }
}

function wrongVersion(type: GroupVersionKind, versions: readonly Known[]): Refusal | undefined {
  const certain = versions.filter(({ source }) => source !== "pack");
  const served = certain.length > 0 ? certain : versions;
  if (served.some(({ version }) => version === type.version)) return undefined;
  // An operator often goes on serving its earlier versions.
  const isUnsure = certain.length === 0 && versions.some(({ version }) => ageOf(type.version) < ageOf(version));
  return notServed(type, served, isUnsure);
}

function notServed(type: GroupVersionKind, served: readonly Known[], isUnsure: boolean): Refusal {
  const choices = [...new Set(served.map(apiVersionOf))].join(" or ");
  const otherwise = served[0]?.source === "pack" ? ", or give a CRD that serves it with --crds" : "";
  const message = `${type.kind} is not ${isUnsure ? "known to be " : ""}served in "${apiVersionOf(type)}"; use ${choices}${otherwise}`;
  return { rule: "unknown-kind", segments: ["apiVersion"], message, isUnsure };
}
