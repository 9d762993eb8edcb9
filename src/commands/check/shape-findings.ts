import { isDeepStrictEqual } from "node:util";
import { isCrd, kindOf } from "../../admission/index.ts";
import { objectOf, textOf } from "../../admission/metadata.ts";
import { SKIP_ANNOTATION } from "../../compile/finding.ts";
import { InputError } from "../../errors.ts";
import type { JsonObject } from "../../json.ts";
import { findShapeFaults, type ShapeFault } from "../../schema/faults.ts";
import { importShapes } from "../../schema/import/import-shapes.ts";
import type { Kind, Shape } from "../../schema/shape.ts";
import { closestName } from "../../schema/suggest.ts";
import type { PolicySet } from "../../input/policy-set.ts";
import { resolvePath } from "./resolve-path.ts";
import type { ReportedFinding } from "../../input/results.ts";

type KindName = Pick<Kind, "group" | "kind">;

/** Finds unknown fields and wrong types without a policy, so also those that the server prunes before admission. */
export class ShapeChecker {
  private readonly shapes = new Map<string, Shape | undefined>();
  private readonly known: readonly KindName[];

  constructor(private readonly policies: PolicySet) {
    this.known = [...policies.kinds, ...policies.resources.filter(isCrd).map(kindDefinedBy)];
  }

  /** Leaves out what a policy has reported, what the old object has too, and what the object asks to skip. */
  findings(object: JsonObject, old: JsonObject | undefined, reported: readonly ReportedFinding[]): ReportedFinding[] {
    const faults = this.faults(object);
    if (faults.length === 0) return this.misspeltKind(object);
    const describe = ({ path, message }: ShapeFault): string => `${path}: ${message}`;
    const tolerated = new Set(old && this.faults(old).map(describe));
    const paths = new Set(reported.map(({ path }) => path));
    const places = new Set(
      reported
        .map(({ path = "" }) => resolvePath(object, path))
        .flatMap(({ segments, rest }) => (rest === "" ? JSON.stringify(segments) : [])),
    );
    const skipped = skippedRules(object);
    return faults
      .filter((fault) => !paths.has(fault.path) && !places.has(JSON.stringify(fault.segments)))
      .filter((fault) => !tolerated.has(describe(fault)) && !skipped.includes(fault.rule))
      .map((fault) => ({ ...fault, severity: "warn" }));
  }

  /** No policy matches a misspelt kind, so it would otherwise pass. */
  private misspeltKind(object: JsonObject): ReportedFinding[] {
    const { group, kind } = kindOf(object);
    const names = this.known.filter((known) => known.group === group).map((known) => known.kind);
    const meant = names.includes(kind) ? undefined : closestName(kind.normalize("NFKC"), names);
    if (meant === undefined) return [];
    return [
      { rule: "unknown-kind", severity: "warn", path: "kind", message: `unknown kind, did you mean "${meant}"?` },
    ];
  }

  private faults(object: JsonObject): ShapeFault[] {
    const { group, version, kind } = kindOf(object);
    const key = `${group}/${version}/${kind}`;
    if (!this.shapes.has(key)) this.shapes.set(key, this.fromPack(object) ?? this.fromCrd(object));
    const shape = this.shapes.get(key);
    // The status is the controller's to write.
    return shape ? findShapeFaults({ ...object, status: null }, shape) : [];
  }

  /** A pack's shape comes first: it follows what the controller decodes, which the CRD may misstate. */
  private fromPack(object: JsonObject): Shape | undefined {
    const { group, version, kind } = kindOf(object);
    return this.policies.kinds.find(
      (known) => known.group === group && known.version === version && known.kind === kind,
    )?.shape;
  }

  private fromCrd(object: JsonObject): Shape | undefined {
    const { group, version, kind } = kindOf(object);
    const document = this.policies.resources
      .filter(isCrd)
      .findLast((crd) => isDeepStrictEqual(kindDefinedBy(crd), { group, kind }));
    if (!document) return undefined;
    try {
      return importShapes([{ place: kind, document }], { apiVersion: version }).kinds[0]?.kind.shape;
    } catch (error) {
      // A CRD without a schema, or without this version, describes no fields.
      if (error instanceof InputError) return undefined;
      throw error;
    }
  }
}

function kindDefinedBy({ spec }: JsonObject): KindName {
  const { group, names } = objectOf(spec);
  return { group: textOf(group), kind: textOf(objectOf(names).kind) };
}

function skippedRules({ metadata }: JsonObject): string[] {
  return textOf(objectOf(objectOf(metadata).annotations)[SKIP_ANNOTATION]).split(/[\s,]+/);
}
