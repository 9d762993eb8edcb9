import { allOf, anyOf, check, forbid, isSet, listOf, msg, unique, untyped } from "vapsmith";
import type { Changes, PodRule } from "./pod-rule.ts";

const mounts = (...list: readonly object[]): Changes => ({
  "spec.volumes": [{ name: "data", emptyDir: {} }],
  "app.volumeMounts": list.map((mount) => ({ name: "data", mountPath: "/data", ...mount })),
});

const mountHasVolume: PodRule = {
  id: "pod-mount-has-volume",
  description: "A mount names a volume that the pod template declares or that is injected.",
  source: "ValidateVolumeMounts",
  essential: true,
  check: ({ spec, isOpen, options, place, context }) => {
    const volumes = spec.volumes.map((volume) => volume.name);
    return [spec.containers, spec.initContainers].map((containers) =>
      containers.each(({ volumeMounts }) =>
        volumeMounts.each(({ name }) => {
          const exists = anyOf(name.in(volumes), options.injectsVolume?.(name, place, context) ?? false);
          return check(
            anyOf(exists, isOpen(name), volumes.some(isOpen)),
            msg`no volume named "${name}"; add it to the pod's volumes`,
            name,
          );
        }),
      ),
    );
  },
  flags: { "no such volume": [mounts({ name: "dta" }), 'volumeMounts[dta].name: no volume named "dta"'] },
  passes: { "a volume mounted twice": mounts({}, { mountPath: "/again" }) },
  passesWith: (tag) => [mounts({ name: tag }), { ...mounts({}), "spec.volumes[0].name": tag }],
};

const mountPath: PodRule = {
  id: "pod-mount-path",
  description: "Each mount of a container has a path of its own.",
  source: "ValidateVolumeMounts",
  checkContainer: ({ volumeMounts }) => [
    volumeMounts.each((mount) => check(isSet(mount.mountPath), "is missing")),
    unique(volumeMounts, (mount) => mount.mountPath),
  ],
  flags: {
    "no path": [mounts({ mountPath: "" }), "volumeMounts[data].mountPath: is missing"],
    "one path twice": [mounts({}, { subPath: "a" }), '"/data" is used more than once'],
  },
  passes: { "a trailing slash, and a relative path": mounts({}, { mountPath: "/data/" }, { mountPath: "data" }) },
};

const mountSubPath: PodRule = {
  id: "pod-mount-sub-path",
  description: "A mount has at most one of `subPath` and `subPathExpr`, and it stays within the volume.",
  source: "validateLocalDescendingPath",
  checkContainer: ({ volumeMounts }) =>
    volumeMounts.each((mount) => [
      forbid(allOf(isSet(mount.subPath), isSet(mount.subPathExpr)), "cannot stand beside subPathExpr; keep one"),
      listOf("subPath", "subPathExpr").each((field) => {
        const path = untyped(mount).get(field).asString();
        return forbid(path.matches("^/|(^|/)[.][.](/|$)"), msg`"${path}" must be relative, with no ".." in it`);
      }),
    ]),
  flags: {
    "an absolute path": [mounts({ subPath: "/app.conf" }), 'subPath: "/app.conf" must be relative'],
    "a step up": [mounts({ subPathExpr: "a/../$(POD)" }), "subPathExpr"],
    both: [mounts({ subPath: "a", subPathExpr: "b" }), "cannot stand beside"],
  },
  passes: { "a name that starts with dots": mounts({ subPath: "..data" }, { mountPath: "/b", subPathExpr: "$(POD)" }) },
};

const mountPropagation: PodRule = {
  id: "pod-mount-propagation",
  description: "A mount's propagation is one that Kubernetes knows, and bidirectional only in a privileged container.",
  source: "validateMountPropagation",
  checkContainer: ({ volumeMounts, securityContext }, { checkText }) =>
    volumeMounts.each(({ mountPropagation: mode }) =>
      checkText(
        mode,
        mode.in(["", "None", "HostToContainer"]).or(allOf(mode.eq("Bidirectional"), securityContext.privileged)),
        msg`is "${mode}"; use None, HostToContainer or, in a privileged container, Bidirectional`,
      ),
    ),
  flags: {
    "not privileged": [mounts({ mountPropagation: "Bidirectional" }), 'mountPropagation: is "Bidirectional"'],
    "lower case": [
      { ...mounts({ mountPropagation: "bidirectional" }), "app.securityContext.privileged": true },
      "use None",
    ],
  },
  passes: {
    privileged: { ...mounts({ mountPropagation: "Bidirectional" }), "app.securityContext.privileged": true },
    "from the host only": mounts({ mountPropagation: "HostToContainer" }),
  },
  passesWith: (tag) => [mounts({ mountPropagation: tag })],
};

export const mountRules = [mountHasVolume, mountPath, mountSubPath, mountPropagation];
