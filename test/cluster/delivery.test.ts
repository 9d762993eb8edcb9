import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { readYaml } from "../../src/input/read-yaml.ts";
import { writeYaml } from "../../src/output/write-yaml.ts";
import { build } from "../../src/commands/build/build.ts";
import { projectOf } from "../../src/commands/project/project.ts";
import { crdOf } from "../../src/schema/crd-of.ts";
import { type ApiServer, findTool, startApiServer } from "../../src/testing/api-server.ts";
import { shipped } from "../packs/shipped.ts";
import { awkwardText } from "../unit/output/awkward-text.ts";
import { Globe, globe, replicasLimit, Widget, widget, widgets } from "../unit/testing/widgets.ts";

const KINDS = ["validatingadmissionpolicies", "validatingadmissionpolicybindings"];

const folder = mkdtempSync(join(tmpdir(), "vapsmith-delivery-"));
let server: ApiServer;

async function run(tool: Parameters<typeof findTool>[0], ...args: string[]) {
  const env = { ...process.env, KUBECONFIG: server.kubeconfig, HOME: folder };
  return (await promisify(execFile)(await findTool(tool), args, { cwd: folder, env, maxBuffer: 1e8 })).stdout;
}

async function built(output: string, config = {}) {
  const base = { format: 1, name: "sample", packs: [widgets], excludedNamespaces: ["excluded"], output };
  const { changes } = await build(projectOf({ ...base, ...config }, join(folder, "vapsmith.config.ts")));
  expect(changes).toBeDefined();
}

const byName = (yaml: string) =>
  Object.fromEntries(readYaml(yaml, "output").map((each: any) => [`${each.kind}/${each.metadata.name}`, each]));
const kustomized = async (path: string) => byName(await run("kustomize", "build", path));
const templated = async (...args: string[]) => byName(await run("helm", "template", "release", ...args));

async function verdictOf(object, namespace = "default") {
  const collection = object.kind === "Globe" ? "globes" : `namespaces/${namespace}/widgets`;
  const { ok, warnings, body } = await server.request("POST", `/apis/example.com/v1/${collection}?dryRun=All`, object);
  if (!ok) return String(body.message).includes("denied request") ? "deny" : body.message;
  return warnings.length === 0 ? "allow" : Array(warnings.length).fill("warn").join();
}

const soon = (action: () => Promise<unknown>, expected: unknown) =>
  vi.waitFor(async () => expect(await action()).toEqual(expected), { timeout: 120_000, interval: 200 });

const [faulty, doubtful, teal] = [widget({ replicas: 6 }), widget({ parts: [{}] }), widget({ colour: "teal" })];

beforeAll(async () => {
  server = await startApiServer();
  await built("out");
  await Promise.all([Widget, Globe].map((kind) => server.installCrd(crdOf(kind, { schema: false }))));
  for (const [name, mode] of [
    ["warned", "warn"],
    ["unchecked", "off"],
    ["excluded", "warn"],
    ["misspelt", "of"],
  ]) {
    await server.request("POST", "/api/v1/namespaces", { metadata: { name, labels: { "vapsmith/mode": mode } } });
  }
});
afterAll(async () => {
  await server?.stop();
  rmSync(folder, { recursive: true });
});

describe("Helm and Kustomize render the same", () => {
  test.each(["deny", "audit", "warn", "strict"])("in mode %s", async (mode) => {
    const base = await kustomized(mode === "deny" ? "out" : `out/overlays/${mode}`);
    expect(await templated("out/chart", "--set", `mode=${mode}`)).toEqual(base);
    expect(JSON.stringify(base)).toContain("{{colour}}");
  });

  test("for the shipped packs", async () => {
    expect(await templated(join(shipped.output, "chart"))).toEqual(await kustomized(shipped.output));
  });

  test("for a pack that is opted into", async () => {
    const [base, own] = [await kustomized(shipped.output), await kustomized(join(shipped.output, "pod-security"))];
    expect(Object.keys(own).filter((name) => name in base)).toEqual([]);
    const chart = await templated(join(shipped.output, "chart"), "--set", "packs.pod-security.enabled=true");
    expect(chart).toEqual({ ...base, ...own });
  });

  test.each([true, false])("when values say what the config could (namespace modes: %s)", async (namespaceModes) => {
    const other = { ...widgets(), name: "other", rules: [replicasLimit] };
    await built("both", { namespaceModes, packs: [widgets, other] });
    await built("changed", { namespaceModes, excludedNamespaces: ["a", "b"], packs: [widgets({ shades: ["dark"] })] });
    await built("unexcluded", { namespaceModes, excludedNamespaces: [] });
    const chart = ["both/chart", "--set", "packs.other.enabled=false"];
    const changes = ["--set", "excludedNamespaces={a,b}", "--set", "packs.widgets.options.shades={dark}"];
    expect(await templated(...chart, ...changes)).toEqual(await kustomized("changed"));
    expect(await templated(...chart, "--set-json", "excludedNamespaces=[]")).toEqual(await kustomized("unexcluded"));
  });

  test("whatever text a policy holds", async () => {
    const colours = fc.sample(awkwardText, { seed: 3, numRuns: 300 });
    await built("awkward", { packs: [widgets({ colours })] });
    const written = byName(readFileSync(join(folder, "awkward/widgets/vapsmith-widgets.policy.yaml"), "utf8"));
    const base = await kustomized("awkward");
    expect(base).toMatchObject(written);
    expect(await templated("awkward/chart")).toEqual(base);
  });
});

