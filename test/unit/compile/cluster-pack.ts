import { cel, check, definePack, edit, flags, forbid, msg, not, passes, rule, same, unless, when } from "vapsmith";
import { ConfigMap, Deployment, Eviction, Namespace, Pod, PodExec, podTemplates } from "vapsmith/kinds";

const labels = { app: "web" };
export const pod = {
  apiVersion: "v1",
  kind: "Pod",
  metadata: { name: "web", labels },
  spec: {
    containers: [{ name: "main", image: "web:1", resources: { limits: { cpu: "1" }, requests: { cpu: "500m" } } }],
  },
};
export const deployment = {
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name: "web" },
  spec: { replicas: 1, selector: { matchLabels: labels }, template: { metadata: { labels }, spec: pod.spec } },
};
export const limits = (name, data, namespace = "policy") => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name, namespace },
  data,
});
export const replicas = (count) => edit(deployment, { "spec.replicas": count });

const description = "A rule.";
const TEMPLATE = "spec.template.spec";
export const privileged = edit(deployment, { [`${TEMPLATE}.containers[main].securityContext.privileged`]: true });
const debugged = (isPrivileged) =>
  edit(pod, {
    "spec.ephemeralContainers": [{ name: "debug", image: "a", securityContext: { privileged: isPrivileged } }],
  });

export const unprivileged = rule({
  id: "unprivileged",
  description,
  on: podTemplates.filter(({ kinds }) => kinds.some(({ group }) => group === "" || group === "apps")),
  check: (pods) =>
    pods.each(({ spec }) =>
      spec.containers
        .concat(spec.ephemeralContainers)
        .each(({ securityContext }) => forbid(securityContext.privileged, "is set")),
    ),
  fixtures: [
    flags("a privileged Deployment", privileged, "containers[main].securityContext.privileged: is set"),
    flags("kubectl debug", debugged(true), "ephemeralContainers[debug]", {
      old: pod,
      subresource: "ephemeralcontainers",
    }),
    passes("a plain debugger", debugged(false), { old: pod, subresource: "ephemeralcontainers" }),
    flags("a new image", edit(privileged, { [`${TEMPLATE}.containers[main].image`]: "web:2" }), "is set", {
      old: privileged,
    }),
    passes("scaling", edit(privileged, { "spec.replicas": 2 }), { old: privileged }),
    passes("a label", edit(privileged, { "metadata.labels.a": "b" }), { old: privileged }),
    passes("a restart", edit(privileged, { "spec.template.metadata.annotations.at": "now" }), { old: privileged }),
    passes("deletion", privileged, { operation: "DELETE" }),
  ],
});

const withCpu = (cpu) => edit(pod, { "spec.containers[main].resources.limits.cpu": cpu });
const cpuLimit = rule({
  id: "cpu-limit",
  description,
  on: Pod,
  check: ({ spec }) =>
    spec.containers.each(({ resources }) => forbid(resources.limits.get("cpu").toNum().gt(2), "is over 2")),
  fixtures: [
    flags("a resize", withCpu("3"), "is over 2", { old: pod, subresource: "resize" }),
    passes("two", withCpu("2")),
  ],
});

const kept = edit(deployment, { "metadata.labels.keep": "yes" });
const deleteProtection = rule({
  id: "delete-protection",
  description,
  on: [Deployment, Namespace],
  operations: ["DELETE"],
  check: ({ metadata }) => forbid(metadata.labels.has("keep"), msg`protects ${metadata.name}`),
  fixtures: [
    flags("a kept Deployment", kept, "metadata.labels.keep: protects web", { operation: "DELETE" }),
    passes("another", deployment, { operation: "DELETE" }),
    passes("creating a kept one", kept),
  ],
});

const exec = (...command) => ({ apiVersion: "v1", kind: "PodExecOptions", command, container: "main", stdout: true });
const noShell = rule({
  id: "no-shell",
  description,
  on: PodExec,
  check: ({ command }, { metadata }) => forbid(command.contains("sh"), msg`opens a shell in ${metadata.name}`),
  fixtures: [flags("a shell", exec("sh"), "command: opens a shell in web", { name: "web" }), passes("ls", exec("ls"))],
});

const eviction = (name) => ({ apiVersion: "policy/v1", kind: "Eviction", metadata: { name } });
const noEviction = rule({
  id: "no-eviction",
  description,
  on: Eviction,
  check: ({ metadata }) => forbid(metadata.name.startsWith("db-"), "is a database"),
  fixtures: [flags("a database", eviction("db-0"), "is a database"), passes("another", eviction("web"))],
});

