import { at, definePack, listOf } from "vapsmith";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { kibana } from "../../policies/elasticsearch/samples.ts";
import { Kibana } from "../../policies/elasticsearch/shapes.generated.ts";
import { podTemplateRules } from "../../policies/pod/index.ts";
import { type ApiServer, startApiServer } from "../../src/testing/api-server.ts";
import { BuiltPack, DEFAULT_SETTINGS } from "../../src/testing/built-pack.ts";
import { randomPodTemplates } from "./random-pods.ts";

const SEED = Number(process.env.POD_SEED ?? 1);
const COUNT = Number(process.env.POD_COUNT ?? 600);

// Kibana only carries the templates here: nothing is injected, so each is the whole pod.
const carrying = (podTemplate: object) => kibana({ podTemplate });
const pack = definePack({
  name: "pods",
  description: "The pod template rules alone.",
  rules: podTemplateRules({ on: at(Kibana, ({ spec }) => listOf(spec.podTemplate)), sample: carrying }),
})();

const samples = randomPodTemplates(SEED, COUNT);

describe.each(["1.30", "1.34"])("the pod template rules and Kubernetes %s", (kubernetes) => {
  let server: ApiServer;
  const verdicts: { template: object; isIntact: boolean; refusal?: string; denials: string[] }[] = [];

  async function refusalOf({ metadata, spec }: any) {
    const pod = { apiVersion: "v1", kind: "Pod", metadata: { ...metadata, name: "sample" }, spec };
    const { ok, status, body } = await server.request("POST", "/api/v1/namespaces/default/pods?dryRun=All", pod);
    // Anything else would be a refusal for what the cluster lacks, not for the pod.
    expect([201, 400, 422], body.message as string).toContain(status);
    return ok ? undefined : (body.message as string);
  }

  beforeAll(async () => {
    server = await startApiServer({ kubernetes, flags: ["--allow-privileged=true"] });
    await server.request("POST", "/api/v1/namespaces/default/serviceaccounts", { metadata: { name: "default" } });
    const built = new BuiltPack(pack, { ...DEFAULT_SETTINGS, kubernetes: { oldest: "1.30", newest: kubernetes } });
    for (const { template, isIntact } of samples) {
      const { findings, errors } = built.admit({ kind: Kibana, object: carrying(template) as any });
      expect(errors).toEqual([]);
      const denials = findings.filter(({ severity }) => severity === "deny").map(({ rule }) => String(rule));
      verdicts.push({ template, isIntact, refusal: await refusalOf(template), denials });
    }
  });
  afterAll(() => server?.stop());

  test("the server accepts every template without damage", () => {
    const intact = verdicts.filter(({ isIntact }) => isIntact);
    expect(intact.length).toBeGreaterThan(COUNT / 50);
    expect(intact.filter(({ refusal }) => refusal !== undefined)).toEqual([]);
  });

  test("the rules deny no pod that the server accepts", () => {
    const accepted = verdicts.filter(({ refusal }) => refusal === undefined);
    expect(accepted.length).toBeGreaterThan(COUNT / 3);
    expect(accepted.filter(({ denials }) => denials.length > 0).map((verdict) => JSON.stringify(verdict))).toEqual([]);
  });

  test("the rules deny most pods that the server refuses", () => {
    const refused = verdicts.filter(({ refusal }) => refusal !== undefined);
    const caught = refused.filter(({ denials }) => denials.length > 0);
    const rules = new Set(caught.flatMap(({ denials }) => denials));
    console.log(
      `${kubernetes}: of ${COUNT} pods ${refused.length} are refused, and ${caught.length} of those denied, by ${rules.size} rules`,
    );
    expect(caught.length / refused.length).toBeGreaterThan(0.65);
  });
});
