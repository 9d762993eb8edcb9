import type { Permission } from "../libraries/authorizer.ts";
import { Abort, type CelError, type List, type Result, type Value } from "../values/value.ts";

/** What an expression can read. Whatever is left out is null. */
export interface Activation {
  readonly object?: Value;
  readonly oldObject?: Value;
  readonly params?: Value;
  /** The AdmissionRequest as JSON. `authorizer` takes the user and `requestResource` from it. */
  readonly request?: Value;
  readonly namespaceObject?: Value;
  /** `authorizer` allows these and nothing else. */
  readonly permissions?: readonly Permission[];
  /** Called at every read of `variables.name`: the caller caches, meters and words a variable's error. */
  readonly variable?: (name: string) => Value | CelError;
}

const OVER_LIMIT = new Abort("operation cancelled: actual cost limit exceeded");

/** The state of one evaluation. */
export class Frame {
  cost: number = 0;
  /** The variables of macros, by slot. */
  readonly locals: Result[];
  /** Long lists that `in` has searched: null after one search, an index after two. */
  searched: Map<List, Set<Value> | null> | undefined = undefined;

  constructor(
    readonly activation: Activation,
    private readonly limit: number,
    slots: number,
    /** Before 1.37, a path takes objects, and the content of an optional, as Go's own values. */
    readonly isNative: boolean,
  ) {
    this.locals = new Array<Result>(slots);
  }

  charge(cost: number): void {
    if ((this.cost += cost) > this.limit) throw OVER_LIMIT;
  }
}

export type Observer = (value: Value | CelError) => Value | CelError | void;
