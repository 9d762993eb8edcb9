import { createAdmission } from "../admission/index.ts";
import { distinctKinds } from "../builder/target.ts";
import { crdOf } from "../schema/crd-of.ts";
import { newestServer } from "./api-server-binaries.ts";
import type { BuildSettings } from "./built-pack.ts";
import type { Case, GateResult } from "./gate.ts";
import { withSwitchedLists } from "./replay-lists.ts";
import { type Comparison, Player } from "./replay-player.ts";

export interface ReplayTarget {
  readonly kubernetes: string;
  /** The CRDs have the schemas of the imported shapes, so that the server prunes fields and checks types first. */
  readonly schema: boolean;
}

export interface ReplayedCase extends Case, Comparison {
  readonly pack: string;
}

export interface Replay extends ReplayTarget {
  readonly cases: readonly ReplayedCase[];
}

/** Replays fixtures on throwaway servers of the oldest target and the newest that has one, with and without schemas. */
export async function replayOnTargets(
  gates: readonly GateResult[],
  { oldest, newest }: BuildSettings["kubernetes"],
  onProgress?: (text: string) => void,
): Promise<Replay[]> {
  const replays = [];
  for (const kubernetes of new Set([oldest, await newestServer(oldest, newest)])) {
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
export function replayOn(target: ReplayTarget, gates: readonly GateResult[]): Promise<Replay & { hasCrds: boolean }> {
  return Player.with(target.kubernetes, async (player) => {
    const paramKinds = distinctKinds(gates.flatMap(({ built }) => built.paramKind ?? []));
    const kinds = distinctKinds([...gates.flatMap(({ built }) => built.kinds), ...paramKinds]);
    const crds = (await player.lacking(kinds)).map((kind) => crdOf(kind, target));
    await player.install(crds, paramKinds);
    const cases = [];
    for (const { built, cases: results } of gates) {
      const pack = built.pack.name;
      const submissions = results.flatMap(({ submission }) => submission ?? []);
      const { resources, choosing } = withSwitchedLists(built, submissions);
      const local = createAdmission([...crds, ...resources], { kubernetes: target.kubernetes, kinds });
      const sent = results.flatMap(({ rule, fixture, submission }) =>
        submission ? { pack, rule, fixture, submission: choosing(submission) } : [],
      );
      cases.push(...(await player.play({ name: pack, resources, cases: sent, local })));
    }
    return { ...target, cases, hasCrds: crds.length > 0 };
  });
}
