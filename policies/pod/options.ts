import type { Condition, Context, Fixture, Kind, List, On, Quantity, Str } from "vapsmith";
import type { Container } from "vapsmith/kinds";

/** Puts a fixture's pod template into an object that is valid in every other way. */
export type Sample = (podTemplate: object) => object;

export interface CpuAndMemory {
  readonly cpu: Quantity;
  readonly memory: Quantity;
}

/** Where a CRD holds pod templates, and what its operator does to them before it makes pods. */
export interface PodTemplateOptions<Place> {
  /** For each kind, the list of its pod templates, or of the objects that hold one each. */
  readonly on: On<List<Place>>;
  /** The pod template of an item of those lists. Left out, the item is the template. */
  readonly template?: (place: Place) => object;
  /** Every template that it is given has the label `app: sample`, and no `restartPolicy`. */
  readonly sample: Sample;
  /** Text that the operator substitutes. A string that contains `marker` could become anything, so it is not judged. */
  readonly placeholders?: {
    readonly marker: string;
    /** The kinds in which it substitutes; all if left out. */
    readonly kinds?: readonly Kind[];
    /** Makes an object of one of those kinds, if the main `sample` does not. Its templates use `tag`. */
    readonly sample?: Sample;
    /** A placeholder that is valid in that object, such as "{{args.name}}". */
    readonly tag: string;
  };
  /** The operator, or a webhook, adds a volume of this name. */
  readonly injectsVolume?: (name: Str, place: Place, context: Context<unknown>) => Condition;
  /** The operator gives this container an image if it has none. */
  readonly suppliesImage?: (container: ContainerIn<Place>, context: Context<unknown>) => Condition;
  /** Requests and limits that the operator sets in the container of this name, whatever the template says. */
  readonly resourceOverride?: {
    readonly container: (context: Context<unknown>) => Str | string;
    readonly resources: (place: Place) => { readonly requests: CpuAndMemory; readonly limits: CpuAndMemory };
  };
  /** More fixtures, by rule id, for what the functions above exempt. */
  readonly fixtures?: Readonly<Record<`pod-${string}`, readonly Fixture[]>>;
}

export interface ContainerIn<Place> {
  readonly container: Container;
  readonly isInit: Condition;
  readonly place: Place;
}
