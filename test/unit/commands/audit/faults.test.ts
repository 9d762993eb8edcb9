import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type ServerResponse } from "node:http";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { afterAll, afterEach, expect, onTestFinished, test, vi } from "vitest";
import { auditCluster } from "../../../../src/commands/audit/audit-cluster.ts";
import { Client } from "../../../../src/cluster/client.ts";
import { dryRunPods } from "../../../../src/cluster/dry-run-pods.ts";
import { watchCluster } from "../../../../src/commands/audit/watch.ts";
import { policyWithBinding } from "./policy.ts";

// What a real server cannot be made to do at will is played by this one.
const TOKEN = "s3cret-token";
const policies = { resources: policyWithBinding("example.com", ["widgets"]), kinds: [], pods: [] };
const folder = mkdtempSync(join(tmpdir(), "faults-"));
type Answer = (response: ServerResponse) => unknown;
let script: Answer[] = [];
let queries: Record<string, string>[] = [];

const json =
  (body: object, status = 200, headers = {}): Answer =>
  (response) =>
    response.writeHead(status, headers).end(JSON.stringify(body));
const widget = (name: string, resourceVersion = "1") => ({
  metadata: { name, namespace: "default", uid: name, resourceVersion },
  spec: { fault: "yes" },
});
const page = (names: string[], next?: string) =>
  json({ metadata: { continue: next, resourceVersion: "7" }, items: names.map((name) => widget(name)) });
const stream =
  (...events: object[]): Answer =>
  (response) =>
    response.end(events.map((event) => `${JSON.stringify(event)}\n`).join(""));
const cutOff: Answer = (response) => response.writeHead(200).write('{"items":[', () => response.destroy());

const FIXED: Record<string, object> = {
  "/version": { gitVersion: "v1.34.0" },
  "/apis": { groups: [{ name: "example.com", versions: [{ version: "v1" }] }] },
  "/apis/example.com/v1": { resources: [{ name: "widgets", kind: "Widget", namespaced: true, verbs: ["list"] }] },
  "/api/v1/namespaces/default": { metadata: { name: "default" } },
};
const server = createServer((request, response) => {
  const { pathname, searchParams } = new URL(request.url!, "http://127.0.0.1");
  if (request.headers.authorization !== `Bearer ${TOKEN}`) return json({}, 401)(response);
  if (FIXED[pathname]) return json(FIXED[pathname])(response);
  queries.push(Object.fromEntries(searchParams));
  script.shift()?.(response);
}).listen(0, "127.0.0.1");
await once(server, "listening");
const url = `http://127.0.0.1:${(server.address() as any).port}`;

let files = 0;
function file(content: unknown): string {
  const name = join(folder, `config-${files++}`);
  writeFileSync(name, typeof content === "string" ? content : JSON.stringify(content));
  return name;
}
const config = (user: object = { token: TOKEN }, address = url, namespace = "team") => ({
  "current-context": "main",
  clusters: [{ name: "c", cluster: { server: address, "insecure-skip-tls-verify": true } }],
  users: [{ name: "u", user }],
  contexts: [{ name: "main", context: { cluster: "c", user: "u", namespace } }],
});

async function audit(answers: Answer[], kubeconfig = file(config()), signal?: AbortSignal) {
  script = answers;
  const client = await Client.connect({ kubeconfig, signal });
  const pause = vi.spyOn(client, "pause").mockResolvedValue();
  const { results, errors = [] } = await auditCluster(client, policies);
  client.close();
  return {
    names: results.map(({ name }) => name).join(""),
    errors: errors.map(({ message }) => message),
    pauses: pause.mock.calls.flat(),
  };
}

afterEach(() => {
  queries = [];
  vi.unstubAllEnvs();
});
afterAll(() => {
  server.closeAllConnections();
  server.close();
  rmSync(folder, { recursive: true });
});

test("a server that is newer than all known gets a note", async () => {
  FIXED["/version"] = { gitVersion: "v1.99.1-eks-1" };
  onTestFinished(() => void (FIXED["/version"] = { gitVersion: "v1.34.0" }));
  script = [page(["a"])];
  const client = await Client.connect({ kubeconfig: file(config()) });
  const { results, notes } = await auditCluster(client, policies);
  client.close();
  expect(results).toHaveLength(1);
  expect(notes).toEqual(["Kubernetes 1.99 is newer than this vapsmith knows, so it answers as 1.37"]);
});

test("a 429 is sent again when Retry-After says, but not for ever", async () => {
  const throttled = json({ message: "too many requests" }, 429, { "Retry-After": "3" });
  expect(await audit([throttled, page(["a"])])).toEqual({ names: "a", errors: [], pauses: [3000] });
  expect((await audit(Array(8).fill(throttled))).errors).toEqual([
    "widgets.example.com: cannot list them: too many requests",
  ]);
});

test("an expired page goes on with the token that the server offers", async () => {
  const { names } = await audit([page(["a"], "old"), json({ metadata: { continue: "new" } }, 410), page(["b"])]);
  expect([names, queries.map((query) => query.continue)]).toEqual(["ab", [undefined, "old", "new"]]);
});

test("without such a token the list starts again, and reports nothing twice", async () => {
  expect((await audit([page(["a"], "old"), json({}, 410), page(["a", "b"], "new"), page(["c"])])).names).toBe("abc");
});

test("a list outlasts a restart, during which the server refuses everyone", async () => {
  const answers = [page(["a"], "next"), cutOff, cutOff, json({}, 503), json({}, 403), page(["b"])];
  expect(await audit(answers)).toMatchObject({ names: "ab", errors: [] });
});

