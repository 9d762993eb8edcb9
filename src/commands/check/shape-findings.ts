import { isCrd, kindOf } from "../../admission/index.ts";
import { Kinds } from "../../admission/kinds.ts";
import { objectOf, textOf } from "../../admission/metadata.ts";
import { SKIP_ANNOTATION } from "../../compile/finding.ts";
import type { JsonObject } from "../../json.ts";
import { findShapeFaults, type ShapeFault } from "../../schema/faults.ts";
import { shapeOfResource } from "../../schema/plain-shape.ts";
import type { Shape } from "../../schema/shape.ts";
import type { PolicySet } from "../../input/policy-set.ts";
import { resolvePath } from "./resolve-path.ts";
import type { ReportedFinding } from "../../input/results.ts";

/** Finds unknown fields and wrong types without a policy, so also those that the server prunes before admission. */
export class ShapeChecker {
  private readonly shapes = new Map<string, Shape | undefined>();

  constructor(private readonly policies: PolicySet) {}

  /** Leaves out what a policy has reported, what the old object has too, and what the object asks to skip. */
  findings(object: JsonObject, old: JsonObject | undefined, reported: readonly ReportedFinding[]): ReportedFinding[] {
    const faults = this.faults(object);
    if (faults.length === 0) return [];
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
    const { schema } = new Kinds(this.policies.resources.filter(isCrd), [], []).lookUp(kindOf(object));
    return schema && shapeOfResource(schema);
  }
}

function skippedRules({ metadata }: JsonObject): string[] {
  return textOf(objectOf(objectOf(metadata).annotations)[SKIP_ANNOTATION]).split(/[\s,]+/);
}
