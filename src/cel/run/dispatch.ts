import type { Invocation } from "../check/term.ts";
import type { Environment } from "../environment.ts";
import type { Overload } from "../libraries/library.ts";
import { parameterOf, type Type } from "../types.ts";
import { CelError, isList, type Result, typeName, type Value } from "../values/value.ts";
import { work } from "../values/work.ts";

export type Apply = (...args: Value[]) => Result;

/** The server judges a list by its first item. */
function hasType(value: Value, type: Type): boolean {
  if (type.kind === "dyn" || type.kind === "parameter") return true;
  if (type.kind !== "list") return typeName(value) === type.name;
  return isList(value) && (value.length === 0 || hasType(value[0] ?? null, parameterOf(type)));
}

function accepts({ parameters }: Overload, args: readonly Value[]): boolean {
  if (parameters.length !== args.length) return false;
  for (let index = 0; index < args.length; index++)
    if (!hasType(args[index] ?? null, parameters[index] as Type)) return false;
  return true;
}

/** The function to call with the values of the arguments. Where the checker could not choose an overload, it does. */
export function dispatcher({ name, overloads }: Invocation, environment: Environment): Apply {
  const first = overloads[0];
  if (first?.checksItself) return first.run as Apply;
  const candidates = overloads.length === 1 ? overloads : (environment.functions.get(name) ?? []);
  return (...args) => {
    const subject = args[0];
    if (typeof subject === "string" || isList(subject)) work(subject.length >> 3);
    for (const overload of candidates) if (accepts(overload, args)) return (overload.run as Apply)(...args);
    return new CelError(`no such overload: ${name}(${args.map(typeName).join(", ")})`);
  };
}
