import type { CompiledPack } from "../compile/policy.ts";
import type { JsonObject } from "../json.ts";
import { nameOf } from "../admission/metadata.ts";
import { BINDING_KIND } from "../admission/resources.ts";
import type { Pack } from "../builder/pack.ts";
import { distinctKinds } from "../builder/target.ts";
import { serializeKinds } from "../schema/serialize.ts";
import type { Kind } from "../schema/shape.ts";
import { type Delivery, resourcesOf } from "./bindings.ts";
import { hasOptions, optionsPatchOf } from "./options.ts";
import { referenceOf } from "./reference.ts";
import { packVersionOf, withPackVersion } from "./versions.ts";
import { writeYamlFile } from "./write-yaml.ts";

/** Texts by their path, which is written with `/`. */
export type Files = ReadonlyMap<string, string>;

/** A pack with the YAML of each policy and its bindings, by file name. */
export interface EmittedPack extends CompiledPack {
  readonly manifests: Files;
  readonly version: string;
}

export function emitPack(compiled: CompiledPack, delivery: Delivery): EmittedPack {
  const files = compiled.policies.map((policy) => resourcesOf(policy, compiled.pack, delivery));
  const version = packVersionOf(
    files.map(([policy]) => policy),
    files.flatMap(([, ...bindings]) => bindings),
  );
  const manifests = files.map(([policy, ...bindings]) => {
    const text = writeYamlFile(policy, ...bindings.map((binding) => withPackVersion(binding, version)));
    return [`${nameOf(policy)}.policy.yaml`, text] as const;
  });
  return { ...compiled, version, manifests: new Map(manifests) };
}

/** A pack's kinds. Those of its shape rules come first, as they carry its overrides and its pinned version. */
export function kindsOfPack({ rules }: Pack): Kind[] {
  const shapeRules = rules.filter(({ type }) => type === "shape");
  return distinctKinds([...shapeRules, ...rules].flatMap(({ kinds }) => kinds));
}

export function kustomizationOf(resources: string[], rest: JsonObject = {}): string {
  // The server compiles a policy once it is bound, so with the bindings first it keeps up with the apply.
  // And a change of mode need not wait for policies that changed with it.
  const sortOptions = { order: "legacy", legacySortOptions: { orderFirst: [BINDING_KIND], orderLast: [] } };
  return writeYamlFile({
    apiVersion: "kustomize.config.k8s.io/v1beta1",
    kind: "Kustomization",
    sortOptions,
    resources,
    ...rest,
  });
}

/** The files of a pack's Kustomize base. */
export function baseFiles(emitted: EmittedPack): Files {
  const { pack, policies, manifests } = emitted;
  const files = new Map(manifests)
    .set("kustomization.yaml", kustomizationOf([...manifests.keys()]))
    .set("README.md", referenceOf(emitted, emitted.version))
    .set("shapes.json", serializeKinds(kindsOfPack(pack), pack.pods));
  if (policies.some(({ resource }) => hasOptions(resource))) files.set("site-lists.patch.yaml", optionsPatchOf(pack));
  return files;
}
