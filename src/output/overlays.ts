import { isDeepStrictEqual } from "node:util";
import type { JsonObject } from "../json.ts";
import { type Files, kustomizationOf } from "./base.ts";
import { ACTIONS, type Mode, ROLE_LABEL } from "./bindings.ts";
import { writeYaml } from "./write-yaml.ts";

const OVERLAYS = ["audit", "warn", "strict"] as const;

const FAIL_ON_ERROR = {
  target: { kind: "ValidatingAdmissionPolicy" },
  patch: writeYaml([{ op: "replace", path: "/spec/failurePolicy", value: "Fail" }]).trimEnd(),
};

/** For a missing param the server denies under any binding, also one that only warns. */
const PARAMS_OPTIONAL = {
  target: { kind: "ValidatingAdmissionPolicyBinding", labelSelector: `${ROLE_LABEL}=params` },
  patch: writeYaml([{ op: "replace", path: "/spec/paramRef/parameterNotFoundAction", value: "Allow" }]).trimEnd(),
};

function patchesFor(mode: Mode): JsonObject[] {
  const actions = (["deny", "warn", "notice"] as const)
    .filter((role) => !isDeepStrictEqual(ACTIONS[mode][role], ACTIONS.deny[role]))
    .map((role) => ({
      target: { kind: "ValidatingAdmissionPolicyBinding", labelSelector: `${ROLE_LABEL}=${role}` },
      patch: writeYaml([{ op: "replace", path: "/spec/validationActions", value: ACTIONS[mode][role] }]).trimEnd(),
    }));
  return [...actions, mode === "strict" ? FAIL_ON_ERROR : PARAMS_OPTIONAL];
}

/** The overlays list the packs one by one, as Kustomize refuses a base that contains its overlay. */
export function overlayFiles(packs: readonly string[]): Files {
  const bases = packs.map((pack) => `../../${pack}`);
  return new Map(
    OVERLAYS.map((mode) => [`${mode}/kustomization.yaml`, kustomizationOf(bases, { patches: patchesFor(mode) })]),
  );
}
