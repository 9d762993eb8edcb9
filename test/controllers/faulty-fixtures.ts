import { BuiltPack } from "../../src/testing/built-pack.ts";
import { submissionOf } from "../../src/testing/fixture-request.ts";
import { casesOf } from "../../src/testing/gate.ts";
import { shipped } from "../packs/shipped.ts";

/** A controller writes nothing to an object that it cannot read or is told to leave alone, or whose CRD refuses it. */
const NEVER_WRITTEN = /field-types|quantity-syntax|ro-selector-syntax|es-managed-annotation|ro-selector-empty-part/;

/** The objects of some kinds that a pack's rules flag in their fixtures, each named after its rule. */
export function faultyFixtures(packName: string, kindNames: readonly string[]): any[] {
  const { emitted, kinds } = new BuiltPack(
    shipped.packs.find(({ name }) => name === packName)!,
    shipped.settings,
  );
  return casesOf(emitted.rules).flatMap(({ rule, fixture }, at) => {
    const { object, old } = submissionOf(fixture, kinds) as any;
    if (fixture.findings.length === 0 || old || !kindNames.includes(object.kind) || NEVER_WRITTEN.test(rule!.id))
      return [];
    const metadata = { ...object.metadata, name: `f${at}-${rule!.id}`, namespace: "default", ownerReferences: [] };
    return { ...structuredClone(object), metadata };
  });
}
