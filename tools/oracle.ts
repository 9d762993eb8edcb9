import { setTimeout as sleep } from "node:timers/promises";
import { compile, CompileError, COST_LIMIT } from "../src/cel/index.ts";
import type { JsonObject } from "../src/json.ts";
import { type ApiResponse, type ApiServer, startApiServer } from "../src/testing/api-server.ts";
import { type Answer, type Encoded, sortEntries } from "./vectors.ts";

const POLICIES = "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies";
const BINDINGS = "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings";
const PROBES = "/apis/probe.example/v1/namespaces/default/frees?dryRun=All";
const OVER_LIMIT = "actual cost limit exceeded";

/** Errors that end an evaluation before the padding is reached. */
const ENDS_EARLY = /^(?:operation cancelled|internal error)/;

const CRD = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: "frees.probe.example" },
  spec: {
    group: "probe.example",
    scope: "Namespaced",
    names: { kind: "Free", plural: "frees" },
    versions: [
      {
        name: "v1",
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } },
      },
    ],
  },
};

/** What expressions may read of `request` and `namespaceObject`. */
export const SURROUNDINGS = {
  request: JSON.stringify({
    operation: "CREATE",
    dryRun: true,
    userInfo: { username: "admin", groups: ["system:masters", "system:authenticated"] },
  }),
  namespaceObject: JSON.stringify({ metadata: { name: "default" } }),
};

/** The object that expressions see, given the JSON text of its spec. */
export function probeObject(spec: string, more: JsonObject = {}): string {
  const head = { apiVersion: "probe.example/v1", kind: "Free", metadata: { name: "probe", namespace: "default" } };
  return `${JSON.stringify({ ...head, ...more }).slice(0, -1)},"spec":${spec}}`;
}

/** Each probe names the variable that it wants evaluated. */
const PICKED = "dyn(variables)[object.probe.pick]";
/** Costs a thousand for each ten characters of `thousands`, one for each ten of `ones`, and a constant. */
const PADDING =
  "string(object.probe.text).contains(string(object.probe.thousands)) && string(object.probe.ones).contains('a')";

/** CEL that writes `name` as JSON: `[type, text in hex]` or `[type, [parts]]`. */
function serializer(name: string, depth: number): string {
  const type = `'%s'.format([type(${name})])`;
  const text = `type(${name}) == bytes ? ${name} : dyn(${type}.contains('kubernetes.') || ${type}.startsWith('net.') ? '' : '%s'.format([${name}]))`;
  const leaf = `'"%x"'.format([${text}])`;
  if (depth === 0) return `'["' + ${type} + '",' + ${leaf} + ']'`;
  const pairs = `${name}.map(k, dyn([dyn(k), dyn(${name}[k])]))`;
  const parts = `type(${name}) == list ? ${name} : type(${name}) == map ? dyn(${pairs}) : dyn([?optional.none().or(${name})])`;
  const inner = `x${depth}`;
  const branch = `'[' + (${parts}).map(${inner}, ${serializer(inner, depth - 1)}).join(',') + ']'`;
  return `'["' + ${type} + '",' + (${type} in ['list', 'map', 'optional', 'optional_type'] ? ${branch} : ${leaf}) + ']'`;
}

type Serialized = [type: string, payload: string | Serialized[]];

function decode([type, payload]: Serialized): Encoded {
  if (typeof payload !== "string") {
    if (type === "list") return { list: payload.map(decode) };
    if (type === "map") return { map: sortEntries(payload.map((pair) => decode(pair).list)) };
    return { optional: payload[0] ? decode(payload[0]) : null };
  }
  const text = Buffer.from(payload, "hex").toString();
  if (type === "bytes") return { bytes: payload };
  if (type === "bool") return { bool: text === "true" };
  return type === "null_type" ? { null: null } : { [type.replace("google.protobuf.", "").toLowerCase()]: text };
}

export interface Query {
  readonly expr: string;
  /** JSON text. */
  readonly spec: string;
  /** A right guess is confirmed in two requests; otherwise the search takes more. */
  readonly likelyCost?: number;
}

/** Gets a real API server's answers to expressions: refusal, static type, value or error, and exact cost. */
export class Oracle {
  private batch = 0;
  /** The most padding that fits beside an expression that costs nothing. */
  private room: number | undefined;

  private constructor(private readonly server: ApiServer) {}

  static async start(kubernetes: string): Promise<Oracle> {
    const server = await startApiServer({ kubernetes });
    await server.installCrd(CRD);
    return new Oracle(server);
  }

  stop(): Promise<void> {
    return this.server.stop();
  }

  async version(): Promise<string> {
    return (await this.server.request("GET", "/version")).body.gitVersion as string;
  }

  /** An answer lacks its value if that is too large to be sent back. An optional in an optional comes back as one. */
  async ask(queries: readonly Query[], variables: Readonly<Record<string, string>> = {}): Promise<Answer[]> {
    const shared = Object.entries(variables).map(([name, expression]) => ({ name, expression }));
    const answers = await this.compile(
      queries.map(({ expr }) => expr),
      shared,
    );
    // `in dyn([])` takes any value, and costs the same whether the expression succeeds or fails.
    const padded = (expr: string): string => `((${expr}\n) in dyn([]) || true) && ${PADDING}`;
    const accepted = queries.flatMap(({ expr }, index) =>
      answers[index]?.compile === undefined ? [{ expr, index }] : [],
    );
    // An expression at the limit of nesting leaves no room for the padding, and its cost stays unknown.
    const priced = accepted.filter(({ expr }) => !isTooDeep(padded(expr)));
    const own = [
      ...accepted.map(({ expr, index }) => ({ name: `value${index}`, expression: expr })),
      ...priced.map(({ expr, index }) => ({ name: `cost${index}`, expression: padded(expr) })),
    ];
    const name = await this.install([...shared, { name: "free", expression: padded("true") }, ...own]);
    const room = (this.room ??= await this.mostPadding("free", "{}", COST_LIMIT - 10));
    for (const [index, { spec, likelyCost = 0 }] of queries.entries()) {
      if (answers[index]?.compile !== undefined) continue;
      const outcome = await this.probe(`value${index}`, spec, 0);
      const cost =
        ENDS_EARLY.test(outcome.error ?? "") || !priced.some((query) => query.index === index)
          ? {}
          : { cost: room - (await this.mostPadding(`cost${index}`, spec, room - likelyCost)) };
      answers[index] = { ...answers[index], ...outcome, ...cost };
    }
    await this.server.request("DELETE", `${BINDINGS}/${name}`);
    await this.server.request("DELETE", `${POLICIES}/${name}`);
    return answers;
  }

