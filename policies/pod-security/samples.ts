import { edit } from "vapsmith";
import { LEVEL_LABEL, VERSION_LABEL } from "./control.ts";

type Changes = Record<string, unknown>;

/** The request of a fixture, in a namespace of this level and version. */
export const level = (name: string, version?: string): { namespaceLabels: Record<string, string> } => ({
  namespaceLabels: { [LEVEL_LABEL]: name, ...(version !== undefined && { [VERSION_LABEL]: version }) },
});
export const baseline = level("baseline");
export const restricted = level("restricted");

const labels = { app: "web" };
const container = { name: "web", image: "registry.example.com/web:1" };

/** A template that meets the restricted level, with changes to its spec. `web.` stands for its container. */
export function template(changes: Changes = {}): object {
  const securityContext = { allowPrivilegeEscalation: false, capabilities: { drop: ["ALL"] } };
  const spec = {
    securityContext: { runAsNonRoot: true, seccompProfile: { type: "RuntimeDefault" } },
    containers: [{ ...container, securityContext }],
  };
  const paths = Object.entries(changes).map(([path, value]) => [path.replace(/^web\./, "containers[web]."), value]);
  return { metadata: { labels }, spec: edit(spec, Object.fromEntries(paths) as Changes) };
}

export const workload = (apiVersion: string, kind: string, spec: object): object => ({
  apiVersion,
  kind,
  metadata: { name: "web" },
  spec,
});

export const replicated = (changes?: Changes): object => ({
  selector: { matchLabels: labels },
  template: template(changes),
});
export const deployment = (changes?: Changes): object => workload("apps/v1", "Deployment", replicated(changes));

export const rollout = (changes?: Changes): object => workload("argoproj.io/v1alpha1", "Rollout", replicated(changes));

/** One template, `main`, that sets nothing. */
export const workflowSpec = (changes: Changes = {}): object =>
  edit({ entrypoint: "main", templates: [{ name: "main", container: { image: container.image } }] }, changes);
export const workflow = (changes?: Changes): object =>
  workload("argoproj.io/v1alpha1", "Workflow", workflowSpec(changes));

export const kibana = (spec: object): object =>
  workload("kibana.k8s.elastic.co/v1", "Kibana", { version: "9.0.0", podTemplate: { spec } });
