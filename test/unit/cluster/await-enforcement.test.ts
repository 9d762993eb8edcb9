import { expect, test } from "vitest";
import { awaitEnforcement } from "../../../src/cluster/await-enforcement.ts";

/** A server that stores the probe, but compiles only so many of its bindings. The wait is given up at its first pause. */
async function waitOn(compiled: number, refused?: string) {
  const stop = new AbortController();
  const stored: string[] = [];
  const client: any = {
    server: "server",
    pause: () => stop.abort(),
    call(method: string, path: string, { body }: any = {}) {
      if (path.includes("configmaps")) return { ok: true, message: "", warnings: stored.slice(1, 1 + compiled).join() };
      if (body && body.kind === refused) return { ok: false, message: "forbidden" };
      if (method === "POST") stored.push(`${path}/${body.metadata.name}`);
      else stored.splice(stored.indexOf(path), 1);
      return { ok: true };
    },
  };
  const outcome = await awaitEnforcement(client, { namespace: "a", signal: stop.signal }).catch(
    ({ problem }) => problem,
  );
  return { outcome, stored };
}

test.each([
  [0, false],
  [1, false],
  [2, true],
])("with %i of the probe's bindings in force the answer is %s, and the probe is removed", async (compiled, outcome) => {
  expect(await waitOn(compiled)).toEqual({ outcome, stored: [] });
});

test("a refused binding leaves no policy behind", async () => {
  expect(await waitOn(2, "ValidatingAdmissionPolicyBinding")).toEqual({
    outcome: "cannot create the probe: forbidden",
    stored: [],
  });
});
