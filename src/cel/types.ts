/** A static type. */
export interface Type {
  /** "opaque" and "struct" types accept null; a "parameter" is the T of a signature, or a type yet to be inferred. */
  readonly kind: "dyn" | "error" | "simple" | "list" | "map" | "type" | "opaque" | "struct" | "parameter";
  readonly name: string;
  readonly parameters: readonly Type[];
  /** Whether a parameter occurs in it. */
  readonly isOpen: boolean;
  /** The number of names in its written form. */
  readonly size: number;
  /** Identifies a short type that is fully known. */
  readonly key: string | undefined;
  readonly fields?: Fields;
}

/** Types by name. A Map is one. */
export interface Fields {
  get(name: string): Type | undefined;
}

export function makeType(kind: Type["kind"], name: string, parameters: readonly Type[] = [], fields?: Fields): Type {
  let isOpen = kind === "parameter";
  let size = 1;
  let key = name;
  for (const parameter of parameters) {
    isOpen ||= parameter.isOpen;
    size += parameter.size;
    key += `(${parameter.key})`;
  }
  return { kind, name, parameters, isOpen, size, key: isOpen || size > 8 ? undefined : key, fields };
}

export const DYN: Type = makeType("dyn", "dyn");
/** The type of an expression that has been reported already. It fits anywhere. */
export const ERROR: Type = makeType("error", "!error!");
export const NULL: Type = makeType("simple", "null_type");
export const BOOL: Type = makeType("simple", "bool");
export const INT: Type = makeType("simple", "int");
export const UINT: Type = makeType("simple", "uint");
export const DOUBLE: Type = makeType("simple", "double");
export const STRING: Type = makeType("simple", "string");
export const BYTES: Type = makeType("simple", "bytes");
export const DURATION: Type = makeType("opaque", "google.protobuf.Duration");
export const TIMESTAMP: Type = makeType("opaque", "google.protobuf.Timestamp");
/** The type parameters of signatures. */
export const A: Type = makeType("parameter", "A");
export const B: Type = makeType("parameter", "B");

/** Makes each type once, since the checker asks for the same few again and again. */
function around(kind: Type["kind"], name: string): (parameter: Type) => Type {
  const made = new WeakMap<Type, Type>();
  return (parameter) => {
    if (parameter.isOpen) return makeType(kind, name, [parameter]);
    let type = made.get(parameter);
    if (!type) made.set(parameter, (type = makeType(kind, name, [parameter])));
    return type;
  };
}

export const listOf: (item: Type) => Type = around("list", "list");
export const mapOf = (key: Type, value: Type): Type => makeType("map", "map", [key, value]);
export const optionalOf: (value: Type) => Type = around("opaque", "optional_type");
export const typeOfType: (type: Type) => Type = around("type", "type");

export function struct(name: string, fields?: Readonly<Record<string, Type>>): Type {
  return makeType("struct", name, [], fields && new Map(Object.entries(fields)));
}

export const parameterOf = (type: Type, index: number = 0): Type => type.parameters[index] ?? DYN;
export const isOptionalType = (type: Type): boolean => type.name === "optional_type";

export function sameType(a: Type, b: Type): boolean {
  if (a === b) return true;
  if (a.kind === "parameter" || a.name !== b.name || a.size !== b.size) return false;
  return a.parameters.every((parameter, index) => sameType(parameter, parameterOf(b, index)));
}

/**
 * A type as the server names the result of an expression.
 * @example formatType(listOf(STRING)) // "list(string)"
 */
export function formatType(type: Type): string {
  return type.parameters.length === 0 ? type.name : `${type.name}(${type.parameters.map(formatType).join(", ")})`;
}

/** The optional type had another name on 1.30. */
export const runtimeName = (name: string, minor: number): string =>
  minor < 31 ? name.replaceAll("optional_type", "optional") : name;

/** A type as the checker of one version names it in an error. */
export function describeType(type: Type, minor: number): string {
  return runtimeName(formatType(type), minor)
    .replaceAll(NULL.name, "null")
    .replaceAll(DURATION.name, "duration")
    .replaceAll(TIMESTAMP.name, "timestamp");
}
