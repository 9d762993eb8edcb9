import { baseFiles, type EmittedPack, type Files, kustomizationOf } from "./base.ts";
import type { Delivery } from "./bindings.ts";
import { chartFiles } from "./chart.ts";
import { overlayFiles } from "./overlays.ts";
import { renderTemplate } from "./template.ts";
import { GENERATED_NOTICE } from "./write-yaml.ts";

const within = (folder: string, files: Files): [string, string][] =>
  [...files].map(([path, text]) => [`${folder}/${path}`, text]);

/** Everything in the output folder: a base for each pack and one for all but `optIn`, the overlays and the chart. */
export function manifestFilesOf(
  packs: readonly EmittedPack[],
  delivery: Delivery,
  optIn: readonly string[] = [],
): Files {
  // Kustomize refuses a base with no resources, as when all of a pack's rules are off.
  const names = packs
    .filter(({ pack, manifests }) => manifests.size > 0 && !optIn.includes(pack.name))
    .map(({ pack }) => pack.name);
  return new Map([
    ["kustomization.yaml", kustomizationOf(names)],
    ["upgrade.sh", renderTemplate("upgrade.sh", { notice: GENERATED_NOTICE, name: delivery.name })],
    ...packs.flatMap((emitted) => within(emitted.pack.name, baseFiles(emitted))),
    ...within("overlays", overlayFiles(names)),
    ...within("chart", chartFiles(packs, delivery, optIn)),
  ]);
}
