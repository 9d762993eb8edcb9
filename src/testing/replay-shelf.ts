import type { JsonObject } from "../json.ts";
import type { Kind } from "../schema/shape.ts";
import type { Submission } from "./fixture-request.ts";
import { inParallel } from "./in-parallel.ts";
import { targetOf } from "./replay-send.ts";
import { pathOf, type Stage } from "./replay-stage.ts";

/** The namespaces and stored objects of one round. */
export class Shelf {
  private readonly namespaces = new Set<string>();
  private readonly objects = new Map<string, { kind: Kind; target: JsonObject; stored?: JsonObject }>();

  constructor(private readonly stage: Stage) {}

  async prepare(submission: Submission): Promise<void> {
    const { kind, namespace, namespaceLabels: labels, namespaceAnnotations: annotations } = submission;
    if (namespace !== undefined && !this.namespaces.has(namespace)) {
      await this.stage.namespace(namespace, { metadata: { labels, annotations } });
      this.namespaces.add(namespace);
    }
    const target = targetOf(submission);
    if (target === undefined || this.storedFor(submission)) return;
    // Noted first, as storing takes several writes, of which a later one may be refused.
    this.objects.set(pathOf(kind, target), { kind, target });
    this.objects.set(pathOf(kind, target), { kind, target, stored: await this.stage.store(kind, target) });
  }

  storedFor(submission: Submission): JsonObject | undefined {
    const target = targetOf(submission);
    return target && this.objects.get(pathOf(submission.kind, target))?.stored;
  }

  clear(): Promise<void> {
    return inParallel([...this.objects.values()], ({ kind, target }) => this.stage.remove(kind, target));
  }
}
