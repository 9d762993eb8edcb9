import type { Place, SourceObject } from "../../input/objects.ts";
import type { ObjectResult, ReportedFinding } from "../../input/results.ts";
import { segmentsOf } from "./resolve-path.ts";

/** Gives results their files and lines, and lets a fault that several overlays inherit be told once. */
export class Locator {
  private readonly told = new Map<string, string>();

  located(result: ObjectResult, entry: SourceObject): ObjectResult {
    const { origin, document } = entry;
    const file = origin?.file ?? document.file;
    const placed = result.findings.map((finding): ReportedFinding => {
      const place = placeOf(finding, entry);
      return { ...finding, position: place.position, ...(place.file !== file && { file: place.file }) };
    });
    if (!origin) return { file, ...result, findings: placed };
    const findings = placed.filter(({ file: own = file, position, rule, policy, severity, message }) => {
      const key = JSON.stringify([file, own, position?.line, position?.column, rule ?? policy, severity, message]);
      if (!this.told.has(key)) this.told.set(key, origin.renderedFrom);
      return this.told.get(key) === origin.renderedFrom;
    });
    const repeated = placed.length - findings.length;
    return { file, renderedFrom: origin.renderedFrom, ...result, findings, ...(repeated > 0 && { repeated }) };
  }
}

function placeOf(finding: ReportedFinding, { object, document, path, origin }: SourceObject): Place {
  const { segments, rest } = segmentsOf(object, finding);
  const part = rest !== "" || finding.rule === "unknown-field" ? "key" : "value";
  return (
    origin?.locate(segments, part) ?? { file: document.file, position: document.locate([...path, ...segments], part) }
  );
}
