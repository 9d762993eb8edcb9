import { DEFAULT_USER } from "../admission/users.ts";
import { objectOf } from "../admission/metadata.ts";
import type { Permission } from "../cel/index.ts";
import { groupBy } from "../group-by.ts";
import type { JsonObject } from "../json.ts";
import { isAboutResources, requestOf, storedFor, type Submission } from "./fixture-request.ts";
import { type Stage, waitUntil } from "./replay-stage.ts";

const RBAC_GROUP = "rbac.authorization.k8s.io";
const REVIEWS = "/apis/authorization.k8s.io/v1/subjectaccessreviews";

/** What the user needs for the server to take the request at all. With `narrowly`, no more than that. */
export function permissionsToSend(submission: Submission, narrowly: boolean): Permission[] {
  const { kind, operation, namespace, user = DEFAULT_USER } = submission;
  const { resource, subresource, name } = requestOf(submission);
  const stored = storedFor(submission);
  const verb = operation === "DELETE" ? "delete" : stored ? "update" : "create";
  const storedName = objectOf(stored?.metadata).name as string | undefined;
  const own = { group: resource.group, resource: resource.resource, subresource, verb };
  return [
    { ...own, ...(narrowly && { namespace, name: name ?? storedName }) },
    // Otherwise RBAC refuses a role with more than its writer has.
    ...(kind.group === RBAC_GROUP ? ["escalate", "bind"].map((verb) => ({ group: RBAC_GROUP, verb })) : []),
  ].map((permission) => ({ ...permission, user: user.username }));
}

/** Those that the submission declares, each with its user. */
export function permissionsOf({ permissions = [], user = DEFAULT_USER }: Submission): Permission[] {
  return permissions.map((permission) => ({ ...permission, user: permission.user ?? user.username }));
}

interface Grant {
  readonly name: string;
  readonly user: string;
  readonly namespace: string | undefined;
  readonly rules: JsonObject[];
}

/** What RBAC allows on a server, beyond its built-in roles. */
export class Grants {
  private readonly held = new Map<string, Grant>();
  private count = 0;

  constructor(private readonly stage: Stage) {}

  /** Makes these the only permissions, and waits until the server goes by them. Throws `Refused`. */
  async hold(permissions: readonly Permission[]): Promise<void> {
    const distinct = [...new Map(permissions.map((each) => [JSON.stringify(each), each])).values()];
    const groups = groupBy(distinct, ({ user, namespace = "*" }) => JSON.stringify([user, namespace]));
    const wanted = new Map([...groups.values()].map((group) => [JSON.stringify(group), group]));
    for (const [key, grant] of this.held) {
      if (wanted.has(key)) continue;
      await this.stage.remove(...bindingOf(grant));
      this.held.delete(key);
      await this.awaitAnswer(grant, false);
    }
    for (const [key, group] of wanted) {
      if (this.held.has(key)) continue;
      const [{ user = "", namespace: given }] = group;
      const namespace = given === "*" || given === "" ? undefined : given;
      const grant = { name: `vapsmith-${++this.count}`, user, namespace, rules: group.flatMap(rulesOf) };
      if (namespace !== undefined) await this.stage.namespace(namespace);
      await this.stage.store(...roleOf(grant));
      await this.stage.store(...bindingOf(grant));
      this.held.set(key, grant);
      await this.awaitAnswer(grant, true);
    }
  }

  /** The server names the role that allows a request, and only this role allows one with its name. */
  private awaitAnswer({ name, user, namespace }: Grant, isInForce: boolean): Promise<void> {
    const spec = { user, resourceAttributes: { verb: "get", group: "vapsmith", resource: name, namespace } };
    return waitUntil("the permissions", async () => {
      const { body } = await this.stage.server.request("POST", REVIEWS, { spec });
      return objectOf(body.status).allowed === isInForce;
    });
  }
}

function rulesOf(permission: Permission): JsonObject[] {
  const { verb = "*", group = "*", resource = "*", subresource = "", name = "*", path } = permission;
  const resources = [subresource === "" || subresource === "*" ? resource : `${resource}/${subresource}`];
  const onResources = { verbs: [verb], apiGroups: [group], resources, ...(name !== "*" && { resourceNames: [name] }) };
  const onPaths = { verbs: [verb], nonResourceURLs: [path ?? "*"] };
  return isAboutResources(permission) ? [onResources] : path === undefined ? [onResources, onPaths] : [onPaths];
}

type Stored = Parameters<Stage["store"]>;

function rbacObject(kind: string, name: string, namespace: string | undefined, fields: JsonObject): Stored {
  return [
    { plural: `${kind.toLowerCase()}s`, scope: namespace ? "Namespaced" : "Cluster", hasStatusSubresource: false },
    { apiVersion: `${RBAC_GROUP}/v1`, kind, metadata: { name, namespace }, ...fields },
  ];
}

function roleOf({ name, rules }: Grant): Stored {
  const sentinel = { verbs: ["get"], apiGroups: ["vapsmith"], resources: [name] };
  return rbacObject("ClusterRole", name, undefined, { rules: [...rules, sentinel] });
}

function bindingOf({ name, user, namespace }: Grant): Stored {
  return rbacObject(namespace ? "RoleBinding" : "ClusterRoleBinding", name, namespace, {
    roleRef: { kind: "ClusterRole", name },
    subjects: [{ kind: "User", name: user }],
  });
}
