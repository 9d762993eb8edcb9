import { FAILSAFE_SCHEMA, type Schema, Type } from "js-yaml";
import type { Json } from "../json.ts";
import { readScalar } from "./read-scalar.ts";

const CORE = "tag:yaml.org,2002:";

function taggedScalar(name: string, fits: (value: Json) => boolean): Type {
  const construct = (text: string | null): Json => readScalar(String(text ?? ""));
  return new Type(CORE + name, { kind: "scalar", resolve: (text: string | null) => fits(construct(text)), construct });
}

/** Scalars and tags as kubectl resolves them. It ignores a tag that it does not know, such as `!Ref`. */
export const KUBECTL_SCHEMA: Schema = FAILSAFE_SCHEMA.extend({
  implicit: [new Type("plain", { kind: "scalar", construct: readScalar })],
  explicit: [
    taggedScalar("int", (value) => typeof value === "bigint" || Number.isInteger(value)),
    taggedScalar("float", (value) => typeof value === "bigint" || typeof value === "number"),
    taggedScalar("bool", (value) => typeof value === "boolean"),
    taggedScalar("null", (value) => value === null),
    new Type(`${CORE}binary`, {
      kind: "scalar",
      construct: (text: string | null) => Buffer.from(String(text ?? ""), "base64").toString(),
    }),
    new Type("", { kind: "scalar", multi: true, construct: (text: string | null) => text ?? "" }),
    new Type("", { kind: "sequence", multi: true }),
    new Type("", { kind: "mapping", multi: true }),
  ],
});
