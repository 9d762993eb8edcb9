import { check, edit, flags, forbid, has, isSet, msg, passes, unless, when } from "vapsmith";
import { control, hasTag, oneOf } from "./control.ts";
import { baseline, deployment, level, restricted, workflow } from "./samples.ts";
import { containersOf, isLinux } from "./workloads.ts";

// The kernel's confinement of a container.

const CONFINED = ["RuntimeDefault", "Localhost"];
const TAG = "{{workflow.parameters.profile}}";

const unconfined = deployment({ "web.securityContext.seccompProfile.type": "Unconfined" });
const unsaid = { "securityContext.seccompProfile": undefined };

const seccomp = control({
  id: "seccomp-profile",
  description: "No seccomp profile is Unconfined. At the restricted level, the pod or every container names one.",
  source: "seccompProfile_baseline and seccompProfile_restricted",
  check: ({ securityContexts, completeSpecs, isRestricted, since }) =>
    when(
      since(19),
      securityContexts.each(({ seccompProfile }) => oneOf(seccompProfile.type, CONFINED)),
      completeSpecs
        .onlyIf(isRestricted)
        .filter(isLinux)
        .each((spec) =>
          unless(
            has(spec.securityContext.seccompProfile),
            containersOf(spec).each(({ securityContext }) =>
              check(
                has(securityContext.seccompProfile),
                'must be set, here or for the pod, as to { type: "RuntimeDefault" }',
              ),
            ),
          ),
        ),
    ),
  fixtures: [
    flags("Unconfined", unconfined, 'seccompProfile.type: "Unconfined" is not allowed', baseline),
    flags("unset", deployment(unsaid), "containers[web].securityContext.seccompProfile: must be set", restricted),
    passes("unset, at the baseline level", deployment(unsaid), baseline),
    passes("set by the pod", deployment(), restricted),
    passes(
      "set by the container",
      deployment({ ...unsaid, "web.securityContext.seccompProfile.type": "RuntimeDefault" }),
      restricted,
    ),
    passes("an older standard", unconfined, level("baseline", "v1.18")),
    passes("a tag", workflow({ "securityContext.seccompProfile.type": TAG }), restricted),
  ],
});

const APPARMOR_ANNOTATION = "container.apparmor.security.beta.kubernetes.io/";

const annotated = (key: string, value: string): object =>
  edit(deployment(), { "spec.template.metadata.annotations": { [key]: value } });

const appArmor = control({
  id: "apparmor-profile",
  description: "No AppArmor profile is unconfined, by a field or by an annotation.",
  source: "appArmorProfile",
  check: ({ templates, securityContexts }) => [
    securityContexts.each(({ appArmorProfile }) => oneOf(appArmorProfile.type, CONFINED)),
    templates.each(({ metadata }) =>
      metadata.annotations.each((profile, key) =>
        when(
          key.startsWith(APPARMOR_ANNOTATION),
          check(
            profile.matches("^(runtime/default$|localhost/|$)").or(hasTag(profile)),
            msg`"${profile}" is not allowed; use runtime/default or localhost/…`,
          ),
        ),
      ),
    ),
  ],
  fixtures: [
    flags("a field", deployment({ "securityContext.appArmorProfile.type": "Unconfined" }), "Unconfined", baseline),
    flags("an annotation", annotated(`${APPARMOR_ANNOTATION}web`, "unconfined"), '"unconfined" is not', baseline),
    passes("a profile of the node", annotated(`${APPARMOR_ANNOTATION}web`, "localhost/web"), baseline),
    passes("another annotation", annotated("example.com/mood", "unconfined"), baseline),
    passes("a tag", workflow({ "podMetadata.annotations": { [`${APPARMOR_ANNOTATION}main`]: TAG } }), baseline),
  ],
});

const labelled = (options: object): object => deployment({ "web.securityContext.seLinuxOptions": options });
const engine = labelled({ type: "container_engine_t" });

const seLinux = control({
  id: "selinux-options",
  description: "The SELinux type is one that is meant for containers, and no user or role is set.",
  source: "seLinuxOptions",
  check: ({ securityContexts, since }) =>
    securityContexts.each(({ seLinuxOptions: { type, user, role } }) => [
      unless(
        type.eq("container_engine_t").and(since(31)),
        oneOf(type, ["container_t", "container_init_t", "container_kvm_t"]),
      ),
      [user, role].map((name) => forbid(isSet(name), "must not be set")),
    ]),
  fixtures: [
    flags(
      "all three",
      labelled({ type: "spc_t", user: "root", role: "sysadm_r" }),
      ['"spc_t"', "user", "role"],
      baseline,
    ),
    flags("a type that was allowed later", engine, "container_engine_t", level("baseline", "v1.30")),
    passes("from that version", engine, level("baseline", "v1.31")),
    passes("a level", labelled({ type: "container_t", level: "s0:c1" }), restricted),
  ],
});

export const profileRules = [seccomp, appArmor, seLinux];
