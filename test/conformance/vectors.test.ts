import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { parse } from "../../src/cel/index.ts";
import { activationOf, answerLocally, type VectorFile } from "../../tools/vectors.ts";

// After these words the server prints its own data structures, and we print an explanation.
const GO_DUMP = "already exists for expression: ";

// Trimming and discarding messages, and naming variables, are rules of the policy around an expression.
const isUsableMessage = (text) =>
  typeof text === "string" && text.trim() !== "" && !text.trim().includes("\n") && Buffer.byteLength(text) <= 5120;
const hasBadName = (variables = {}) => Object.keys(variables).some((name) => !parses(name));
function parses(name) {
  try {
    return parse(name).kind === "identifier";
  } catch {
    return false;
  }
}

describe.each(["vectors.json", "recorded-vectors.json"])("%s", (name) => {
  const file: VectorFile = JSON.parse(readFileSync(new URL(name, import.meta.url), "utf8"));

  describe.each(Object.keys(file.servers))("Kubernetes %s", (kubernetes) => {
    test.each(file.vectors)("$id", (vector) => {
      const { anyOf, fallback, ...want } = vector.on?.[kubernetes] ?? vector.want;
      const answer = answerLocally(vector, activationOf(file, file.inputs[vector.input].object), kubernetes);
      if (vector.slot === "messageExpression" && answer.value) answer.value.string = answer.value.string.trim();
      if (want.compile?.includes("valid CEL identifier")) expect(hasBadName(vector.variables)).toBe(true);
      else if (want.compile?.includes(GO_DUMP))
        expect(answer.compile?.split(GO_DUMP)[0]).toBe(want.compile.split(GO_DUMP)[0]);
      else expect(answer, vector.expr).toMatchObject(want);
      if (anyOf) expect(anyOf).toContainEqual(answer.value);
      if (fallback) expect(isUsableMessage(answer.value?.string)).toBe(false);
    });
  });
});
