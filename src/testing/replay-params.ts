import { isDeepStrictEqual } from "node:util";
import { apiVersionOf, kindOf, nameOf, namespaceOf, objectOf } from "../admission/metadata.ts";
import type { JsonObject } from "../json.ts";
import type { Kind } from "../schema/shape.ts";
import { withMetadata } from "./fixture-request.ts";
import { pathOf, type Probe, Refused, type Stage, waitUntil } from "./replay-stage.ts";

interface Param {
  readonly kind: Kind;
  readonly probe: Probe;
  readonly object: JsonObject;
}

/** The params that a server holds. */
export class Params {
  private readonly watched: Omit<Param, "object">[] = [];
  /** By path. */
  private readonly held = new Map<string, Param>();

  constructor(private readonly stage: Stage) {}

  /**
   * Binds a policy for each kind that tells which version of a param the server goes by. It also keeps the kind watched:
   * once the last policy with ConfigMap params is unbound, the server never sees a change of one again.
   */
  async watch(kinds: readonly Kind[]): Promise<void> {
    const validations = [
      {
        expression: "object.metadata.annotations.param != params.metadata.name",
        messageExpression: "string(params.metadata.resourceVersion)",
      },
    ];
    const paramRef = { selector: {}, parameterNotFoundAction: "Allow" };
    for (const kind of kinds) {
      const paramKind = { apiVersion: apiVersionOf(kind), kind: kind.kind };
      this.watched.push({ kind, probe: await this.stage.addProbe({ paramKind, validations }, { paramRef }) });
    }
    if (kinds.length > 0) await this.stage.settle();
    for (const { kind, probe } of this.watched) {
      // The probe is denied until the server has found the kind and listed its objects.
      await waitUntil(`params of kind ${kind.kind}`, async () => (await probe("default", { param: "" })).ok);
    }
  }

  /** Makes these the only params, and waits until the server goes by them. Throws `Refused`. */
  async hold(objects: readonly JsonObject[]): Promise<void> {
    const wanted = new Map(
      objects.map((given) => this.placed(given)).map((each) => [pathOf(each.kind, each.object), each]),
    );
    for (const [path, param] of this.held) {
      if (isDeepStrictEqual(wanted.get(path)?.object, param.object)) continue;
      await this.stage.remove(param.kind, param.object);
      this.held.delete(path);
      await awaitVersion(param, undefined);
    }
    for (const [path, param] of wanted) {
      if (this.held.has(path)) continue;
      await this.stage.namespace(namespaceOf(param.object) || "default");
      const stored = await this.stage.store(param.kind, param.object);
      this.held.set(path, param);
      await awaitVersion(param, stored);
    }
  }

  private placed(object: JsonObject): Param {
    const type = kindOf(object);
    const watched = this.watched.find(({ kind }) => kind.group === type.group && kind.kind === type.kind);
    if (!watched) throw new Refused(`no policy takes a ${type.kind} as its param`);
    const namespace = watched.kind.scope === "Namespaced" ? namespaceOf(object) || "default" : undefined;
    return { ...watched, object: withMetadata(object, { namespace }) };
  }
}

function awaitVersion({ probe, object }: Param, stored: JsonObject | undefined): Promise<void> {
  const { resourceVersion } = objectOf(stored?.metadata);
  return waitUntil(`the param ${nameOf(object)}`, async () => {
    const { said } = await probe(namespaceOf(object) || "default", { param: nameOf(object) });
    return said === resourceVersion;
  });
}
