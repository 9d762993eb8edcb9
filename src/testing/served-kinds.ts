import { isCrd } from "../admission/index.ts";
import { definedKind, type Kinds } from "../admission/kinds.ts";
import { type GroupVersionKind, objectOf, textOf } from "../admission/metadata.ts";
import type { PolicySet } from "../input/policy-set.ts";
import { objectShape } from "../schema/plain-shape.ts";
import type { Kind } from "../schema/shape.ts";

const shape = objectShape({}, { open: true });
const SCALED = ["/ReplicationController", "apps/Deployment", "apps/ReplicaSet", "apps/StatefulSet"];

function sent(group: string, kind: string, target: string): Kind {
  const [plural = "", subresource = ""] = target.split("/");
  const sentTo = { group: "", subresource, operation: kind.endsWith("Options") ? "CONNECT" : "CREATE" } as const;
  const scope = plural === "nodes" ? "Cluster" : "Namespaced";
  return { group, version: "v1", kind, plural, scope, hasStatusSubresource: false, sentTo, shape };
}

/** The built-in kinds that are only sent to a subresource of another. */
export const SENT_KINDS: readonly Kind[] = [
  sent("", "PodAttachOptions", "pods/attach"),
  sent("", "PodExecOptions", "pods/exec"),
  sent("", "PodPortForwardOptions", "pods/portforward"),
  sent("", "PodProxyOptions", "pods/proxy"),
  sent("", "NodeProxyOptions", "nodes/proxy"),
  sent("", "ServiceProxyOptions", "services/proxy"),
  sent("policy", "Eviction", "pods/eviction"),
];

/** How a kind is served, by its CRD, by a pack, as a built-in kind or else by a guess. Its shape may be an open one. */
export function kindFor(type: GroupVersionKind, served: Kinds, { resources, kinds }: PolicySet): Kind {
  const key = `${type.group}/${type.kind}`;
  const crd = resources.findLast((each) => isCrd(each) && definedKind(each) === key);
  const known = [...SENT_KINDS, ...kinds].find(({ group, kind }) => `${group}/${kind}` === key);
  if (known && !crd) return { ...known, version: type.version };
  const { plural, isNamespaced, source, hasStatusSubresource = source === "built-in" } = served.lookUp(type);
  const version = [objectOf(crd?.spec).versions]
    .flat()
    .map(objectOf)
    .find(({ name }) => name === type.version);
  const { specReplicasPath } = objectOf(objectOf(version?.subresources).scale);
  const replicas = SCALED.includes(key) ? ".spec.replicas" : textOf(specReplicasPath);
  const scalePath = replicas === "" ? undefined : replicas.split(".").slice(1);
  return { ...type, plural, scope: isNamespaced ? "Namespaced" : "Cluster", hasStatusSubresource, scalePath, shape };
}
