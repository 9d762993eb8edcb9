import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test, vi } from "vitest";
import { kindsOfPack } from "../../src/output/base.ts";
import { crdOf } from "../../src/schema/crd-of.ts";
import { DEFAULT_KUBERNETES, serverBinaries } from "../../src/testing/api-server-binaries.ts";
import { startDaemon } from "../../src/testing/api-server-process.ts";
import { findTool, startApiServer } from "../../src/testing/api-server.ts";
import { shipped } from "../packs/shipped.ts";
import { isExhaustive } from "./exhaustive.ts";

const POLICIES = "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies";
const PATIENCE = { timeout: 800_000, interval: 1000 };
const { oldest } = shipped.settings.kubernetes;
const kinds = shipped.packs.filter(({ name }) => !shipped.optIn.includes(name)).flatMap(kindsOfPack);

/** A server with the one controller that writes `status.typeChecking`. */
async function serverWithTypeChecker(kubernetes: string) {
  const server = await startApiServer({ kubernetes });
  const folder = mkdtempSync(join(tmpdir(), "vapsmith-controller-"));
  const program = join(dirname((await serverBinaries(kubernetes)).apiServer), "kube-controller-manager");
  const flags = [
    "--secure-port=0",
    "--leader-elect=false",
    "--controllers=validatingadmissionpolicy-status-controller",
  ];
  const start = () => startDaemon(program, [`--kubeconfig=${server.kubeconfig}`, ...flags], folder);
  const daemons: ReturnType<typeof start>[] = [];
  onTestFinished(async () => {
    await Promise.all([...daemons, server].map((each) => each.stop()));
    rmSync(folder, { recursive: true });
  });
  return { server, startController: () => daemons.push(start()) };
}

/** A policy that must raise a warning for every kind, or else the controller does not know their schemas. */
const control = ({ group, version, plural }) => ({
  metadata: { name: `control-${plural}` },
  spec: {
    matchConstraints: {
      resourceRules: [{ apiGroups: [group], apiVersions: [version], operations: ["CREATE"], resources: [plural] }],
    },
    validations: [{ expression: "object.spec.noSuchField == 1" }],
  },
});

/**
 * The controller checks only `validations`, yet compiles all of a policy's variables anew for each kind and expression.
 * So of the policies whose validations read the same, the smallest stands for the others, which this gives.
 */
function repeatsAmong(policies: any[]) {
  const formOf = ({ spec }) =>
    JSON.stringify(spec.validations.map((each) => [each.expression, each.messageExpression]));
  const sizeOf = ({ spec }) => JSON.stringify(spec.variables ?? []).length;
  const sorted = policies.toSorted((a, b) => sizeOf(a) - sizeOf(b));
  return sorted.filter((policy) => sorted.find((other) => formOf(other) === formOf(policy)) !== policy);
}

test.each([
  { kubernetes: oldest, schema: true, apply: [] },
  { kubernetes: DEFAULT_KUBERNETES, schema: false, apply: ["--server-side"] },
])(
  "dist-manifests applies to $kubernetes with no type-checking warning (schema: $schema, flags: $apply)",
  async ({ kubernetes, schema, apply }) => {
    const { server, startController } = await serverWithTypeChecker(kubernetes);
    await Promise.all(kinds.map((kind) => server.installCrd(crdOf(kind, { schema }))));
    const flags = ["--kubeconfig", server.kubeconfig, "apply", ...apply, "-k"];
    const kubectl = async (folder) => promisify(execFile)(await findTool("kubectl"), [...flags, folder]);
    for (const pack of shipped.optIn) await kubectl(join(shipped.output, pack));
    const { stderr } = await kubectl(shipped.output);
    // kubectl remarks on any kustomization that sets its own order.
    expect(stderr.replace(/^.*Sorting order is set both in.*\n/m, "")).toBe("");
    const listed = async () => (await server.request("GET", POLICIES)).body.items as any[];
    const applied = await listed();
    expect(applied.length).toBeGreaterThan(shipped.packs.length);
    for (const { metadata } of isExhaustive ? [] : repeatsAmong(applied)) {
      await server.request("DELETE", `${POLICIES}/${metadata.name}`);
    }
    for (const kind of kinds) await server.request("POST", POLICIES, control(kind));
    startController();

    const policies = await vi.waitFor(async () => {
      const items = await listed();
      expect(items.filter(({ status }) => !status?.typeChecking).map(({ metadata }) => metadata.name)).toEqual([]);
      return items;
    }, PATIENCE);
    const warned = policies.filter(({ status }) => status.typeChecking.expressionWarnings?.length > 0);
    const unexpected = warned.filter(({ metadata }) => !metadata.name.startsWith("control-"));
    expect(unexpected.map(({ metadata, status }) => [metadata.name, status.typeChecking])).toEqual([]);
    expect(warned).toHaveLength(kinds.length);
    expect(policies.length).toBeGreaterThan(kinds.length);
  },
);
