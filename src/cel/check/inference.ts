import { CompileError } from "../compile-error.ts";
import type { Overload } from "../libraries/library.ts";
import { A, B, DYN, makeType, NULL, parameterOf, sameType, type Type } from "../types.ts";

/** A type can double in size with each macro, and every step of inference walks it. */
const LARGEST_TYPE = 5000;

const fitsAnything = (type: Type): boolean => type.kind === "dyn" || type.kind === "error";
const isNullable = (type: Type): boolean => type === NULL || type.kind === "opaque" || type.kind === "struct";

function isAtMostAsSpecific(a: Type, b: Type): boolean {
  if (a === b || a.kind === "dyn" || a.kind === "parameter") return true;
  if (a.name !== b.name) return false;
  return (
    a.kind === "type" || a.parameters.every((parameter, index) => isAtMostAsSpecific(parameter, parameterOf(b, index)))
  );
}

export const mostGeneral = (a: Type, b: Type): Type => (isAtMostAsSpecific(a, b) ? a : b);

function instantiate(type: Type, a: Type, b: Type): Type {
  if (!type.isOpen) return type;
  if (type === A || type === B) return type === A ? a : b;
  return makeType(
    type.kind,
    type.name,
    type.parameters.map((parameter) => instantiate(parameter, a, b)),
  );
}

/**
 * Type inference with cel-go's outcomes. It is not plain unification: a binding can be widened later, and each
 * overload that fits binds types for the ones tried after it. Costs depend on the result, so the quirks are kept.
 */
export class Inference {
  private readonly bindings = new Map<Type, Type>();
  /** What the attempt under way has changed. */
  private trail: [unknown: Type, before: Type | undefined][] = [];
  private unknowns = 0;

  unknown(): Type {
    return makeType("parameter", `_var${this.unknowns++}`);
  }

  /** A test of whether a type mentions an unknown that is made after now, and that the test has not met before. */
  since(): (type: Type) => boolean {
    let newest = this.unknowns - 1;
    const newestIn = (type: Type): number =>
      type.kind === "parameter"
        ? Number(type.name.slice("_var".length))
        : Math.max(-1, ...type.parameters.map(newestIn));
    return (type) => {
      const before = newest;
      newest = Math.max(newest, newestIn(type));
      return newest > before;
    };
  }

  /** The type with all that is known filled in. */
  current(type: Type): Type {
    return this.substitute(type, false);
  }

  /** The same, with dyn for what is still unknown. */
  final(type: Type): Type {
    return this.substitute(type, true);
  }

  isAssignable(a: Type, b: Type): boolean {
    return this.settle(this.assign(a, b));
  }

  /** The result type of a call, if the overload takes these arguments. */
  apply({ parameters, result }: Overload, args: readonly Type[]): Type | undefined {
    if (parameters.length !== args.length) return undefined;
    const isGeneric = result.isOpen || parameters.some((parameter) => parameter.isOpen);
    const a = isGeneric ? this.unknown() : DYN;
    const b = isGeneric ? this.unknown() : DYN;
    const fits = args.every((arg, index) => this.assign(arg, instantiate(parameters[index] ?? DYN, a, b)));
    return this.settle(fits) ? this.current(instantiate(result, a, b)) : undefined;
  }

  private settle(succeeded: boolean): boolean {
    if (this.trail.length === 0) return succeeded;
    for (const [unknown, before] of succeeded ? [] : this.trail.reverse()) {
      if (before) this.bindings.set(unknown, before);
      else this.bindings.delete(unknown);
    }
    this.trail = [];
    return succeeded;
  }

  private assign(a: Type, b: Type): boolean {
    if (a === b) return true;
    if (b.kind === "parameter") {
      const wasBound = this.bindings.has(b);
      if (this.bind(b, a)) return true;
      if (wasBound) return false;
    }
    if (a.kind === "parameter") return this.bind(a, b);
    if (fitsAnything(a) || fitsAnything(b)) return true;
    if (a === NULL || b === NULL) return isNullable(a) && isNullable(b);
    if (a.name !== b.name) return false;
    return a.kind === "type" || a.parameters.every((parameter, index) => this.assign(parameter, parameterOf(b, index)));
  }

  private bind(unknown: Type, type: Type): boolean {
    const before = this.bindings.get(unknown);
    if (before && sameType(type, before)) return true;
    if (before && !this.assign(type, before)) return false;
    const after = before ? mostGeneral(type, before) : type;
    if (this.occursIn(unknown, after)) return before !== undefined;
    this.trail.push([unknown, this.bindings.get(unknown)]);
    this.bindings.set(unknown, after);
    return true;
  }

  private occursIn(unknown: Type, type: Type): boolean {
    if (!type.isOpen || type === unknown) return type === unknown;
    const bound = this.bindings.get(type);
    return bound
      ? this.occursIn(unknown, bound)
      : type.parameters.some((parameter) => this.occursIn(unknown, parameter));
  }

  private substitute(type: Type, unknownIsDyn: boolean): Type {
    let result = type;
    if (type.kind === "parameter") {
      const bound = this.bindings.get(type);
      result = bound ? this.substitute(bound, unknownIsDyn) : unknownIsDyn ? DYN : type;
    } else if (type.isOpen) {
      result = makeType(
        type.kind,
        type.name,
        type.parameters.map((parameter) => this.substitute(parameter, unknownIsDyn)),
      );
    }
    if (result.size > LARGEST_TYPE)
      throw new CompileError(`a type in this expression has more than ${LARGEST_TYPE} parts`);
    return result;
  }
}
