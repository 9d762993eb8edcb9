import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect, type AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { afterAll, afterEach, beforeEach, expect, test, vi } from "vitest";
import { Client } from "../../../src/cluster/client.ts";
import { watchObjects } from "../../../src/cluster/list-objects.ts";

const MAIN = fileURLToPath(new URL("../../../src/cli/main.ts", import.meta.url));
const API_VERSION = "client.authentication.k8s.io/v1";
const folder = mkdtempSync(join(tmpdir(), "credentials-"));
const write = (name: string, text: string) => writeFileSync(join(folder, name), text, { mode: 0o700 });

/** Accepts one token, and answers with the request's headers. As a proxy, it leads back to itself. */
let accepted = "";
let tunnels: string[] = [];
const server = createServer(({ headers, headersDistinct, url }, response) => {
  response.statusCode = headers.authorization === `Bearer ${accepted}` ? 200 : 401;
  response.end(`${JSON.stringify(url!.includes("watch=") ? { type: "ADDED", object: {} } : headersDistinct)}\n`);
}).listen(0, "127.0.0.1");
await once(server, "listening");
const { port } = server.address() as AddressInfo;
const url = `http://127.0.0.1:${port}`;
server.on("connect", (request, socket) => {
  tunnels.push(request.url!);
  socket.write("HTTP/1.1 200 OK\r\n\r\n");
  socket.pipe(connect(port, "127.0.0.1")).pipe(socket);
});

function kubeconfigOf(user: object, cluster = {}): string {
  const config = {
    "current-context": "main",
    clusters: [{ name: "c", cluster: { server: url, "insecure-skip-tls-verify": true, ...cluster } }],
    users: [{ name: "u", user }],
    contexts: [{ name: "main", context: { cluster: "c", user: "u" } }],
  };
  write("config", JSON.stringify(config));
  return join(folder, "config");
}
const clientOf = (user: object, cluster = {}) => Client.connect({ kubeconfig: kubeconfigOf(user, cluster) });
const get = (client: Client) => client.call("GET", "/");

/** A plugin beside the kubeconfig. Its tokens are numbered, and it logs what it is told. */
function plugin(status = "", exec = {}) {
  const lines = [
    `echo "$KUBERNETES_EXEC_INFO" >> "$LOG"`,
    `echo '{"status": {${status} "token": "s3cret-'$(grep -c . "$LOG")'"}}'`,
  ];
  write("login", `#!/bin/sh\n${lines.join("\n")}\n`);
  const env = [{ name: "LOG", value: join(folder, "log") }];
  return { exec: { apiVersion: API_VERSION, command: "./login", args: null, env, interactiveMode: "Never", ...exec } };
}
const logins = () => readFileSync(join(folder, "log"), "utf8").split("\n").filter(Boolean);

beforeEach(() => {
  write("log", "");
  [accepted, tunnels] = ["s3cret-1", []];
});
afterEach(() => {
  vi.unstubAllEnvs();
  vi.useRealTimers();
});
afterAll(() => {
  server.closeAllConnections();
  server.close();
  rmSync(folder, { recursive: true });
});

test("a token file is found beside the kubeconfig, and read again when it changes", async () => {
  write("token", "s3cret-1\n");
  const client = await clientOf({ tokenFile: "token" });
  expect((await get(client)).ok).toBe(true);
  write("token", (accepted = "s3cret-2"));
  expect((await get(client)).ok).toBe(true);
});

test("a plugin runs once for many requests, and is told what kubectl tells it", async () => {
  const extensions = [{ name: "client.authentication.k8s.io/exec", extension: { audience: "a" } }];
  const client = await clientOf(plugin("", { provideClusterInfo: true }), { extensions });
  await Promise.all([get(client), get(client)]);
  await get(client);
  const cluster = { server: url, "insecure-skip-tls-verify": true, config: { audience: "a" } };
  expect(logins().map((line) => JSON.parse(line))).toEqual([
    { apiVersion: API_VERSION, kind: "ExecCredential", spec: { interactive: false, cluster } },
  ]);
});

