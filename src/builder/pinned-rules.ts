import type { JsonObject } from "../json.ts";
import { findShapeFaults } from "../schema/faults.ts";
import type { Kind } from "../schema/shape.ts";
import type { Fixture } from "./fixture.ts";
import type { Rule } from "./rule.ts";

/**
 * Rules written for several versions, fitted to kinds that are pinned to one. A fixture that uses a field of another
 * version is left out, as `removed-field` would refuse it, and so is a rule that flags no other.
 *
 * @example rules: [...shapeRules(pinnedKinds), ...pinnedRules(pinnedKinds, rules)]
 */
export function pinnedRules(kinds: readonly Kind[], rules: readonly Rule[]): Rule[] {
  const isOfAnotherVersion = ({ object }: Fixture): boolean => {
    const shape = kinds.find(({ kind }) => "kind" in object && object.kind === kind)?.shape;
    return shape !== undefined && findShapeFaults(object as JsonObject, shape).some(({ isRetired }) => isRetired);
  };
  const flagsAny = (fixtures: readonly Fixture[]): boolean => fixtures.some(({ findings }) => findings.length > 0);
  return rules.flatMap((rule) => {
    const fixtures = rule.fixtures.filter((fixture) => !isOfAnotherVersion(fixture));
    return flagsAny(rule.fixtures) && !flagsAny(fixtures) ? [] : [{ ...rule, fixtures }];
  });
}
