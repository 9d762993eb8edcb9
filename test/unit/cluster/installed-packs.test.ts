import { expect, test } from "vitest";
import { packsIn } from "../../../src/cluster/installed-packs.ts";
import { readYaml } from "../../../src/input/read-yaml.ts";
import { ACTIONS } from "../../../src/output/bindings.ts";
import { formatStatus } from "../../../src/report/status.ts";
import { BuiltPack } from "../../../src/testing/built-pack.ts";
import { partNamed, widgets } from "../testing/widgets.ts";

const objectsOf = (pack): any[] =>
  [...new BuiltPack(pack).emitted.manifests].flatMap(([file, text]) => readYaml(text, file));
const older = objectsOf(widgets());
const newer = objectsOf({ ...widgets(), rules: widgets().rules.filter(({ id }) => id !== partNamed.id) });
const isPolicy = ({ kind }) => kind === "ValidatingAdmissionPolicy";
const versionOf = (objects: any[]) => objects.at(-1).metadata.labels["vapsmith/pack-version"];

/** The packs of a cluster to which these were applied in turn. */
function applied(...objects: any[]) {
  const stored = [...new Map(objects.map((each) => [`${each.kind}/${each.metadata.name}`, each])).values()];
  return packsIn({ policies: stored.filter(isPolicy), bindings: stored.filter((each) => !isPolicy(each)) });
}

test("a policy that a new version of its pack leaves alone is not written again", () => {
  const named = (objects: any[], name: string) => objects.find((each) => isPolicy(each) && each.metadata.name === name);
  expect(versionOf(newer)).not.toBe(versionOf(older));
  expect(named(newer, "vapsmith-widgets")).toEqual(named(older, "vapsmith-widgets"));
});

test.each(Object.keys(ACTIONS))("the mode %s is read from the bindings", (mode) => {
  const inMode = older.map((each) => {
    const validationActions = ACTIONS[mode][each.metadata.labels["vapsmith/role"]];
    return validationActions ? { ...each, spec: { ...each.spec, validationActions } } : each;
  });
  expect(applied(...inMode)).toMatchObject([{ mode, version: versionOf(older), complete: true, leftOver: [] }]);
});

test("what an upgrade leaves behind is named, and others' policies are not", () => {
  const foreign = { kind: "ValidatingAdmissionPolicy", metadata: { name: "other" }, spec: {} };
  expect(formatStatus(applied(foreign, ...older, ...newer))).toBe(
    [
      "PACK     PART OF   VERSION       MODE  POLICIES  ENFORCED",
      `widgets  policies  ${versionOf(newer)}  deny  ${newer.filter(isPolicy).length}         not tested`,
      "",
      "widgets: these are left over from another version; upgrade.sh in the manifests removes them",
      "  policy vapsmith-widgets-warnings",
      "  binding vapsmith-widgets-warnings (Warn)",
      "  binding vapsmith-widgets-warnings.warned-namespaces (Warn)",
      "",
    ].join("\n"),
  );
});

test("a pack is complete only with every policy and binding, in the version that was built", () => {
  for (const missing of older) {
    expect(applied(...older.filter((each) => each !== missing))).toMatchObject([{ complete: false, leftOver: [] }]);
  }
  const stale = structuredClone(older[0]);
  stale.metadata.labels["vapsmith/policy-version"] = "0123456789ab";
  expect(applied(...older, stale)).toMatchObject([{ complete: false }]);
  expect(applied(...older.filter(isPolicy))).toMatchObject([{ complete: false, mode: "off" }]);
});
