import { apiVersionOf } from "../admission/metadata.ts";
import type { Admission } from "../admission/types.ts";
import type { Permission } from "../cel/index.ts";
import { InputError } from "../errors.ts";
import { groupBy } from "../group-by.ts";
import type { JsonObject } from "../json.ts";
import type { Kind } from "../schema/shape.ts";
import { type ApiServer, startApiServer } from "./api-server.ts";
import { requestOf, type Submission } from "./fixture-request.ts";
import { inParallel } from "./in-parallel.ts";
import { differenceOfReply, isRefusal } from "./replay-compare.ts";
import { Grants, permissionsOf, permissionsToSend } from "./replay-grants.ts";
import { Params } from "./replay-params.ts";
import { type PlannedCase, planRounds } from "./replay-plan.ts";
import { send, whyNotSent } from "./replay-send.ts";
import { Shelf } from "./replay-shelf.ts";
import { apiPathOf, NO_POLICIES, Refused, Stage } from "./replay-stage.ts";

/** Requests, and the policies that are to judge them. */
export interface Script<Case> {
  /** Begins the names of the namespaces that are made for it. */
  readonly name: string;
  /** Policies and bindings. */
  readonly resources: readonly JsonObject[];
  readonly cases: readonly Case[];
  /** The same policies in the local evaluator, with the server's version and CRDs. */
  readonly local: Admission;
}

export interface Comparison {
  /** Empty if the server and the local evaluator agree. */
  readonly difference: readonly string[];
  /** Why no policy on the server saw the request. */
  readonly refusal?: string;
}

/** A throwaway server on which scripts are played, one after another. */
export class Player {
  private readonly stage: Stage;
  private readonly params: Params;
  private readonly grants: Grants;

  private constructor(
    private readonly server: ApiServer,
    private readonly kubernetes: string,
  ) {
    this.stage = new Stage(server);
    this.params = new Params(this.stage);
    this.grants = new Grants(this.stage);
  }

  static async with<T>(kubernetes: string, action: (player: Player) => Promise<T>): Promise<T> {
    // Pod Security would answer for a Pod before the policies do, and keep a faulty old one from being stored.
    const server = await startApiServer({ kubernetes, flags: ["--disable-admission-plugins=PodSecurity"] });
    try {
      return await action(new Player(server, kubernetes));
    } finally {
      await server.stop();
    }
  }

  /** Those of the kinds that the server does not serve yet. */
  async lacking(kinds: readonly Kind[]): Promise<Kind[]> {
    const groups = ((await this.server.request("GET", "/apis")).body.groups as JsonObject[]).map(({ name }) => name);
    return kinds.filter(({ group }) => group !== "" && !groups.includes(group));
  }

  /** Call it once: the server's policies learn of a later CRD only after half a minute. */
  async install(crds: readonly JsonObject[], paramKinds: readonly Kind[]): Promise<void> {
    await inParallel(crds, (crd) => this.server.installCrd(crd));
    for (const type of paramKinds) {
      const { resources = [] } = (await this.server.request("GET", apiPathOf(apiVersionOf(type)))).body;
      if ((resources as JsonObject[]).some(({ kind }) => kind === type.kind)) continue;
      const problem = `Kubernetes ${this.kubernetes} does not serve ${type.kind} in ${apiVersionOf(type)}`;
      throw new InputError("paramKind", problem, "Mend the policy, or give a CRD that has this version.");
    }
    await this.params.watch(paramKinds);
  }

  async play<Case extends { submission: Submission }>(script: Script<Case>): Promise<(Case & Comparison)[]> {
    const submissions = script.cases.map(({ submission }) => submission);
    const comparisons: Comparison[] = [];
    for (const { cases } of planRounds(script.name, submissions, script.local)) {
      await this.playRound(script, cases, ({ index }, comparison) => (comparisons[index] = comparison));
    }
    return script.cases.map((each, index) => ({ ...each, ...(comparisons[index] as Comparison) }));
  }

  /** Params and permissions change in a moment, so they do so between scenes while the policies stay bound. */
  private async playRound(
    { resources, local }: Script<unknown>,
    cases: readonly PlannedCase[],
    report: (planned: PlannedCase, comparison: Comparison) => void,
  ): Promise<void> {
    const shelf = new Shelf(this.stage);
    const ready: PlannedCase[] = [];
    for (const planned of cases) {
      const refusal =
        whyNotSent(planned.submission, this.kubernetes) ??
        (await refusalOf("the old object", shelf.prepare(planned.submission)));
      if (refusal === undefined) ready.push(planned);
      else report(planned, { difference: [], refusal });
    }

    // Only a policy that asks the authorizer can tell what other requests are allowed.
    const asks = keyOf(resources).includes("authorizer");
    const grantsOf = ({ submission }: PlannedCase): Permission[] =>
      asks ? [...permissionsToSend(submission, true), ...permissionsOf(submission)] : [];
    const common = asks ? [] : ready.flatMap(({ submission }) => permissionsToSend(submission, false));
    for (const scene of groupBy(ready, (each) => keyOf([each.submission.params ?? [], grantsOf(each)])).values()) {
      const refusal =
        (await refusalOf("a param", this.params.hold(scene[0].submission.params ?? []))) ??
        (await refusalOf("a permission", this.grants.hold([...common, ...grantsOf(scene[0])])));
      await this.stage.enforce(resources);
      await inParallel(scene, async (planned) =>
        report(planned, refusal ? { difference: [], refusal } : await this.compare(planned.submission, shelf, local)),
      );
    }

    await this.stage.enforce(NO_POLICIES);
    await this.params.hold([]);
    await shelf.clear();
  }

  private async compare(submission: Submission, shelf: Shelf, local: Admission): Promise<Comparison> {
    const reply = await send(this.server, submission, shelf.storedFor(submission));
    if (isRefusal(reply)) return { difference: [], refusal: reply.message };
    return { difference: differenceOfReply(reply, local.admit(requestOf(submission)), submission.object) };
  }
}

async function refusalOf(what: string, storing: Promise<void>): Promise<string | undefined> {
  try {
    await storing;
    return undefined;
  } catch (error) {
    if (error instanceof Refused) return `${what}: ${error.message}`;
    throw error;
  }
}

function keyOf(value: unknown): string {
  return JSON.stringify(value, (_key, item: unknown) => (typeof item === "bigint" ? String(item) : item));
}
