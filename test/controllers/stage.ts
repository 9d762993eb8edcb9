import { execFile } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { manifestFiles, readText } from "../../src/input/files.ts";
import { readYaml } from "../../src/input/read-yaml.ts";
import { DEFAULT_KUBERNETES, located, serverBinaries } from "../../src/testing/api-server-binaries.ts";
import { type Daemon, startDaemon } from "../../src/testing/api-server-process.ts";
import { type ApiServer, findTool, startApiServer } from "../../src/testing/api-server.ts";
import { auditLog, type Write } from "./audit-log.ts";
import { BLOCKED, BLOCKING_POLICY } from "./blocking-policy.ts";
import { kubelet } from "./kubelet.ts";
import { assertLoopbackOnly } from "./loopback.ts";

const MANIFESTS = new URL("../../dist-manifests", import.meta.url).pathname;
const WAIT_MS = 300_000;
const SUITE = "suite";
const SEE_DOCS = "docs/controllers.md says what this suite needs.";

export function findProgram(name: string): string {
  const [program] = located(name);
  if (program === undefined) throw new Error(`${name} is not on PATH. ${SEE_DOCS}`);
  return program;
}

/** A loopback API server on which real controllers meet the shipped policies. All objects are in `default`. */
export class Stage {
  server!: ApiServer;
  readonly #folder = mkdtempSync(join(tmpdir(), "vapsmith-controllers-"));
  readonly #audit = auditLog(this.#folder);
  readonly #daemons = new Map<string, Daemon>();
  readonly #chores: Promise<void>[] = [];
  #crds: any[] = [];
  #failure?: Error;
  #isOver = false;

