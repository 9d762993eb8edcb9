import { isDeepStrictEqual } from "node:util";
import type { JsonObject } from "../json.ts";
import { type Files, kustomizationOf } from "./base.ts";
import { ACTIONS, type Mode, ROLE_LABEL } from "./bindings.ts";
import { writeYaml } from "./write-yaml.ts";

const OVERLAYS = ["audit", "warn", "strict"] as const;

function patchesFor(mode: Mode): JsonObject[] {
  return (["deny", "warn", "notice"] as const)
    .filter((role) => !isDeepStrictEqual(ACTIONS[mode][role], ACTIONS.deny[role]))
    .map((role) => ({
      target: { kind: "ValidatingAdmissionPolicyBinding", labelSelector: `${ROLE_LABEL}=${role}` },
      patch: writeYaml([{ op: "replace", path: "/spec/validationActions", value: ACTIONS[mode][role] }]).trimEnd(),
    }));
}

/** The overlays list the packs one by one, as Kustomize refuses a base that contains its overlay. */
export function overlayFiles(packs: readonly string[]): Files {
  const bases = packs.map((pack) => `../../${pack}`);
  return new Map(
    OVERLAYS.map((mode) => [`${mode}/kustomization.yaml`, kustomizationOf(bases, { patches: patchesFor(mode) })]),
  );
}
