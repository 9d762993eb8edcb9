import { allOf, anyOf, check, forbid, isSet, msg, unique, withDefault } from "vapsmith";
import { image, type PodRule } from "./pod-rule.ts";
import { DNS_LABEL_FORM, isDnsLabel } from "./syntax.ts";

const containerName: PodRule = {
  id: "pod-container-name",
  description: "Each container and init container has a name of its own that is a DNS label.",
  source: "validateContainerCommon",
  check: ({ containers, checkText }) => [
    containers.each(({ name }) =>
      checkText(name, isDnsLabel(name), msg`"${name}" is no container name; use ${DNS_LABEL_FORM}`),
    ),
    unique(containers, (container) => container.name),
  ],
  flags: {
    "an underscore": [{ "app.name": "my_app" }, 'containers[my_app].name: "my_app" is no container name'],
    "no name": [{ "spec.initContainers": [{ image }] }, '"" is no container name'],
    "an init container of the same name": [
      { "spec.initContainers": [{ name: "app", image }] },
      'spec.containers[app].name: "app" is used more than once',
      "spec.initContainers[app].name",
    ],
  },
  passes: { "two names": { "spec.initContainers": [{ name: "1st", image }] } },
  passesWith: (tag) => [{ "app.name": tag }],
};

const containerImage: PodRule = {
  id: "pod-container-image",
  description: "A container has an image, from the template or from the operator, with no white space around it.",
  source: "validateContainerCommon",
  check: ({ spec, containers, options: { suppliesImage }, place, context }) =>
    containers.each((container) => {
      const isSupplied =
        suppliesImage?.(
          {
            container,
            place,
            get isInit() {
              return container.name.in(spec.initContainers.map((init) => init.name));
            },
          },
          context,
        ) ?? false;
      return [
        check(anyOf(isSet(container.image), isSupplied), "is missing; name the container's image"),
        forbid(container.image.matches(/^\s|\s$/), msg`"${container.image}" starts or ends with white space`),
      ];
    }),
  flags: {
    "no image": [{ "app.image": undefined }, "containers[app].image: is missing"],
    "a line break, as a block scalar leaves it": [{ "app.image": `${image}\n` }, "white space"],
  },
  passes: { "an image": {} },
};

const pullPolicy: PodRule = {
  id: "pod-pull-policy",
  description: "An image pull policy is spelt exactly as Kubernetes knows it.",
  source: "validatePullPolicy",
  checkContainer: ({ imagePullPolicy: policy }, { checkText }) =>
    checkText(
      policy,
      policy.in(["", "Always", "IfNotPresent", "Never"]),
      msg`"${policy}" is none of Always, IfNotPresent and Never`,
    ),
  flags: { "lower case": [{ "app.imagePullPolicy": "always" }, 'imagePullPolicy: "always" is none of'] },
  passes: { "a policy": { "app.imagePullPolicy": "IfNotPresent" }, "no policy": {} },
  passesWith: (tag) => [{ "app.imagePullPolicy": tag }],
};

const privilegeConflict: PodRule = {
  id: "pod-privilege-conflict",
  description: "A privileged container does not forbid privilege escalation.",
  source: "ValidateSecurityContext",
  checkContainer: ({ securityContext: { privileged, allowPrivilegeEscalation } }) =>
    forbid(
      allOf(privileged, withDefault(allowPrivilegeEscalation, true).not()),
      "cannot be true while allowPrivilegeEscalation is false",
    ),
  flags: {
    both: [{ "app.securityContext": { privileged: true, allowPrivilegeEscalation: false } }, "privileged: cannot be"],
  },
  passes: {
    "privileged alone": { "app.securityContext.privileged": true },
    "no escalation alone": { "app.securityContext.allowPrivilegeEscalation": false },
  },
};

export const containerRules = [containerName, containerImage, pullPolicy, privilegeConflict];