  /** As a variable an expression shows whether it compiles; as a validation, from 1.32, which type it has. */
  private async compile(expressions: readonly string[], shared: JsonObject[]): Promise<Answer[]> {
    const own = expressions.map((expression, index) => ({ name: `value${index}`, expression }));
    const policy = this.policy(
      "trial",
      [...shared, ...own],
      expressions.map((expression) => ({ expression })),
    );
    const response = await this.server.request("POST", `${POLICIES}?dryRun=All`, policy);
    if (!response.ok && response.status !== 422) throw failure(response);
    const causes = ((response.body.details as JsonObject | undefined)?.causes ?? []) as Record<string, string>[];
    const complaints = new Map(causes.map(({ field, message }) => [field, message]));
    return expressions.map((_expression, index): Answer => {
      const refusal = complaints.get(`spec.variables[${shared.length + index}].expression`);
      const line = /(?:compilation failed: ERROR: <input>:(?:-1:\d+: )?|(?=program instantiation failed))(.*)/.exec(
        refusal ?? "",
      );
      if (refusal !== undefined) return { compile: line?.[1] ?? refusal };
      const mismatch = complaints.get(`spec.validations[${index}].expression`);
      const type = mismatch === undefined ? "bool" : /must evaluate to bool but got (.*)$/.exec(mismatch)?.[1];
      return type === undefined ? {} : { static: type };
    });
  }

  private policy(name: string, variables: JsonObject[], validations: JsonObject[]): JsonObject {
    const rule = { apiGroups: ["probe.example"], apiVersions: ["v1"], resources: ["frees"], operations: ["CREATE"] };
    const matchConditions = [{ name: "batch", expression: `object.probe.batch == ${this.batch}` }];
    return {
      metadata: { name },
      spec: { matchConstraints: { resourceRules: [rule] }, matchConditions, variables, validations },
    };
  }

  private async install(variables: JsonObject[]): Promise<string> {
    const name = `batch-${++this.batch}`;
    const validation = {
      expression: `[${PICKED}].size() == 0`,
      message: "no value",
      messageExpression: `object.probe.pick.startsWith('value') ? [${PICKED}].map(x, 'value ' + ${serializer("x", 12)})[0] : 'fits'`,
    };
    const binding = { metadata: { name }, spec: { policyName: name, validationActions: ["Deny"] } };
    for (const [path, body] of [
      [POLICIES, this.policy(name, variables, [validation])],
      [BINDINGS, binding],
    ] as const) {
      const response = await this.server.request("POST", path, body);
      if (!response.ok) throw failure(response);
    }
    for (let tries = 0; (await this.send("free", "{}", 0)).ok; tries++) {
      if (tries === 1200) throw new Error(`the server does not enforce ${name}`);
      await sleep(100);
    }
    return name;
  }

  private send(pick: string, spec: string, padding: number): Promise<ApiResponse> {
    const priced = (cost: number): string => "a".repeat(cost * 10);
    const thousands = priced(Math.floor(padding / 1000));
    const probe = { batch: this.batch, pick, text: thousands && priced(1000), thousands, ones: priced(padding % 1000) };
    return this.server.request("POST", PROBES, probeObject(spec, { probe }));
  }

  private async probe(pick: string, spec: string, padding: number): Promise<Answer> {
    const response = await this.send(pick, spec, padding);
    const denial = /denied request: (.*)/s.exec(response.body.message as string)?.[1];
    if (denial === undefined) throw failure(response);
    if (denial.startsWith("value ")) return { value: decode(JSON.parse(denial.slice("value ".length)) as Serialized) };
    const error = /fails to evaluate: (.*)/s.exec(denial)?.[1];
    return error === undefined ? {} : { error };
  }

  /** Searches outwards from a guess, and then bisects. */
  private async mostPadding(pick: string, spec: string, guess: number): Promise<number> {
    const fits = async (padding: number): Promise<boolean> =>
      padding < 0 || !(await this.probe(pick, spec, padding)).error?.includes(OVER_LIMIT);
    let [low, high] = [guess, guess + 1];
    for (let step = 1; !(await fits(low)); step *= 4) [low, high] = [low - step, low];
    for (let step = 1; high <= COST_LIMIT && (await fits(high)); step *= 4) [low, high] = [high, high + step];
    while (high - low > 1) {
      const middle = Math.floor((low + high) / 2);
      if (await fits(middle)) low = middle;
      else high = middle;
    }
    return low;
  }
}

function isTooDeep(expression: string): boolean {
  try {
    compile(expression);
    return false;
  } catch (error) {
    return error instanceof CompileError && error.problem.includes("recursion");
  }
}

function failure({ status, body }: ApiResponse): Error {
  return new Error(`the server answered ${status}: ${JSON.stringify(body.message).slice(0, 2000)}`);
}
