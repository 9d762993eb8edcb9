/** `vapsmith check` of a folder, against sending its objects one by one to a loopback server with the same policies. */
import { spawnSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { kindOf, namespaceOf } from "../src/admission/index.ts";
import { textOf } from "../src/admission/metadata.ts";
import { loadPolicies } from "../src/input/policy-set.ts";
import type { Summary } from "../src/report/summary.ts";
import { InputError } from "../src/errors.ts";
import type { JsonObject } from "../src/json.ts";
import { inputFiles, isObject, readObjects } from "../src/input/objects.ts";
import { crdOf } from "../src/schema/crd-of.ts";
import type { Kind } from "../src/schema/shape.ts";
import { type ApiServer, startApiServer } from "../src/testing/api-server.ts";
import { Stage } from "../src/testing/replay-stage.ts";
import { COMMAND, POLICIES, ROUNDS } from "./check-inputs.ts";

/** The server goes on working for a while after it has begun to enforce new policies. */
const SETTLE_MS = 15_000;

interface Request {
  readonly path: string;
  readonly object: JsonObject;
}

/** Leaves out the kinds that no pack has, which the server would not serve. */
async function requestsFor(folder: string, kinds: readonly Kind[]): Promise<Request[]> {
  const entries = (await inputFiles([folder])).flatMap((file) =>
    file instanceof InputError ? [file] : readObjects(file),
  );
  return entries.flatMap((entry) => {
    if (entry instanceof InputError) throw entry;
    if (!isObject(entry)) return [];
    const { object } = entry;
    const { group, version, kind } = kindOf(object);
    const known = kinds.find((each) => each.group === group && each.kind === kind);
    if (!known) return [];
    const namespace = known.scope === "Namespaced" ? `/namespaces/${namespaceOf(object) || "default"}` : "";
    return { path: `/apis/${group}/${version}${namespace}/${known.plural}?dryRun=All`, object };
  });
}

/** The seconds, and how many objects a policy denied and how many the server refused for another reason. */
async function dryRuns(server: ApiServer, requests: readonly Request[]): Promise<[number, number, number]> {
  const start = performance.now();
  let [denied, refused] = [0, 0];
  for (const { path, object } of requests) {
    const { ok, body } = await server.request("POST", path, object);
    if (textOf(body.message).includes("ValidatingAdmissionPolicy")) denied++;
    else if (!ok) refused++;
  }
  return [(performance.now() - start) / 1000, denied, refused];
}

function check(folder: string): [seconds: number, denied: number] {
  const start = performance.now();
  const args = [COMMAND, "check", folder, "--policies", POLICIES, "--format", "json"];
  const { stdout } = spawnSync(process.execPath, args, { encoding: "utf8", maxBuffer: 1e9 });
  return [(performance.now() - start) / 1000, (JSON.parse(stdout) as { summary: Summary }).summary.denied];
}

export async function compareWithDryRuns(folder: string): Promise<void> {
  const { kinds, resources } = await loadPolicies([POLICIES]);
  const requests = await requestsFor(folder, kinds);
  const server = await startApiServer();
  try {
    for (const kind of kinds) await server.installCrd(crdOf(kind, { schema: false }));
    for (const name of new Set(requests.map(({ object }) => namespaceOf(object)))) {
      if (name !== "") await server.request("POST", "/api/v1/namespaces", { metadata: { name } });
    }
    await new Stage(server).enforce(resources);
    await sleep(SETTLE_MS);

    let [ours, theirs, outcome] = [Infinity, Infinity, ""];
    for (let round = 0; round < ROUNDS; round++) {
      const [serverSeconds, serverDenied, refused] = await dryRuns(server, requests);
      const [seconds, denied] = check(folder);
      [ours, theirs] = [Math.min(ours, seconds), Math.min(theirs, serverSeconds)];
      outcome = `check denies ${denied}; the server's policies deny ${serverDenied}, and it refuses ${refused} otherwise`;
      if (serverDenied > denied || serverDenied + refused < denied) throw new Error(`the two disagree: ${outcome}`);
    }
    const times = `${ours.toFixed(2)} s, and ${theirs.toFixed(2)} s as dry runs`;
    console.log(
      `\n${requests.length} objects of the packs' kinds: ${times}, or ${(theirs / ours).toFixed(1)} times as long (${outcome}).`,
    );
  } finally {
    await server.stop();
  }
}