const reported = (reason) => edit(pod, { "status.reason": reason });
const statusReason = rule({
  id: "status-reason",
  description,
  on: Pod,
  subresource: "status",
  check: ({ status }) => forbid(status.get("reason").asString().eq("Forged"), "is forged"),
  fixtures: [
    flags("a forged reason", reported("Forged"), "status.reason: is forged", { old: pod, subresource: "status" }),
    passes("another", reported("Evicted"), { old: pod, subresource: "status" }),
  ],
});

const onHost = edit(deployment, { [`${TEMPLATE}.hostPID`]: true });
const useHost = { verb: "use", group: "example.com", resource: "hosts" };
export const hostNeedsPermission = rule({
  id: "host-access",
  description,
  on: Deployment,
  check: ({ spec }, { can, request }) =>
    unless(can("use", useHost), forbid(spec.template.spec.hostPID, msg`is not for ${request.userInfo.username}`)),
  fixtures: [
    flags("no permission", onHost, "hostPID: is not for ada", { user: { username: "ada" } }),
    flags("a permission elsewhere", onHost, "is not for", { permissions: [{ ...useHost, namespace: "other" }] }),
    passes("a permission", onHost, { permissions: [useHost] }),
    passes("no need of one", deployment),
  ],
});

const paused = edit(deployment, { "spec.paused": true });
const [pause, audit] = [
  { ...useHost, verb: "pause" },
  { ...useHost, verb: "audit" },
];
const pauseNeedsBoth = rule({
  id: "pause",
  description,
  on: Deployment,
  check: ({ spec }, { can, old }) =>
    when(
      not(same(spec.paused, old.spec.paused)),
      check(
        can("pause", useHost).and(cel`authorizer.group('example.com').resource('hosts').check('audit').allowed()`),
        "needs two permissions",
        spec.paused,
      ),
    ),
  fixtures: [
    ...[[], [pause], [audit]].map((permissions) =>
      flags(`only ${permissions[0]?.verb}`, paused, "needs two", { old: deployment, permissions }),
    ),
    passes("both", paused, { old: deployment, permissions: [pause, audit] }),
    passes("another change", replicas(2), { old: deployment }),
  ],
});

export const mostReplicas = rule({
  id: "most-replicas",
  description,
  on: Deployment,
  check({ spec }, { params }) {
    const most = params(ConfigMap).data.get("replicas").toInt();
    return check(spec.replicas.lte(most), msg`is over ${most}`);
  },
  fixtures: [
    flags("over", replicas(4), "spec.replicas: is over 3", { params: limits("limits", { replicas: "3" }) }),
    flags("scaled over", replicas(4), "is over 3", {
      params: limits("limits", { replicas: "3" }),
      old: deployment,
      subresource: "scale",
    }),
    flags("a malformed param reads as zero", deployment, "is over 0", {
      params: limits("limits", { replicas: "many" }),
    }),
    flags("so does an empty one", deployment, "is over 0", { params: limits("limits", undefined) }),
    passes("at the limit", replicas(3), { params: limits("limits", { replicas: "3" }) }),
  ],
});

export const manyReplicas = rule({
  id: "many-replicas",
  description,
  severity: "audit",
  on: Deployment,
  check: ({ spec }) => forbid(spec.replicas.gt(50), msg`is ${spec.replicas}`),
  fixtures: [flags("many", replicas(51), "spec.replicas: is 51"), passes("few", replicas(50))],
});

export const clusterPack = definePack({
  name: "cluster",
  description: "A rule for each kind of request.",
  params: { kind: ConfigMap, from: { name: "limits", namespace: "policy" } },
  exemptSubjects: { users: ["root"], groups: ["oncall"], serviceAccounts: ["ci/deployer", "kube-system/*"] },
  rules: [
    unprivileged,
    cpuLimit,
    deleteProtection,
    noShell,
    noEviction,
    statusReason,
    hostNeedsPermission,
    pauseNeedsBoth,
    mostReplicas,
    manyReplicas,
  ],
  fixtures: [
    { username: "root" },
    { username: "ada", groups: ["oncall"] },
    { username: "system:serviceaccount:ci:deployer" },
    { username: "system:serviceaccount:kube-system:a", groups: ["system:serviceaccounts:kube-system"] },
  ].flatMap((user) => [
    passes(`a write by ${user.username}`, privileged, { user }),
    passes(`a deletion by ${user.username}`, kept, { user, operation: "DELETE" }),
  ]),
});
