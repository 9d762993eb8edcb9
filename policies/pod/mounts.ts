import { anyOf, check, msg } from "vapsmith";
import type { PodRule } from "./pod-rule.ts";

const data = { "spec.volumes": [{ name: "data", emptyDir: {} }] };

const mountHasVolume: PodRule = {
  id: "pod-mount-has-volume",
  description: "A mount names a volume that the pod template declares or that is injected.",
  source: "ValidateVolumeMounts",
  essential: true,
  check: ({ spec, containers, isOpen, options, place, context }) => {
    const volumes = spec.volumes.map((volume) => volume.name);
    return containers.each(({ volumeMounts }) =>
      volumeMounts.each(({ name }) =>
        check(
          anyOf(
            name.in(volumes),
            options.injectsVolume?.(name, place, context) ?? false,
            isOpen(name),
            volumes.some(isOpen),
          ),
          msg`no volume named "${name}"; add it to the pod's volumes`,
        ),
      ),
    );
  },
  flags: {
    "no such volume": [
      { ...data, "app.volumeMounts": [{ name: "dta", mountPath: "/d" }] },
      'volumeMounts[dta].name: no volume named "dta"',
    ],
  },
  passes: { "a declared volume": { ...data, "app.volumeMounts": [{ name: "data", mountPath: "/d" }] } },
  passesWith: (tag) => ({ "app.volumeMounts": [{ name: tag, mountPath: "/d" }] }),
};

export const mountRules = [mountHasVolume];