  /** Starts the server, with the CRDs whose names match and no policy yet. */
  async open(crdNames: RegExp): Promise<void> {
    if (!existsSync("/proc/self/net/tcp")) throw new Error(`Sockets can only be watched on Linux. ${SEE_DOCS}`);
    this.#crds = readCrds(crdNames);
    // With an older etcd, a streamed list breaks off, and a controller then lags by half a minute.
    this.server = await startApiServer({ flags: [...this.#audit.flags, "--feature-gates=WatchList=false"] });
    for (const crd of this.#crds) await this.server.installCrd(crd);
  }

  /** Creates those objects that the CRDs let through, and returns them. */
  async store(objects: readonly any[]): Promise<any[]> {
    const stored = [];
    for (const object of objects) {
      const { ok, body } = await this.server.request("POST", this.#collectionOf(object), object);
      if (ok) stored.push(body);
    }
    return stored;
  }

  /** Enforces a pack, and starts Kubernetes' own controllers and the kubelet. */
  async enforce(pack: string): Promise<void> {
    await this.run(await findTool("kubectl"), "apply", "--server-side", "--kustomize", join(MANIFESTS, pack));
    // The server loads policies in order, so once this one is in force, all are.
    for (const object of BLOCKING_POLICY) {
      const plural = object.kind === "ValidatingAdmissionPolicy" ? "policies" : "policybindings";
      await this.send("POST", `/apis/${object.apiVersion}/validatingadmission${plural}`, object);
    }
    const probe = { apiVersion: "v1", kind: "ConfigMap", metadata: BLOCKED };
    await this.until("the policies", () => this.denialOf(probe));

    const { apiServer } = await serverBinaries(DEFAULT_KUBERNETES);
    const manager = join(dirname(apiServer), "kube-controller-manager");
    this.start(existsSync(manager) ? manager : findProgram(basename(manager)), [
      `--kubeconfig=${this.server.kubeconfig}`,
      "--secure-port=0",
      "--leader-elect=false",
      "--controllers=replicaset,deployment,statefulset,job,garbagecollector",
    ]);
    this.#repeat(kubelet(this.server));
  }

  /** Starts a controller, and stops everything if it ends or leaves loopback. */
  start(program: string, flags: readonly string[], env: object = {}): void {
    const name = basename(program);
    const daemon = startDaemon(program, flags, this.#folder, { ...this.#environment, ...env });
    this.#daemons.set(name, daemon);
    this.#repeat(() => {
      if (daemon.hasExited()) throw new Error(`${name} ended, saying:\n${daemon.lastWords()}`);
      assertLoopbackOnly(name, `/proc/${daemon.pid}`);
    });
  }

  async run(program: string, ...args: string[]): Promise<string> {
    const flags = [...args, `--kubeconfig=${this.server.kubeconfig}`];
    return (await promisify(execFile)(program, flags, { env: this.#environment })).stdout;
  }

  /** Fails if a policy denied any request of a controller or its command line. */
  async close(): Promise<void> {
    this.#isOver = true;
    await Promise.all(this.#chores);
    await this.#stopDaemons();
    const writes = this.server ? this.#writes() : [];
    await this.server?.stop();
    if (process.env.KEEP_LOGS) console.log(`The logs are in ${this.#folder}`);
    else rmSync(this.#folder, { recursive: true });

    const plurals = this.#crds.map(({ spec }) => spec.names.plural);
    const { length } = writes.filter(({ resource }) => plurals.includes(resource.split("/")[0]));
    const unplanned = writes.filter(({ denial }) => !denial?.includes(`'${BLOCKED.name}'`));
    assertNoDenial(unplanned);
    if (this.#failure) throw this.#failure;
    if (length > 0) console.log(`No denial in ${unplanned.length} writes, ${length} of them to the operator's kinds`);
  }

  async send(method: string, path: string, body?: any, contentType?: string): Promise<any> {
    const reply = await this.server.request(method, path, body, contentType, { "User-Agent": SUITE });
    if (!reply.ok) throw new Error(`${method} ${path}: ${reply.body.message}`);
    return reply.body;
  }

  create = (object: any) => this.send("POST", this.#collectionOf(object), object);
  list = async (type: any, query = ""): Promise<any[]> =>
    (await this.send("GET", `${this.#collectionOf(type)}?${query}`)).items;
  get = (object: any) => this.send("GET", this.#pathOf(object));
  remove = (object: any, propagationPolicy = "Foreground") =>
    this.send("DELETE", `${this.#pathOf(object)}?propagationPolicy=${propagationPolicy}`);
  patch = (object: any, patch: object, subresource = "") =>
    this.send("PATCH", this.#pathOf(object) + subresource, patch);
  /** Sets one field, such as `/spec/nodeSets/0/count`. */
  set = (object: any, path: string, value: unknown) =>
    this.send("PATCH", this.#pathOf(object), [{ op: "add", path, value }], "application/json-patch+json");

  /** What the policies say against creating this object, if anything. */
  async denialOf(object: any): Promise<string | undefined> {
    const failure = await this.send("POST", `${this.#collectionOf(object)}?dryRun=All`, object).then(() => "", String);
    return failure.includes("denied request") ? failure : undefined;
  }

  /** Waits until `probe` gives something. A denial for an object whose name starts with `name` ends the wait. */
  async until<T>(name: string, probe: () => Promise<T>, describe = () => ""): Promise<NonNullable<T>> {
    for (const deadline = Date.now() + WAIT_MS; Date.now() < deadline; await sleep(500)) {
      if (this.#failure) throw this.#failure;
      assertNoDenial(this.#writes().filter((write) => write.name.startsWith(name)));
      const found = await probe();
      if (found) return found;
    }
    throw new Error(`Waited in vain for ${name} ${describe()}`);
  }

  async reaches(object: any, isThere: (stored: any) => unknown): Promise<any> {
    let stored: any;
    const probe = async () => isThere((stored = { status: {}, ...(await this.get(object)) })) && stored;
    return this.until(object.metadata.name, probe, () => `to reach ${isThere}: ${JSON.stringify(stored.status)}`);
  }

  /** Waits until each object is either denied to its controller, which fails, or passed by `isDone`. */
  async sweep(objects: readonly any[], isDone: (stored?: any) => unknown): Promise<void> {
    let left = objects;
    const probe = async () => {
      const denied = new Set(this.#writes().flatMap(({ name, denial }) => (denial ? name : [])));
      const stored = new Map<string, any>();
      for (const type of new Map(left.map((object) => [object.kind, object])).values()) {
        for (const object of await this.list(type)) stored.set(object.metadata.uid, object);
      }
      left = left.filter(({ metadata }) => !denied.has(metadata.name) && !isDone(stored.get(metadata.uid)));
      return left.length === 0;
    };
    await this.until("the fixtures", probe, () => left.map(({ metadata }) => metadata.name).join(", "));
    assertNoDenial(this.#writes().filter(({ name }) => objects.some(({ metadata }) => metadata.name === name)));
  }

  async isGone(object: any): Promise<void> {
    await this.until(
      object.metadata.name,
      async () => (await this.server.request("GET", this.#pathOf(object))).status === 404,
    );
  }

  /** Nothing is inherited, so that no credential, proxy or telemetry setting reaches a controller. */
  get #environment(): NodeJS.ProcessEnv {
    return { HOME: this.#folder, KUBECONFIG: this.server.kubeconfig };
  }

  #writes(): Write[] {
    return this.#audit.writes().filter(({ by }) => ![SUITE, "", "kubectl", "kube-apiserver"].includes(by));
  }

  #collectionOf({ apiVersion, kind }: any): string {
    if (apiVersion === "v1") return `/api/v1/namespaces/default/${kind.toLowerCase()}s`;
    if (apiVersion === "apps/v1") return `/apis/apps/v1/namespaces/default/${kind.toLowerCase()}s`;
    const crd = this.#crds.find(({ spec }) => spec.names.kind === kind);
    if (!crd) throw new Error(`CONTROLLER_CRDS has no CRD for ${kind}. ${SEE_DOCS}`);
    return `/apis/${apiVersion}/${crd.spec.scope === "Cluster" ? "" : "namespaces/default/"}${crd.spec.names.plural}`;
  }

  #pathOf(object: any): string {
    return `${this.#collectionOf(object)}/${object.metadata.name}`;
  }

  #repeat(chore: () => unknown): void {
    const loop = async () => {
      for (; !this.#isOver && !this.#failure; await sleep(200)) await chore();
    };
    const fail = (error: Error) => ((this.#failure ??= error), this.#stopDaemons());
    this.#chores.push(loop().catch(fail));
  }

  async #stopDaemons(): Promise<void> {
    await Promise.all([...this.#daemons.values()].map((daemon) => daemon.stop()));
  }
}

function readCrds(names: RegExp): any[] {
  const folder = process.env.CONTROLLER_CRDS;
  if (!folder) throw new Error(`CONTROLLER_CRDS names no folder. ${SEE_DOCS}`);
  const crds = manifestFiles(folder)
    .flatMap((file) => readYaml(readText(file), file) as any[])
    .filter((document) => document?.kind === "CustomResourceDefinition" && names.test(document.metadata.name));
  if (crds.length === 0) throw new Error(`${folder} has no CRD that matches ${names}. ${SEE_DOCS}`);
  return crds;
}

function assertNoDenial(writes: readonly Write[]): void {
  const lines = writes.flatMap(({ by, verb, resource, name, denial }) =>
    denial ? `${by} could not ${verb} ${resource} ${name}: ${denial}` : [],
  );
  if (lines.length > 0) throw new Error([...new Set(lines)].join("\n"));
}
