import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { type ApiServer, startApiServer } from "../../src/testing/api-server.ts";
import { binding, policy, thing } from "../unit/admission/builders.ts";
import { refusals, scenarios, surroundings } from "../unit/admission/scenarios.ts";
import { newest } from "./newest.ts";

const COLLECTIONS = {
  Thing: "namespaces/*/things",
  Gadget: "namespaces/*/gadgetry",
  Globe: "globes",
  ConfigMap: "namespaces/*/configmaps",
  Namespace: "namespaces",
  ValidatingAdmissionPolicy: "validatingadmissionpolicies",
  ValidatingAdmissionPolicyBinding: "validatingadmissionpolicybindings",
};

const collectionOf = ({ apiVersion, kind, metadata }) =>
  `/${apiVersion === "v1" ? "api" : "apis"}/${apiVersion}/${COLLECTIONS[kind].replace("*", metadata.namespace ?? "default")}`;

let server: ApiServer;

async function store(object) {
  const { ok, body } = await server.request("POST", collectionOf(object), object);
  expect(ok, body.message as string).toBe(true);
  return body as any;
}

async function send({ object, oldObject, subresource }: any) {
  if (!oldObject) return server.request("POST", `${collectionOf(object)}?dryRun=All`, object);
  const { name, resourceVersion } = (await store(oldObject)).metadata;
  const path = `${collectionOf(oldObject)}/${name}`;
  const updated = object && { ...object, metadata: { ...object.metadata, resourceVersion } };
  const reply = await server.request(
    object ? "PUT" : "DELETE",
    `${path}${subresource ? `/${subresource}` : ""}?dryRun=All`,
    updated,
  );
  await server.request("DELETE", path);
  return reply;
}

async function answerTo(request) {
  const { ok, body, warnings } = await send(request);
  if (!ok) return String(body.message).replace(/^.*? denied request: /s, "");
  return warnings
    .filter((warning) => warning.startsWith("Validation failed"))
    .map((warning) => warning.replace(/^.*?': /, ""))
    .sort();
}

describe.each(["1.30", newest])("Kubernetes %s gives the answers that the simulator is held to", (kubernetes) => {
  beforeAll(async () => {
    server = await startApiServer({ kubernetes });
    for (const resource of surroundings) {
      await (resource.kind === "CustomResourceDefinition" ? server.installCrd(resource) : store(resource));
    }
    for (const resource of scenarios.flatMap(({ resources }) => resources)) await store(resource);
    // Policies take effect in order, so the last one shows that all have.
    await store(policy("last", { validations: [{ expression: "object.metadata.name != 'probe'", message: "ready" }] }));
    await store(binding("last", { matchResources: { objectSelector: { matchLabels: { probe: "yes" } } } }));
    const probe = { object: thing({}, { name: "probe", labels: { probe: "yes" } }) };
    await vi.waitFor(async () => expect(await answerTo(probe)).toBe("ready"), { timeout: 120_000 });
  });
  afterAll(() => server?.stop());

  test.each(scenarios)("$name", async ({ requests }) => {
    for (const { request, answer } of requests) expect(await answerTo(request)).toEqual(answer);
  });

  test.each(refusals.map(([resource, path, cause]) => ({ resource, path, cause })))(
    "refuses $path: $cause",
    async ({ resource, path, cause }) => {
      const { body } = await server.request(
        "POST",
        `${collectionOf(resource)}?dryRun=All&fieldValidation=Strict`,
        resource,
      );
      expect(body.message).toContain(path);
      expect(body.message).toContain(cause);
    },
  );
});
