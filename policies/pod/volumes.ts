import { check, dictOf, forbid, listOf, msg, textOf, unique, untyped, when } from "vapsmith";
import type { Check, Int } from "vapsmith";
import type { PodRule } from "./pod-rule.ts";
import { shapes } from "vapsmith/kinds";
import { DNS_LABEL_FORM, isDnsLabel } from "./syntax.ts";

const volumes = (...list: readonly object[]): Record<string, unknown> => ({
  "spec.volumes": list.map((volume) => ({ name: "data", ...volume })),
});

const volumeName: PodRule = {
  id: "pod-volume-name",
  description: "Each volume has a name of its own that is a DNS label.",
  source: "ValidateVolumes",
  check: ({ spec, checkText }) => [
    spec.volumes.each(({ name }) =>
      checkText(name, isDnsLabel(name), msg`"${name}" is no volume name; use ${DNS_LABEL_FORM}`),
    ),
    unique(spec.volumes, (volume) => volume.name),
  ],
  flags: {
    "a dot": [volumes({ name: "app.conf" }), 'volumes[app.conf].name: "app.conf" is no volume name'],
    "a repeated name": [volumes({}, {}), '"data" is used more than once'],
  },
  passes: { "two names": volumes({}, { name: "logs" }) },
  passesWith: (tag) => [volumes({ name: tag })],
};

const volumeShape = shapes.type("Volume").shape;
// A server on which image volumes are turned off drops that field, so it is not counted.
const SOURCES = [...(volumeShape.kind === "object" ? volumeShape.fields.keys() : [])].filter(
  (field) => field !== "name" && field !== "image",
);
const NEEDED = { secret: "secretName", configMap: "name", persistentVolumeClaim: "claimName", hostPath: "path" };

const volumeSource: PodRule = {
  id: "pod-volume-source",
  description: "A volume has at most one source, which names its Secret, ConfigMap, claim or host path.",
  source: "validateVolumeSource",
  check: ({ spec }) =>
    spec.volumes.each((volume) => {
      const fields = untyped(volume).asDict();
      const filled = fields.keys().filter((key) => fields.get(key).isMap());
      return [
        check(
          filled
            .filter((key) => key.in(SOURCES))
            .size()
            .lte(1),
          "has several sources; keep one",
          volume,
        ),
        filled.each((source) => {
          const needed = dictOf(NEEDED).get(source);
          return when(needed.neq(""), forbid(fields.get(source).get(needed).asString().isEmpty(), "is missing"));
        }),
      ];
    }),
  flags: {
    "two sources": [volumes({ emptyDir: {}, configMap: { name: "a" } }), "volumes[data]: has several sources"],
    "a Secret without its name": [volumes({ secret: { optional: true } }), "secret.secretName: is missing"],
    "an empty claim name": [volumes({ persistentVolumeClaim: { claimName: "" } }), "claimName: is missing"],
  },
  passes: {
    "no source, which means an emptyDir": volumes({}),
    "a source that a chart turned off": volumes({ emptyDir: null, configMap: { name: "a" } }),
    "an image, which the server may drop": volumes({ emptyDir: {}, image: { reference: "a" } }),
  },
};

/** A number outside 0 to 511. */
const NO_MODE = String.raw`(-\d+|51[2-9]|5[2-9]\d|[6-9]\d\d|\d{4,})`;

const checkMode = (mode: Int): Check =>
  check(mode.between(0, 511), msg`${mode} is no file mode; write octal with a leading 0, such as 0644`);

const volumeMode: PodRule = {
  id: "pod-volume-mode",
  description: "A file mode is at most 0777 in octal, which is 511 in decimal.",
  source: "validateKeyToPath",
  check: ({ spec }) =>
    spec.volumes.each((volume) =>
      listOf("secret", "configMap", "downwardAPI", "projected").each((key) => {
        const source = untyped(volume).get(key);
        // In the text, an item of a projection looks like any other. The first that is wrong is reported.
        const itemMode = textOf(source).find(`"mode":${NO_MODE}, "path"`).find(/-?\d+/).toInt();
        return [checkMode(source.get("defaultMode").asInt()), checkMode(itemMode)];
      }),
    ),
  flags: {
    "decimal 644": [volumes({ secret: { secretName: "a", defaultMode: 644 } }), "secret.defaultMode: 644 is no file"],
    "an item": [
      volumes({ configMap: { name: "a", items: [{ key: "a", path: "a", mode: 512 }] } }),
      "configMap: 512 is no",
    ],
    "a projected item": [
      volumes({ projected: { sources: [{ secret: { name: "a", items: [{ key: "a", path: "a", mode: -1 }] } }] } }),
      "projected: -1 is no",
    ],
    "one of three": [
      volumes({
        configMap: { name: "a", defaultMode: 755, items: [0, 511].map((mode) => ({ key: "a", path: "a", mode })) },
      }),
      "defaultMode: 755",
    ],
  },
  passes: { "0777": volumes({ configMap: { name: "a", defaultMode: 0o777 } }) },
};

const facts = (fieldPath: string): object => ({ items: [{ path: "a", fieldRef: { fieldPath } }] });

const volumeFieldPath: PodRule = {
  id: "pod-volume-field-path",
  description: "A volume reads no field of the pod's spec or status, which only an environment variable can hold.",
  source: "validateDownwardAPIVolumeFile",
  check: ({ spec }) =>
    spec.volumes.each((volume) =>
      forbid(
        textOf(volume).matches('"fieldRef":[{][^}]*"fieldPath":"(spec|status)[.]'),
        "can read only the pod's metadata; use an environment variable for its spec or status",
        volume,
      ),
    ),
  flags: {
    "the node": [volumes({ downwardAPI: facts("spec.nodeName") }), "volumes[data]: can read only"],
    "a projected address": [volumes({ projected: { sources: [{ downwardAPI: facts("status.podIP") }] } }), "can read"],
  },
  passes: { labels: volumes({ downwardAPI: facts("metadata.labels") }) },
};

export const volumeRules = [volumeName, volumeSource, volumeMode, volumeFieldPath];
