import { expect, test } from "vitest";
import { when } from "vapsmith";
import { crdOf } from "../../src/schema/crd-of.ts";
import { startApiServer } from "../../src/testing/api-server.ts";
import { BuiltPack, DEFAULT_SETTINGS } from "../../src/testing/built-pack.ts";
import { READINGS, reporting } from "../unit/builder/odd-texts.ts";
import { Widget, packOf, ruleOn, widget } from "../unit/compile/harness.ts";
import { isExhaustive } from "./exhaustive.ts";

const rules = Object.entries(READINGS).map(([id, { read }]) =>
  ruleOn((object) => when(object.spec.other.eq(id), reporting(read)(object)), { id }),
);

test.each(isExhaustive ? ["1.30", "1.32", "1.34"] : ["1.30"])("Kubernetes %s reads odd text alike", async (version) => {
  const built = new BuiltPack(packOf(rules), { ...DEFAULT_SETTINGS, kubernetes: { oldest: "1.30", newest: version } });
  const server = await startApiServer({ kubernetes: version });
  const send = (object) => server.request("POST", "/apis/example.com/v1/namespaces/default/widgets?dryRun=All", object);
  try {
    await server.installCrd(crdOf(Widget, { schema: false }));
    for (const resource of built.resources()) {
      const plural = resource.kind.toLowerCase().replace(/y$/, "ie") + "s";
      const { ok, body } = await server.request("POST", `/apis/admissionregistration.k8s.io/v1/${plural}`, resource);
      expect(ok, body.message as string).toBe(true);
    }
    await expect.poll(async () => (await send(widget({ other: "url" }))).status, { timeout: 60_000 }).toBe(403);

    for (const [other, { texts }] of Object.entries(READINGS)) {
      for (const text of texts(isExhaustive ? 300 : 80)) {
        const object = widget({ other, text, count: -7 });
        const [{ message }] = built.admit({ kind: Widget, object }).findings;
        expect(message).toMatch(/^<.*>$/);
        expect((await send(object)).body.message, JSON.stringify(text)).toContain(`${message} [${other}]`);
      }
    }
  } finally {
    await server.stop();
  }
});
