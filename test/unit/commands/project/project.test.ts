import { resolve } from "node:path";
import { expect, test } from "vitest";
import { projectOf } from "../../../../src/commands/project/project.ts";
import { selectPacks } from "../../../../src/commands/project/select.ts";
import { partNamed, widgets } from "../../testing/widgets.ts";

const file = resolve("vapsmith.config.ts");
const load = (config = {}) => projectOf({ format: 1, packs: [widgets], ...config }, file);

test("a config has defaults", () => {
  expect(load()).toMatchObject({
    packs: [{ name: "widgets" }],
    output: resolve("dist-manifests"),
    settings: { name: "policies", kubernetes: { oldest: "1.30", newest: "1.37" }, namespaceModes: undefined },
  });
});

test.each([{ newest: "1.99" }, { oldest: "1.99" }])("a version may be newer than all known: %o", (kubernetes) => {
  expect(load({ kubernetes }).settings.kubernetes).toMatchObject(kubernetes);
});

test.each([
  [{ format: undefined }, "it states no format\n  Add `format: 1` to the config."],
  [{ format: 2 }, "it has format 2, and this vapsmith reads format 1"],
  [{ excludeNamespaces: [] }, 'there is no setting "excludeNamespaces"\n  Did you mean "excludedNamespaces"?'],
  [{ name: "My Policies" }, 'name is "My Policies"'],
  [{ optIn: "widgets" }, 'optIn is "widgets"'],
  [{ optIn: ["widget"] }, '"widget" in optIn is the name of none of the packs\n  Did you mean "widgets"?'],
  [{ optIn: ["widgets"] }, "every pack is in optIn"],
  [{ packs: [] }, "it lists no packs"],
  [{ packs: [widgets, undefined] }, "packs[1] is no pack"],
  [{ packs: [partNamed] }, "packs[0] is no pack"],
  [{ packs: [widgets, widgets()] }, 'two packs are named "widgets"'],
  [{ packs: [{ ...widgets(), name: "../up" }] }, '"../up" is no pack name'],
  [{ packs: [{ ...widgets(), rules: [[partNamed]] }] }, "the rules of pack widgets are no list of rules"],
  [{ kubernetes: "1.30" }, 'kubernetes is "1.30"'],
  [{ kubernetes: { oldest: 1.3 } }, 'kubernetes.oldest is 1.3\n  Give a minor version, "1.30" or later.'],
  [{ kubernetes: { oldest: "1.33", newest: "1.31" } }, "kubernetes.oldest is 1.33, which is newer than 1.31"],
  [{ excludedNamespaces: "kube-system" }, 'excludedNamespaces is "kube-system"'],
  [{ excludedNamespaces: ["kube-*"] }, '"kube-*" in excludedNamespaces is no namespace name'],
  [{ namespaceModes: "no" }, 'namespaceModes is "no"'],
  [{ rules: { "part-name": "off" } }, 'no pack has a rule "part-name"\n  Did you mean "part-named"?'],
  [{ rules: { "widgets/part-named": "error" } }, 'rule widgets/part-named is set to "error"'],
  [{ output: "." }, 'output is ".", which holds the project itself'],
  [{ output: "/" }, 'output is "/", which holds the project itself'],
])("a broken config is refused (%#)", (config, problem) => {
  expect(() => load(config)).toThrow(`vapsmith.config.ts: ${problem}`);
});

test("filters leave the packs that have what is asked for, and refuse what nothing has", () => {
  const parts = { ...widgets(), name: "parts", rules: [partNamed] };
  const project = load({ packs: [widgets, parts], rules: { "colour-known": "off" } });
  const selected = (filter) => selectPacks(project, filter).map(({ name }) => name);
  expect(selected({ rule: ["part-named"] })).toEqual(["widgets", "parts"]);
  expect(selected({ rule: ["replicas-limit"] })).toEqual(["widgets"]);
  expect(selected({ pack: ["parts"] })).toEqual(["parts"]);
  expect(() => selected({ pack: ["part"] })).toThrow('--pack: there is no pack "part"\n  Did you mean "parts"?');
  expect(() => selected({ pack: ["parts"], rule: ["replicas-limit"] })).toThrow('there is no rule "replicas-limit"');
  expect(() => selected({ rule: ["colour-known"] })).toThrow("the config turns rule colour-known off");
});
