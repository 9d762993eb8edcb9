import { apiVersionOf } from "../admission/metadata.ts";
import type { Admission } from "../admission/types.ts";
import { InputError } from "../errors.ts";
import { groupBy } from "../group-by.ts";
import type { JsonObject } from "../json.ts";
import type { Kind } from "../schema/shape.ts";
import { type ApiServer, startApiServer } from "./api-server.ts";
import { requestOf, type Submission } from "./fixture-request.ts";
import { differenceOfReply, isRefusal } from "./replay-compare.ts";
import { Grants, permissionsOf, permissionsToSend } from "./replay-grants.ts";
import { Params } from "./replay-params.ts";
import { type PlannedCase, planRounds } from "./replay-plan.ts";
import { send, targetOf, whyNotSent } from "./replay-send.ts";
import { apiPathOf, NO_POLICIES, pathOf, Refused, Stage } from "./replay-stage.ts";

const IN_FLIGHT = 4;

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
    const unlessRefused = async (cases: readonly PlannedCase[], what: string, action: () => Promise<void>) => {
      try {
        await action();
      } catch (error) {
        if (!(error instanceof Refused)) throw error;
        for (const { index } of cases) comparisons[index] = { difference: [], refusal: what + error.message };
      }
    };
    const isOpen = ({ index }: PlannedCase): boolean => !(index in comparisons);
    // Only a policy that asks the authorizer can tell what other requests are allowed.
    const asks = JSON.stringify(script.resources, bigintsAsText).includes("authorizer");
    const grantsFor = ({ submission }: PlannedCase) =>
      asks ? [...permissionsToSend(submission, true), ...permissionsOf(submission)] : [];

    for (const { cases } of planRounds(script.name, submissions, script.local)) {
      const shelf = new Shelf(this.stage);
      for (const each of cases) {
        const refusal = whyNotSent(each.submission, this.kubernetes);
        if (refusal !== undefined) comparisons[each.index] = { difference: [], refusal };
        else await unlessRefused([each], "the old object: ", () => shelf.prepare(each.submission));
      }
      const common = asks ? [] : cases.flatMap(({ submission }) => permissionsToSend(submission, false));
      const scenes = groupBy(cases.filter(isOpen), (each) =>
        JSON.stringify([each.submission.params ?? [], grantsFor(each)], bigintsAsText),
      );
      for (const scene of scenes.values()) {
        await unlessRefused(scene, "a param: ", () => this.params.hold(scene[0].submission.params ?? []));
        await unlessRefused(scene, "a permission: ", () => this.grants.hold([...common, ...grantsFor(scene[0])]));
        await this.stage.enforce(script.resources);
        await inParallel(scene.filter(isOpen), async ({ index, submission }) => {
          const reply = await send(this.server, submission, shelf.storedFor(submission));
          comparisons[index] = isRefusal(reply)
            ? { difference: [], refusal: reply.message }
            : { difference: differenceOfReply(reply, script.local.admit(requestOf(submission)), submission.object) };
        });
      }
      await this.stage.enforce(NO_POLICIES);
      await this.params.hold([]);
      await shelf.clear();
    }
    return script.cases.map((each, index) => ({ ...each, ...(comparisons[index] as Comparison) }));
  }
}

/** The namespaces and stored objects of one round. */
class Shelf {
  private readonly namespaces = new Set<string>();
  private readonly objects = new Map<string, { kind: Kind; target: JsonObject; stored?: JsonObject }>();

  constructor(private readonly stage: Stage) {}

  async prepare(submission: Submission): Promise<void> {
    const { kind, namespace, namespaceLabels: labels, namespaceAnnotations: annotations } = submission;
    if (namespace !== undefined && !this.namespaces.has(namespace)) {
      await this.stage.namespace(namespace, { metadata: { labels, annotations } });
      this.namespaces.add(namespace);
    }
    const target = targetOf(submission);
    if (target === undefined || this.storedFor(submission)) return;
    // Noted first, as storing takes several writes, of which a later one may be refused.
    this.objects.set(pathOf(kind, target), { kind, target });
    this.objects.set(pathOf(kind, target), { kind, target, stored: await this.stage.store(kind, target) });
  }

  storedFor(submission: Submission): JsonObject | undefined {
    const target = targetOf(submission);
    return target && this.objects.get(pathOf(submission.kind, target))?.stored;
  }

  clear(): Promise<void> {
    return inParallel([...this.objects.values()], ({ kind, target }) => this.stage.remove(kind, target));
  }
}

const bigintsAsText = (_key: string, value: unknown): unknown => (typeof value === "bigint" ? String(value) : value);

async function inParallel<T>(items: readonly T[], action: (item: T) => Promise<void>): Promise<void> {
  const queue = items.values();
  const work = async (): Promise<void> => {
    for (const item of queue) await action(item);
  };
  await Promise.all(Array.from({ length: IN_FLIGHT }, work));
}