test("Helm refuses a misspelt value", async () => {
  await expect(templated("out/chart", "--set", "mode=enforce")).rejects.toThrow("mode");
  await expect(templated("out/chart", "--set", "packs.widgets.options.colors={a}")).rejects.toThrow("colors");
});

describe("in a cluster", () => {
  const verdicts = (namespace: string) => Promise.all([faulty, doubtful].map((object) => verdictOf(object, namespace)));
  const installed = async (selector: string) =>
    (await run("kubectl", "get", KINDS.join(), "-l", selector, "-o", "name")).split("\n").filter(Boolean);

  test.each([
    ["out/overlays/warn", ["warn", "warn"], "warn"],
    ["out/overlays/audit", ["allow", "allow"], "allow"],
    ["out/overlays/strict", ["deny", "deny"], "deny"],
    ["out", ["deny", "warn"], "deny"],
  ])("%s, applied over the last, gives %j, and namespaces go by their label", async (path, expected, ofGlobe) => {
    await run("kubectl", "apply", "-k", path);
    await soon(
      async () => ({
        default: await verdicts("default"),
        misspelt: await verdicts("misspelt"),
        warned: await verdicts("warned"),
        unchecked: await verdicts("unchecked"),
        excluded: await verdicts("excluded"),
        clusterScoped: await verdictOf(globe({ colour: "teal" })),
      }),
      {
        default: expected,
        misspelt: expected,
        warned: ["warn", "warn"],
        unchecked: ["allow", "allow"],
        excluded: ["allow", "allow"],
        clusterScoped: ofGlobe,
      },
    );
  });

  test("an annotation skips a rule", async () => {
    const skipping = (ids) => widget({ replicas: 6 }, { annotations: { "vapsmith/skip": ids } });
    expect(await verdictOf(skipping("other, replicas-limit"))).toBe("allow");
    expect(await verdictOf(skipping("other"))).toBe("deny");
  });

  test("the generated JSON patch changes a site list", async () => {
    const patch = readFileSync(join(folder, "out/widgets/site-lists.patch.yaml"), "utf8");
    const instructions = patch.slice(patch.indexOf("# patches:"), patch.indexOf("\n- op")).replace(/^# /gm, "");
    mkdirSync(join(folder, "site"));
    writeFileSync(join(folder, "site/site-lists.patch.yaml"), patch.replace('"colours":[]', '"colours":["teal"]'));
    writeFileSync(join(folder, "site/kustomization.yaml"), `resources: [../out]\n${instructions}\n`);
    await run("kubectl", "apply", "-k", "out");
    await soon(() => verdictOf(teal), "deny");
    await run("kubectl", "apply", "-k", "site");
    await soon(async () => [await verdictOf(teal), await verdictOf(faulty)], ["allow", "deny"]);
  });

  test("pruning removes retired policies, and deleting the bindings by label stops all checks", async () => {
    const selector = "app.kubernetes.io/part-of=sample";
    const before = await installed(selector);
    await built("fewer", { rules: { "part-named": "off" } });
    const kinds = ["ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding"];
    const allowed = kinds.map((kind) => `--prune-allowlist=admissionregistration.k8s.io/v1/${kind}`);
    await run("kubectl", "apply", "-k", "fewer", "--prune", "-l", selector, ...allowed);
    expect(before.filter((name) => name.includes("warnings"))).toHaveLength(3);
    expect(await installed(selector)).toEqual(before.filter((name) => !name.includes("warnings")));

    await run("kubectl", "delete", "validatingadmissionpolicybindings", "-l", selector);
    await soon(() => verdictOf(faulty), "allow");
    await run("kubectl", "delete", "validatingadmissionpolicies", "-l", selector);
  });

  test("a Helm value changes a site list, whatever text it holds", async () => {
    const colours = fc.sample(awkwardText, { seed: 4, numRuns: 40 });
    writeFileSync(join(folder, "values.yaml"), writeYaml({ packs: { widgets: { options: { colours } } } }));
    await run("helm", "install", "sample", "out/chart", "-f", "values.yaml");
    await soon(() => verdictOf(teal), "deny");
    for (const colour of colours) expect(await verdictOf(widget({ colour })), JSON.stringify(colour)).toBe("allow");
    await run("helm", "uninstall", "sample");
  });

  test("a server-side apply takes over from a client-side one, and can then change the mode", async () => {
    await run("kubectl", "apply", "-k", "out");
    await run("kubectl", "apply", "--server-side", "-k", "out");
    await run("kubectl", "apply", "--server-side", "-k", "out/overlays/warn");
    await soon(() => verdictOf(faulty), "warn");
  });

  test("the shipped chart fits in a Helm release", async () => {
    // Helm sends all policies at once, and a busy server may not compile them within its 34 seconds.
    const install = () => run("helm", "upgrade", "--install", "vapsmith", join(shipped.output, "chart"));
    const again = (error: Error) => (error.message.includes("Timeout") ? install() : Promise.reject(error));
    await install().catch(again).catch(again);
    const count = Object.keys(await kustomized(shipped.output)).length;
    expect(await installed("app.kubernetes.io/part-of=vapsmith")).toHaveLength(count);
  });
});
