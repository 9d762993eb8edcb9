import { check, edit, flags, forbid, has, isSet, listOf, msg, passes, untyped, when } from "vapsmith";
import { control, hasTag } from "./control.ts";
import { baseline, deployment, level, replicated, restricted, rollout, workflow, workload } from "./samples.ts";

// What a Pod could reach of its node.

const hostNamespaces = control({
  id: "host-namespaces",
  description: "A pod shares neither the network, the processes nor the IPC namespace of its node.",
  source: "hostNamespaces",
  check: ({ templates }) =>
    templates.each(({ spec }) =>
      [spec.hostNetwork, spec.hostPID, spec.hostIPC].map((isShared) => forbid(isShared, "must not be true")),
    ),
  fixtures: [
    flags(
      "all three",
      deployment({ hostNetwork: true, hostPID: true, hostIPC: true }),
      ["spec.template.spec.hostNetwork: must not be true", "hostPID", "hostIPC"],
      baseline,
    ),
    flags("a workflow", workflow({ hostNetwork: true }), "spec.hostNetwork", baseline),
    flags("a new image beside an old fault", deployment({ hostPID: true, "web.image": "web:2" }), "hostPID", {
      ...baseline,
      old: deployment({ hostPID: true }),
    }),
    flags("a new fault in a Rollout", rollout({ hostPID: true, hostIPC: true }), ["hostPID", "hostIPC"], {
      ...baseline,
      old: rollout({ hostPID: true }),
    }),
    passes("none", deployment({ hostNetwork: false }), restricted),
    passes("an exempt runtime class", deployment({ hostPID: true, runtimeClassName: "kata" }), {
      ...baseline,
      siteLists: { exemptRuntimeClasses: ["kata"] },
    }),
  ],
});

const hostPorts = control({
  id: "host-ports",
  description: "No container takes a port of its node.",
  source: "hostPorts",
  check: ({ containers }) =>
    containers.each(({ ports }) =>
      ports.each(({ hostPort }) => forbid(isSet(hostPort), "must not be set; use a Service")),
    ),
  fixtures: [
    flags("a host port", deployment({ "web.ports": [{ containerPort: 80, hostPort: 80 }] }), "hostPort", baseline),
    passes("a container's port", deployment({ "web.ports": [{ containerPort: 80 }] }), baseline),
  ],
});

const probing = (host: string): object => deployment({ "web.livenessProbe": { httpGet: { host, port: 80 } } });

const hostProbes = control({
  id: "host-probes",
  description:
    "No probe or lifecycle hook names a host. Kubernetes refuses that from 1.34, and a policy cannot tell which it runs on.",
  severity: "warn",
  source: "hostProbesAndHostLifecycle",
  check: ({ containers, since }) =>
    when(
      since(34),
      containers.each(({ livenessProbe, readinessProbe, startupProbe, lifecycle }) =>
        listOf(livenessProbe, readinessProbe, startupProbe, lifecycle.postStart, lifecycle.preStop).each((handler) =>
          listOf(handler.httpGet.host, handler.tcpSocket.host).each((host) =>
            forbid(isSet(host), "must not be set from Kubernetes 1.34"),
          ),
        ),
      ),
    ),
  fixtures: [
    flags("a host", probing("10.0.0.1"), "livenessProbe.httpGet.host", baseline),
    passes("an older standard", probing("10.0.0.1"), level("baseline", "v1.33")),
    passes("an empty host", workflow({ "templates[main].container.startupProbe.tcpSocket.host": "" }), baseline),
  ],
});

/** Listed rather than all but the allowed, as a volume of a type that the server does not know becomes an emptyDir. */
const RESTRICTED_VOLUMES =
  `awsElasticBlockStore azureDisk azureFile cephfs cinder fc flexVolume flocker gcePersistentDisk
  gitRepo glusterfs iscsi nfs photonPersistentDisk portworxVolume quobyte rbd scaleIO storageos vsphereVolume`.split(
    /\s+/,
  );

