import { createAdmission } from "../admission/index.ts";
import type { JsonObject } from "../json.ts";
import { distinctKinds } from "../builder/target.ts";
import { crdOf } from "../schema/crd-of.ts";
import type { Kind } from "../schema/shape.ts";
import { type ApiServer, startApiServer } from "./api-server.ts";
import { answerOf, type BuildSettings } from "./built-pack.ts";
import { requestOf } from "./fixture-request.ts";
import type { Case, GateResult } from "./gate.ts";
import { differenceOfReply, isRefusal } from "./replay-compare.ts";
import { withSwitchedLists } from "./replay-lists.ts";
import { type PlannedCase, planRounds } from "./replay-plan.ts";
import { Stage } from "./replay-stage.ts";

const IN_FLIGHT = 4;

export interface ReplayTarget {
  readonly kubernetes: string;
  /** The CRDs have the schemas of the imported shapes, so that the server prunes fields and checks types first. */
  readonly schema: boolean;
}

export interface ReplayedCase extends Case {
  readonly pack: string;
  /** Empty if the server and the local evaluator agree. */
  readonly difference: readonly string[];
  /** Why the server refused the fixture before any policy saw it. */
  readonly refusal?: string;
}

export interface Replay extends ReplayTarget {
  readonly cases: readonly ReplayedCase[];
}

/** Replays fixtures on throwaway servers of the oldest and the newest target, with and without schemas. */
export async function replayOnTargets(
  gates: readonly GateResult[],
  { oldest, newest }: BuildSettings["kubernetes"],
  onProgress?: (text: string) => void,
): Promise<Replay[]> {
  const replays = [];
  for (const kubernetes of new Set([oldest, newest])) {
    for (const schema of [false, true]) {
      onProgress?.(`Replaying on Kubernetes ${kubernetes}, ${schema ? "with" : "without"} schemas`);
      const replay = await replayOn({ kubernetes, schema }, gates);
      replays.push(replay);
      if (!replay.hasCrds) break;
    }
  }
  return replays;
}

/** Sends each fixture to a new server and to the local evaluator of the same version, and compares the answers. */
export async function replayOn(
  target: ReplayTarget,
  gates: readonly GateResult[],
): Promise<Replay & { hasCrds: boolean }> {
  const server = await startApiServer({ kubernetes: target.kubernetes });
  const stage = new Stage(server);
  try {
    const kinds = distinctKinds(gates.flatMap(({ built }) => built.kinds));
    const crds = await installCrds(server, kinds, target);
    await stage.letAnyoneWrite(kinds);
    const cases = [];
    for (const gate of gates) cases.push(...(await replayPack(stage, gate, crds, target)));
    return { ...target, cases, hasCrds: crds.length > 0 };
  } finally {
    await server.stop();
  }
}

/** For the kinds that the server does not have built in. */
async function installCrds(server: ApiServer, kinds: readonly Kind[], target: ReplayTarget): Promise<JsonObject[]> {
  const groups = ((await server.request("GET", "/apis")).body.groups as JsonObject[]).map(({ name }) => name);
  const crds = kinds.filter(({ group }) => group !== "" && !groups.includes(group)).map((kind) => crdOf(kind, target));
  await inParallel(crds, (crd) => server.installCrd(crd));
  return crds;
}

async function replayPack(
  stage: Stage,
  { built, cases }: GateResult,
  crds: readonly JsonObject[],
  { kubernetes }: ReplayTarget,
): Promise<ReplayedCase[]> {
  const replayed: ReplayedCase[] = [];
  const submissions = cases.flatMap(({ submission }) => submission ?? []);
  const { resources, choosing } = withSwitchedLists(built, submissions);
  const local = createAdmission([...crds, ...resources], { kubernetes, kinds: built.kinds });
  for (const round of planRounds(built.pack, cases)) {
    const prepared = new Map<PlannedCase, JsonObject | string | undefined>();
    for (const planned of round.cases) prepared.set(planned, await stage.prepare(planned.submission));
    await stage.enforce(resources);

    await inParallel(round.cases, async (planned) => {
      const { index, rule, fixture } = planned;
      const submission = choosing(planned.submission);
      const [stored, result] = [prepared.get(planned), { pack: built.pack.name, rule, fixture, difference: [] }];
      const reply = typeof stored === "string" ? undefined : await stage.send(submission, stored);
      if (reply === undefined || isRefusal(reply)) {
        replayed[index] = { ...result, refusal: reply?.message ?? `the old object: ${stored as string}` };
      } else {
        const answer = answerOf(local.admit(requestOf(submission)));
        replayed[index] = { ...result, difference: differenceOfReply(reply, answer, submission.object) };
      }
    });

    await stage.enforce([]);
    await inParallel(round.cases, ({ submission }) => stage.remove(submission));
  }
  return Object.values(replayed);
}

async function inParallel<T>(items: readonly T[], action: (item: T) => Promise<void>): Promise<void> {
  const queue = items.values();
  const work = async (): Promise<void> => {
    for (const item of queue) await action(item);
  };
  await Promise.all(Array.from({ length: IN_FLIGHT }, work));
}
