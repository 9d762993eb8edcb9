import { allOf, check, edit, flags, forbid, has, msg, not, passes, unless, when, type Bool } from "vapsmith";
import { operatorKinds } from "vapsmith/kinds";
import { control, hasTag, type Pods } from "./control.ts";
import { baseline, deployment, kibana, level, restricted, workflow, workflowSpec, workload } from "./samples.ts";
import { containersOf, isLinux, withTemplates } from "./workloads.ts";

// What a container's processes may do.

const privileged = control({
  id: "not-privileged",
  description: "No container is privileged, or a HostProcess container of Windows.",
  source: "privileged and windowsHostProcess",
  check: ({ containers, securityContexts }) => [
    containers.each(({ securityContext }) => forbid(securityContext.privileged, "must not be true")),
    securityContexts.each(({ windowsOptions }) => forbid(windowsOptions.hostProcess, "must not be true")),
  ],
  fixtures: [
    flags(
      "a container",
      deployment({ "web.securityContext": { privileged: true } }),
      "spec.template.spec.containers[web].securityContext.privileged: must not be true",
      baseline,
    ),
    flags(
      "a HostProcess pod",
      deployment({ hostNetwork: true, "securityContext.windowsOptions.hostProcess": true }),
      "spec.template.spec.securityContext.windowsOptions.hostProcess",
      baseline,
    ),
    flags(
      "the sidecar of a CronWorkflow",
      workload("argoproj.io/v1alpha1", "CronWorkflow", {
        workflowSpec: workflowSpec({
          "templates[main].sidecars": [{ name: "dind", securityContext: { privileged: true } }],
        }),
      }),
      "spec.workflowSpec.templates[main].sidecars[dind].securityContext.privileged",
      baseline,
    ),
    flags(
      "an init container for ECK",
      kibana({ initContainers: [{ name: "sysctl", securityContext: { privileged: true } }] }),
      "spec.podTemplate.spec.initContainers[sysctl].securityContext.privileged",
      baseline,
    ),
    passes("false", deployment({ "web.securityContext.privileged": false }), restricted),
  ],
});

const DEFAULT_CAPABILITIES = `AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD SETFCAP SETGID SETPCAP SETUID
  SYS_CHROOT`.split(/\s+/);

const adding = (name: string): object => deployment({ "web.securityContext.capabilities.add": [name] });

const capabilitiesAdded = control({
  id: "capabilities-added",
  description:
    "A container adds only capabilities of the default set, and at the restricted level only NET_BIND_SERVICE.",
  source: "capabilities_baseline and capabilities_restricted",
  check: ({ containers, isRestricted, since }) =>
    containers.each(({ securityContext }) =>
      securityContext.capabilities.add.each((name) => {
        const isTolerated = name.in(DEFAULT_CAPABILITIES).and(not(isRestricted.and(since(22))));
        return check(
          name.eq("NET_BIND_SERVICE").or(isTolerated, hasTag(name)),
          msg`"${name}" may not be added at this level`,
        );
      }),
    ),
  fixtures: [
    flags("SYS_ADMIN", adding("SYS_ADMIN"), '"SYS_ADMIN" may not', baseline),
    flags("CHOWN, when restricted", adding("CHOWN"), '"CHOWN" may not', restricted),
    passes("CHOWN", adding("CHOWN"), baseline),
    passes("an older standard", adding("CHOWN"), level("restricted", "v1.21")),
    passes("NET_BIND_SERVICE", adding("NET_BIND_SERVICE"), restricted),
    passes(
      "a tag",
      workflow({ "templates[main].container.securityContext.capabilities.add": ["{{inputs.parameters.a}}"] }),
      baseline,
    ),
  ],
});

const droppingNone = deployment({ "web.securityContext.capabilities": undefined });
const onWindows = deployment({
  os: { name: "windows" },
  securityContext: { runAsNonRoot: true },
  "web.securityContext": undefined,
});

const capabilitiesDropped = control({
  id: "capabilities-dropped",
  description: "At the restricted level, every container drops all capabilities.",
  source: "capabilities_restricted",
  check: ({ completeSpecs, isRestricted, since }) =>
    when(
      isRestricted.and(since(22)),
      completeSpecs
        .filter(isLinux)
        .flatMap(containersOf)
        .each(({ securityContext }) => check(securityContext.capabilities.drop.contains("ALL"), 'must include "ALL"')),
    ),
  fixtures: [
    flags("none", droppingNone, 'containers[web].securityContext.capabilities.drop: must include "ALL"', restricted),
    passes("all", deployment(), restricted),
    passes("the baseline level", droppingNone, baseline),
    passes("an older standard", droppingNone, level("restricted", "v1.21")),
    passes("Windows", onWindows, restricted),
    passes("a pod that Argo fills in", workflow(), restricted),
  ],
});

