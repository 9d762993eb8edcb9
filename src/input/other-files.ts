/** Tells manifests from the other YAML and JSON of a repository. */
import type { JsonObject } from "../json.ts";

/** Tools whose settings are written like objects, but never reach a cluster. `ENC[` is a value that SOPS encrypted. */
const TOOL_VERSIONS = new RegExp(
  `^(${[
    String.raw`([\w.-]+\.)?config\.k8s\.io/`,
    String.raw`(kubeadm|audit|apiserver)\.k8s\.io/`,
    String.raw`(kind\.x-k8s\.io|k3d\.io|eksctl\.io|kpt\.dev|skaffold|ctlptl\.dev|kuttl\.dev|score\.dev)/`,
    String.raw`(scaffolder\.)?backstage\.io/`,
    String.raw`(cli|chainsaw)\.kyverno\.io/`,
    String.raw`viaduct\.ai/|builtin$|ENC\[`,
  ].join("|")})`,
);

export function isToolConfig({ apiVersion, kind, metadata }: JsonObject): boolean {
  if (typeof apiVersion !== "string") return false;
  // Talos has documents of version v1alpha1 with no group and no metadata.
  const isGroupless = /^v\d+(alpha|beta)\d+$/.test(apiVersion) && metadata === undefined;
  return isGroupless || TOOL_VERSIONS.test(apiVersion) || (apiVersion === "v1" && kind === "Config");
}

/** For a text that cannot be parsed: whether it has the top-level fields of a Kubernetes object. */
export function looksLikeManifest(text: string): boolean {
  if (/^ *\{/m.test(text) && /"apiVersion"\s*:\s*"([\w.-]+\/)?v\d/.test(text)) return true;
  const indent = /^ *(?=[^\s#-])/m.exec(text)?.[0] ?? "";
  const fields = text.match(new RegExp(`(?<=^(?:${indent})?["']?)(apiVersion|kind|metadata)(?=["']? *:)`, "gm"));
  return new Set(fields).size >= 2;
}