test("a plugin runs again when its token expires", async () => {
  vi.useFakeTimers({ toFake: ["Date"], now: Date.parse("2030-01-01T00:00:00Z") });
  const client = await clientOf(plugin('"expirationTimestamp": "2030-01-01T01:00:00Z",'));
  await get(client);
  await get(client);
  expect(logins()).toHaveLength(1);
  vi.setSystemTime(Date.parse("2030-01-01T01:00:00Z"));
  accepted = "s3cret-2";
  await get(client);
  expect(logins()).toHaveLength(2);
});

test("watches that meet a 401 together log in once more, and a second 401 ends them", async () => {
  const client = await clientOf(plugin());
  const served: any = { apiVersion: "v1", kind: "Pod", plural: "pods", name: "pods" };
  const watch = async () => (await watchObjects(client, served, {}, "1").next()).value.type;
  await watch();
  accepted = "s3cret-2";
  expect(await Promise.all([watch(), watch(), watch()])).toEqual(["ADDED", "ADDED", "ADDED"]);
  expect(logins()).toHaveLength(2);
  accepted = "none";
  await expect(watch()).rejects.toThrow("the server does not accept these credentials");
  expect(logins()).toHaveLength(3);
});

test("a token keeps the plugin from running", async () => {
  expect((await get(await clientOf({ ...plugin(), token: accepted }))).ok).toBe(true);
  expect(logins()).toEqual([]);
});

test.each([
  [
    { command: "absent-plugin", installHint: "Get it\nhere.\n" },
    '"absent-plugin" cannot be run (ENOENT); Get it here.',
  ],
  [{ command: "false" }, '"false" ended with status 1; log in again'],
  [{ command: "echo", args: ["s3cret-1"] }, '"echo" gave none; log in again'],
  [{ command: "true", interactiveMode: "Always" }, '"true" needs a terminal'],
])("the plugin %j is explained", async (exec, cause) => {
  await expect(get(await clientOf(plugin("", exec)))).rejects.toMatchObject({
    message: `${url}: there are no credentials for the user "u": the plugin ${cause}`,
  });
});

test("a plugin's errors reach the user, and its output does not", async () => {
  const kubeconfig = kubeconfigOf(plugin("", { command: "sh", args: ["-c", "echo s3cret; echo Expired >&2; exit 3"] }));
  const args = ["--import", "tsx", MAIN, "status", "--kubeconfig", kubeconfig];
  await expect(promisify(execFile)(process.execPath, args)).rejects.toMatchObject({
    code: 2,
    stdout: "",
    stderr: `Expired\nerror: ${url}: there are no credentials for the user "u": the plugin "sh" ended with status 3; log in again\n`,
  });
});

test("a user is impersonated in full", async () => {
  const as = { as: "ann", "as-uid": "7", "as-groups": ["a", "b"], "as-user-extra": { "x.test/scope": ["read"] } };
  expect((await get(await clientOf({ token: accepted, ...as }))).body).toMatchObject({
    "impersonate-user": ["ann"],
    "impersonate-uid": ["7"],
    "impersonate-group": ["a", "b"],
    "impersonate-extra-x.test%2fscope": ["read"],
  });
});

test("the environment's proxy is used", async () => {
  vi.stubEnv("HTTP_PROXY", url);
  expect((await get(await clientOf({ token: accepted }, { server: "http://kube.test:8080" }))).ok).toBe(true);
  expect(tunnels).toEqual(["kube.test:8080"]);
});

test("a bad proxy address is refused, without its password", async () => {
  vi.stubEnv("HTTP_PROXY", "http://me:s3cret@");
  await expect(clientOf({}, { server: "http://kube.test" })).rejects.toMatchObject({
    message: "HTTPS_PROXY or HTTP_PROXY: this is no proxy address; write it like http://proxy.example.com:3128",
  });
});
