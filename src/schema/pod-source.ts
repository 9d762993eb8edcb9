import type { JsonObject } from "../json.ts";

/**
 * Where a kind keeps pod templates, and what its operator adds to them. `--dry-run-pods` builds Pods from this.
 * It is plain data, so that it can be stored beside a pack's policies.
 *
 * A path is written with dots, and `[]` stands for every item of a list.
 *
 * @example
 * const source: PodSource = { group: "example.com", kind: "Worker", templates: ["spec.pools[].template"] };
 */
export interface PodSource {
  readonly group: string;
  readonly kind: string;
  /** Paths from the object to its pod templates. */
  readonly templates: readonly string[];
  /** A path from the object. Where it is set, the templates are not used. */
  readonly unless?: string;
  /** The operator fills in tags that start with this text, so a fault in a value that has one is no verdict. */
  readonly placeholder?: string;
  readonly standIns?: StandIns;
}

/** What the operator injects into a pod or merges with it. Whatever the template sets itself is kept. */
export interface StandIns {
  /** Fields of the pod's `spec`. */
  readonly spec?: JsonObject;
  /** Containers that every pod has. They need no image. */
  readonly containers?: readonly string[];
  /** Containers that need no image, where the template has them. */
  readonly mergedContainers?: readonly string[];
  /** No init container needs an image. */
  readonly initContainersInheritImage?: boolean;
  /** Volumes that may be mounted without being declared. `*` stands for any text. */
  readonly volumes?: readonly string[];
  /** Paths to the names of further volumes, from the object that holds the template. */
  readonly volumesFrom?: readonly string[];
  /** A path, from the object that holds the template, to requests and limits that replace the first of `containers`'. */
  readonly resourcesFrom?: string;
}