test("a server that stays away, or a signal, leaves the results so far and an error", async () => {
  const gone = await audit([page(["a"], "next"), ...Array(8).fill(cutOff)]);
  expect(gone).toMatchObject({ names: "a", errors: [`${url}: cannot reach the server (ECONNRESET)`] });
  const stop = new AbortController();
  const stopped = await audit([page(["a"], "next"), () => stop.abort()], undefined, stop.signal);
  expect(stopped).toMatchObject({ names: "a", errors: ["audit: stopped before the end, so the report is incomplete"] });
});

async function watch(answers: Answer[]) {
  const stop = new AbortController();
  script = [...answers, () => stop.abort()];
  const client = await Client.connect({ kubeconfig: file(config()), signal: stop.signal });
  vi.spyOn(client, "pause").mockResolvedValue();
  const told: string[] = [];
  await watchCluster(client, policies, {
    onChange: ({ name }) => told.push(name!),
    onError: ({ message }) => told.push(message),
  });
  return told;
}

test("a watch resumes where it was cut off, and lists again when it has expired", async () => {
  const told = await watch([
    page(["a"]),
    stream(
      { type: "ADDED", object: widget("b", "8") },
      { type: "BOOKMARK", object: { metadata: { resourceVersion: "9" } } },
    ),
    cutOff,
    stream({ type: "ERROR", object: { code: 410, message: "too old" } }),
    page(["a", "b", "c"]),
  ]);
  expect(told).toEqual(["a", "b", "c"]);
  expect(queries.map(({ resourceVersion }) => resourceVersion ?? "list")).toEqual(["list", "7", "9", "9", "list", "7"]);
});

test("a kind that may not be watched is named", async () => {
  expect(await watch([page([]), json({ message: "forbidden" }, 403)])).toEqual([
    "widgets.example.com: cannot watch them: forbidden",
  ]);
});

test.each([
  [
    "a webhook's 422 with causes",
    json(
      { message: 'admission webhook "x" denied the request', details: { causes: [{ field: "spec.a", message: "m" }] } },
      422,
    ),
    "admission webhook",
  ],
  [
    "a fault in a stand-in",
    json(
      { message: 'Pod "x" is invalid', details: { causes: [{ field: "spec.containers[1].image", message: "m" }] } },
      422,
    ),
    "the template does not have",
  ],
  [
    "a fault in an injected part",
    json(
      { message: 'Pod "x" is invalid', details: { causes: [{ field: "spec.volumes[0].name", message: "m" }] } },
      422,
    ),
    "the template does not have",
  ],
  ["a lost connection", cutOff, "cannot reach the server"],
])("to a Pod dry run, %s is no verdict", async (_, answer, reason) => {
  script = [answer];
  const client = await Client.connect({ kubeconfig: file(config()) });
  const source = {
    group: "example.com",
    kind: "Widget",
    templates: ["spec.template"],
    standIns: { containers: ["main"] },
  };
  const object = {
    apiVersion: "example.com/v1",
    kind: "Widget",
    spec: { template: { spec: { containers: [{ name: "own" }] } } },
  };
  expect(
    await dryRunPods(client, [source], object, { kind: "Widget", verdict: "allow", matched: true, findings: [] }),
  ).toEqual({
    findings: [],
    notChecked: [{ path: "spec.template", reason: expect.stringContaining(reason) }],
  });
});

const plugin = (code: string) => ({
  exec: { apiVersion: "client.authentication.k8s.io/v1", command: process.execPath, args: ["-e", code] },
});

test.each([
  ["no kubeconfig", () => join(folder, "absent"), "there is no kubeconfig here"],
  [
    "a broken kubeconfig",
    () => file(`users:\n- user: {token: ${TOKEN}\n  x: [`),
    "this is no readable kubeconfig (the YAML breaks at line 3)",
  ],
  ["an empty kubeconfig", () => file(""), "this is no readable kubeconfig"],
  [
    "no current context",
    () => file({ ...config(), "current-context": "" }),
    "no context is current; choose one with --context (there are: main)",
  ],
  [
    "expired credentials",
    () => file(config({ token: `${TOKEN}-old` }, url.replace("//", `//me:${TOKEN}@`))),
    "does not accept these credentials",
  ],
  ["a plugin that fails", () => file(config(plugin(`console.log("${TOKEN}")`))), "gave none; log in again"],
  ["a missing key file", () => file(config({ "client-key": "absent.key" })), "absent.key cannot be read (ENOENT)"],
  ["a token that is no header", () => file(config({ token: `${TOKEN}\n` })), "there are no credentials"],
])("%s gives one line, with no token in it", async (_, kubeconfig, text) => {
  const message = await audit([], kubeconfig()).then(
    ({ errors }) => errors.join("\n"),
    (error) => error.message,
  );
  expect(message).toContain(text);
  expect(message).not.toMatch(/\n|s3cret/);
});

test("of the files in KUBECONFIG the first wins, and missing ones are passed over", async () => {
  const other = { contexts: [{ name: "other", context: { cluster: "c", user: "u", namespace: "third" } }] };
  vi.stubEnv(
    "KUBECONFIG",
    [join(folder, "absent"), file(other), file(config()), file(config({}, url, "second"))].join(delimiter),
  );
  expect((await Client.connect({})).namespace).toBe("team");
  expect((await Client.connect({ context: "other" })).namespace).toBe("third");
});
