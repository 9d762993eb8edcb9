export { CompileError } from "./compile-error.ts";
export { compile, type CompileOptions, COST_LIMIT, type Evaluation, type Program, type Slot } from "./compile.ts";
export type { Permission } from "./libraries/authorizer.ts";
export type { Activation, Observer } from "./run/frame.ts";
export { parse } from "./syntax/parse.ts";
export { DYN, formatType, type Type } from "./types.ts";
export { fromJson, parseJsonValue, toJson } from "./values/json.ts";
export { CelError, typeName, type Value } from "./values/value.ts";
export { KUBERNETES_VERSIONS, NEWEST_KUBERNETES } from "./versions.ts";