const escalating = (value?: boolean): object => deployment({ "web.securityContext.allowPrivilegeEscalation": value });

const noEscalation = control({
  id: "no-privilege-escalation",
  description: "At the restricted level, every container sets allowPrivilegeEscalation to false.",
  source: "allowPrivilegeEscalation",
  check: ({ containers, completeSpecs, isRestricted, since }) =>
    when(
      isRestricted.and(since(8)),
      containers.each(({ securityContext }) => forbid(securityContext.allowPrivilegeEscalation, "must be false")),
      completeSpecs
        .filter(isLinux)
        .flatMap(containersOf)
        .each(({ securityContext }) => check(has(securityContext.allowPrivilegeEscalation), "must be set to false")),
    ),
  fixtures: [
    flags("true", escalating(true), "allowPrivilegeEscalation: must be false", restricted),
    flags("unset", escalating(), "allowPrivilegeEscalation: must be set to false", restricted),
    passes("false", escalating(false), restricted),
    passes("the baseline level", escalating(true), baseline),
    passes("an older standard", escalating(true), level("restricted", "v1.7")),
  ],
});

/** From 1.35, root within a user namespace is not taken for root. */
const isInUserNamespace = ({ templates, since }: Pods): Bool =>
  allOf(
    templates.some(({ spec }) => has(spec.hostUsers).and(not(spec.hostUsers))),
    since(35),
  );

const asRoot = deployment({ "securityContext.runAsUser": 0 });
const inUserNamespace = edit(asRoot, { "spec.template.spec.hostUsers": false });
const unsaid = { "securityContext.runAsNonRoot": undefined };

const nonRoot = control({
  id: "run-as-non-root",
  description: "At the restricted level, the pod or every container sets runAsNonRoot, and none runs as user 0.",
  source: "runAsNonRoot and runAsUser",
  check: (pods) =>
    when(
      pods.isRestricted.and(not(isInUserNamespace(pods))),
      pods.securityContexts.each(({ runAsNonRoot, runAsUser }) => [
        forbid(has(runAsNonRoot).and(not(runAsNonRoot)), "must not be false"),
        forbid(has(runAsUser).and(runAsUser.eq(0), pods.since(23)), "must not be 0"),
      ]),
      pods.completeSpecs.each((spec) =>
        unless(
          has(spec.securityContext.runAsNonRoot),
          containersOf(spec).each(({ securityContext }) =>
            check(has(securityContext.runAsNonRoot), "must be set to true, here or for the pod"),
          ),
        ),
      ),
    ),
  fixtures: [
    flags("user 0", asRoot, "spec.template.spec.securityContext.runAsUser: must not be 0", restricted),
    flags("false", deployment({ "web.securityContext.runAsNonRoot": false }), "must not be false", restricted),
    flags("unset", deployment(unsaid), "containers[web].securityContext.runAsNonRoot: must be set", restricted),
    flags("a user namespace before 1.35", inUserNamespace, "must not be 0", level("restricted", "v1.34")),
    passes("a user namespace", inUserNamespace, restricted),
    passes("set by the container", deployment({ ...unsaid, "web.securityContext.runAsNonRoot": true }), restricted),
    passes("another user", deployment({ "securityContext.runAsUser": 1000 }), restricted),
    passes("the baseline level", asRoot, baseline),
    passes("an older standard", asRoot, level("restricted", "v1.22")),
    passes("a pod that ECK fills in", kibana({ containers: [{ name: "kibana" }] }), restricted),
    passes(
      "a Beat's",
      workload("beat.k8s.elastic.co/v1beta1", "Beat", {
        daemonSet: { podTemplate: { spec: { containers: [{ name: "filebeat" }] } } },
      }),
      restricted,
    ),
  ],
});

const unmasked = deployment({ hostUsers: false, "web.securityContext.procMount": "Unmasked" });

const procMount = control({
  id: "proc-mount",
  description: "No container unmasks /proc, except in a user namespace at the baseline level.",
  source: "procMount and procMount_restricted",
  // A server that has the feature off drops the field from a Pod, and from a built-in kind before any policy sees it.
  on: withTemplates.except(...operatorKinds),
  check: (pods) =>
    when(
      pods.isRestricted.or(not(isInUserNamespace(pods))),
      pods.templates
        .flatMap(({ spec }) => containersOf(spec))
        .each(({ securityContext }) => forbid(securityContext.procMount.eq("Unmasked"), 'must be "Default"')),
    ),
  fixtures: [
    flags("the restricted level", unmasked, "procMount", restricted),
    flags("an older standard", unmasked, "procMount", level("baseline", "v1.34")),
    passes("a user namespace", unmasked, baseline),
    passes("the default", deployment({ "web.securityContext.procMount": "Default" }), restricted),
  ],
});

export const privilegeRules = [privileged, capabilitiesAdded, capabilitiesDropped, noEscalation, nonRoot, procMount];