const hostPath = [{ name: "data", hostPath: { path: "/var" } }];
const nfs = [{ name: "data", nfs: { server: "nfs.example.com", path: "/" } }];
const claim = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } };
const claiming = (name: string): object =>
  edit(workload("apps/v1", "StatefulSet", replicated({ volumes: hostPath })), {
    "spec.volumeClaimTemplates": [{ metadata: { name }, spec: claim }],
  });

const volumeTypes = control({
  id: "volume-types",
  description:
    "No volume is a path of the node. At the restricted level, other storage comes by a claim or a CSI driver.",
  source: "hostPathVolumes and restrictedVolumes",
  check: ({ volumes, isRestricted }) =>
    volumes.each((volume) =>
      untyped(volume)
        .asDict()
        .each((source, type) =>
          forbid(
            has(source).and(type.eq("hostPath").or(type.in(RESTRICTED_VOLUMES).and(isRestricted))),
            "is not allowed at this level; use a persistentVolumeClaim",
          ),
        ),
    ),
  fixtures: [
    flags("a hostPath", deployment({ volumes: hostPath }), "volumes[data].hostPath", baseline),
    flags("NFS, when restricted", deployment({ volumes: nfs }), "volumes[data].nfs", restricted),
    flags(
      "a workflow that mounts it",
      workflow({ volumes: hostPath, "templates[main].container.volumeMounts": [{ name: "data", mountPath: "/data" }] }),
      "spec.volumes[data].hostPath",
      baseline,
    ),
    passes("NFS", deployment({ volumes: nfs }), baseline),
    passes("an emptyDir", deployment({ volumes: [{ name: "data", emptyDir: {} }] }), restricted),
    passes(
      "a workflow that mounts another",
      workflow({ volumes: hostPath, "templates[main].container.volumeMounts": [{ name: "work", mountPath: "/work" }] }),
      baseline,
    ),
    flags("one beside a claim", claiming("logs"), "volumes[data].hostPath", baseline),
    passes("one that a claim replaces", claiming("data"), baseline),
    passes("null", rollout({ volumes: [{ name: "data", hostPath: null }] }), baseline),
  ],
});

/** By the version of the standard that first allowed them. */
const SAFE_SYSCTLS = {
  0: [
    "kernel.shm_rmid_forced",
    ...ipv4("ip_local_port_range", "ip_unprivileged_port_start", "ping_group_range", "tcp_syncookies"),
  ],
  27: ipv4("ip_local_reserved_ports"),
  29: ipv4("tcp_fin_timeout", "tcp_keepalive_intvl", "tcp_keepalive_probes", "tcp_keepalive_time"),
  32: ipv4("tcp_rmem", "tcp_wmem"),
  37: ipv4("tcp_notsent_lowat", "tcp_slow_start_after_idle"),
};

function ipv4(...names: string[]): string[] {
  return names.map((name) => `net.ipv4.${name}`);
}

const tuning = (name: string): object => deployment({ "securityContext.sysctls": [{ name, value: "1" }] });

const sysctls = control({
  id: "safe-sysctls",
  description: "A pod sets only the sysctls that cannot affect others.",
  source: "sysctls",
  check: ({ templates, since }) =>
    templates.each(({ spec }) =>
      spec.securityContext.sysctls.each(({ name }) => {
        const isSafe = Object.entries(SAFE_SYSCTLS).map(([minor, names]) => name.in(names).and(since(Number(minor))));
        return check(hasTag(name).or(...isSafe), msg`"${name}" is not a safe sysctl`);
      }),
    ),
  fixtures: [
    flags("an unsafe one", tuning("kernel.msgmax"), '"kernel.msgmax" is not', baseline),
    flags("one that became safe later", tuning("net.ipv4.tcp_rmem"), "tcp_rmem", level("baseline", "v1.31")),
    passes("from that version", tuning("net.ipv4.tcp_rmem"), level("baseline", "v1.32")),
    passes("a tag", workflow({ "securityContext.sysctls": [{ name: "{{workflow.parameters.a}}" }] }), baseline),
  ],
});

export const hostRules = [hostNamespaces, hostPorts, hostProbes, volumeTypes, sysctls];
