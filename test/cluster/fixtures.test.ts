import { forbid, passes, rule } from "vapsmith";
import { beforeAll, expect, test } from "vitest";
import { BuiltPack } from "../../src/testing/built-pack.ts";
import { type GateResult, runGate } from "../../src/testing/gate.ts";
import { replayOn } from "../../src/testing/replay.ts";
import { shipped } from "../packs/shipped.ts";
import { Widget, widget, widgets } from "../unit/testing/widgets.ts";
import { isExhaustive } from "./exhaustive.ts";
import { newest } from "./newest.ts";

const { oldest } = shipped.settings.kubernetes;
const TARGETS = [
  { kubernetes: oldest, schema: false },
  { kubernetes: newest, schema: true },
].flatMap((target) => (isExhaustive ? [target, { ...target, schema: !target.schema }] : [target]));

let gates: GateResult[];
beforeAll(() => {
  gates = [...shipped.packs, widgets()].map((pack) => runGate(new BuiltPack(pack, shipped.settings)));
});

test.concurrent.for(TARGETS)(
  "every fixture gets the local answer from $kubernetes (schema: $schema)",
  async (target, { expect }) => {
    const { cases } = await replayOn(target, gates);
    const label = ({ pack, fixture }) => `${pack}, ${fixture.site}: ${fixture.name}`;
    expect(cases.flatMap((each) => (each.difference.length > 0 ? [[label(each), ...each.difference]] : []))).toEqual(
      [],
    );
    expect(cases).toHaveLength(gates.flatMap((gate) => gate.cases).length);
    // The server itself refuses some faults, and with a schema most wrong types.
    const refused = cases.filter(({ refusal }) => refusal !== undefined);
    expect(refused.length / cases.length, refused.map(label).join("\n")).toBeLessThan(target.schema ? 0.15 : 0.03);
  },
);

test("a difference is noticed", async () => {
  // Fixtures are sent as dry runs, which the local evaluator does not pretend.
  const real = rule({
    id: "no-dry-run",
    description: "Tells the two sides apart.",
    on: Widget,
    check: (_, { request }) => forbid(request.dryRun, "is a dry run"),
    fixtures: [passes("any", widget())],
  });
  const gate = runGate(new BuiltPack({ ...widgets(), rules: [real], fixtures: [] }));
  const { cases } = await replayOn({ kubernetes: newest, schema: false }, [gate]);
  expect(cases.map(({ difference }) => difference)).toEqual([
    ["- local  admits", "+ server denies  vapsmith-widgets: (object): is a dry run [no-dry-run]"],
  ]);
});
