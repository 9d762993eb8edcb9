import { loadShapes, type Bool, type Int, type Kind, type List, type Str } from "vapsmith";
import * as imported from "./shapes.generated.ts";

// A server publishes the options of a connection as query parameters, so they cannot be imported.

export interface PodAttach {
  readonly apiVersion: Str;
  readonly kind: Str;
  readonly container: Str;
  readonly stdin: Bool;
  readonly stdout: Bool;
  readonly stderr: Bool;
  readonly tty: Bool;
}

export interface PodExec extends PodAttach {
  readonly command: List<Str>;
}

export interface PodPortForward {
  readonly apiVersion: Str;
  readonly kind: Str;
  readonly ports: List<Int>;
}

export type Eviction = imported.Eviction;

interface Options {
  PodAttachOptions: PodAttach;
  PodExecOptions: PodExec;
  PodPortForwardOptions: PodPortForward;
}

const OF_PODS = { version: "v1", plural: "pods", scope: "Namespaced", hasStatusSubresource: false } as const;
const TYPE = { apiVersion: "string", kind: "string" };
const STREAMS = { container: "string", stdin: "boolean", stdout: "boolean", stderr: "boolean", tty: "boolean" };

const connection = (kind: keyof Options, subresource: string): Omit<Kind, "shape"> => ({
  ...OF_PODS,
  group: "",
  kind,
  sentTo: { group: "", subresource, operation: "CONNECT" },
});

const options = loadShapes<Options, keyof Options>({
  format: 1,
  kinds: {
    PodAttachOptions: connection("PodAttachOptions", "attach"),
    PodExecOptions: connection("PodExecOptions", "exec"),
    PodPortForwardOptions: connection("PodPortForwardOptions", "portforward"),
  },
  types: {
    PodAttachOptions: { ...TYPE, ...STREAMS },
    PodExecOptions: { ...TYPE, ...STREAMS, command: "[]string" },
    PodPortForwardOptions: { ...TYPE, ports: "[]integer" },
  },
});

/** What `kubectl attach` sends to `pods/attach`. */
export const PodAttach: Kind<PodAttach> = options.kind("PodAttachOptions");

/** What `kubectl exec` and `kubectl cp` send to `pods/exec`. */
export const PodExec: Kind<PodExec> = options.kind("PodExecOptions");

/** What `kubectl port-forward` sends to `pods/portforward`. */
export const PodPortForward: Kind<PodPortForward> = options.kind("PodPortForwardOptions");

/** What `kubectl drain` sends to `pods/eviction`. It has the Pod's name. */
export const Eviction: Kind<Eviction> = {
  ...OF_PODS,
  group: "policy",
  kind: "Eviction",
  sentTo: { group: "", subresource: "eviction", operation: "CREATE" },
  shape: imported.Eviction.shape as Kind["shape"],
};
