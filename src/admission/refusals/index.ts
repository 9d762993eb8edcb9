import { groupBy } from "../../group-by.ts";
import type { JsonObject } from "../../json.ts";
import { definedKind, Kinds } from "../kinds.ts";
import { type GroupVersionKind, kindOf, objectOf, textOf } from "../metadata.ts";
import { CrdSchemas } from "./crd-schema.ts";
import { metadataRefusals } from "./object-metadata.ts";
import type { Refusal } from "./refusal.ts";
import { ServedKinds } from "./served.ts";

export { type Refusal, SERVER_RULES } from "./refusal.ts";

/** What kubectl and the server check before any policy: the kind, the metadata, and the schema of a CRD. */
export class Refusals {
  private readonly served: ServedKinds;
  private readonly schemas: CrdSchemas;
  private readonly definitions: ReadonlyMap<string, readonly Kinds[]>;

  constructor(crds: readonly JsonObject[], otherKinds: readonly GroupVersionKind[], kubernetes?: string) {
    this.served = new ServedKinds(crds.flatMap(servedVersions), otherKinds);
    this.schemas = new CrdSchemas(kubernetes);
    const byKind = [...groupBy(crds, definedKind)];
    this.definitions = new Map(byKind.map(([kind, each]) => [kind, each.map((crd) => new Kinds([crd], [], []))]));
  }

  /** Whether an object is surely meant for a cluster. */
  isForCluster(object: JsonObject): boolean {
    return this.served.isForCluster(kindOf(object));
  }

  /** `namespace` is where the object would be stored; absent if it is cluster-scoped. */
  of(object: JsonObject, oldObject: JsonObject | undefined, namespace: string | undefined): Refusal[] {
    const type = kindOf(object);
    // A repository for several clusters may have a CRD in several releases, and the object may be meant for any.
    const [fewest = []] = (this.definitions.get(`${type.group}/${type.kind}`) ?? [])
      .map((kinds) => kinds.lookUp(type))
      .filter(({ versions }) => versions?.includes(type.version))
      .map((kind) => this.schemas.refusals(object, oldObject, kind, namespace ?? ""))
      .sort((a, b) => a.length - b.length);
    const unserved = this.served.refusal(type);
    const metadata = metadataRefusals(object, { isNamespaced: namespace !== undefined });
    return [...(unserved ? [unserved] : []), ...metadata, ...fewest];
  }
}

function servedVersions({ spec }: JsonObject): GroupVersionKind[] {
  const { group, names, versions } = objectOf(spec);
  return (Array.isArray(versions) ? versions.map(objectOf) : [])
    .filter(({ served }) => served === true)
    .map(({ name }) => ({ group: textOf(group), version: textOf(name), kind: textOf(objectOf(names).kind) }));
}
