import {
  allOf,
  check,
  choose,
  forbid,
  has,
  listOf,
  msg,
  not,
  unless,
  unlessSurelyValid,
  untyped,
  when,
} from "vapsmith";
import type { Check, Checks, Quantity, Str } from "vapsmith";
import type { CpuAndMemory } from "./options.ts";
import type { Changes, PodRule } from "./pod-rule.ts";
import type { Container } from "vapsmith/kinds";

const resources = (requests: object, limits: object = {}): Changes => ({ "app.resources": { requests, limits } });

const eachAmount = (
  { resources: { requests, limits } }: Container,
  checks: (amount: Quantity, name: Str) => Checks,
): Check => listOf(requests, limits).each((amounts) => amounts.each(checks));

const quantitySyntax: PodRule = {
  id: "pod-quantity-syntax",
  description: "A request or limit is a quantity that is not negative.",
  source: "ValidateResourceQuantityValue",
  checkContainer: (container) =>
    eachAmount(container, (amount) =>
      when(
        has(amount),
        check(
          allOf(amount.isValid(), amount.lt("0").not()),
          msg`"${amount}" is no quantity of 0 or more; write one such as 500m, 1.5, 512Mi or 2G`,
        ),
      ),
    ),
  flags: {
    "wrong units": [resources({ cpu: "200mm" }, { memory: "8gi" }), 'requests.cpu: "200mm"', 'limits.memory: "8gi"'],
    "nothing at all": [resources({ memory: "" }), '"" is no quantity'],
    "a negative number": [resources({ cpu: -1 }), '"-1" is no quantity'],
  },
  passes: { "numbers, null and padding": resources({ cpu: 1.5, memory: null }, { cpu: 2, memory: " 1e9 " }) },
};

export const STANDARD_RESOURCES = ["cpu", "memory", "ephemeral-storage"];

// The server rounds both up to thousandths. The margin is a little less, for the error of floating point.
const checkWithin = (request: Quantity, limit: Quantity): Check =>
  unlessSurelyValid(
    not(request.gt(limit)),
    check(request.toNum().minus(limit.toNum()).lt(0.0009999), msg`the request ${request} exceeds the limit ${limit}`),
  );

const amountIn = (amounts: CpuAndMemory, name: Str): Quantity => untyped(amounts).get(name).asQuantity();

const requestWithinLimit: PodRule = {
  id: "pod-request-within-limit",
  description: "A container requests no more CPU, memory or ephemeral storage than its limit.",
  source: "ValidateResourceRequirements",
  check: ({ containers, options: { resourceOverride }, place, context }) => {
    if (resourceOverride === undefined) {
      return containers.each(({ resources: { requests, limits } }) =>
        listOf(...STANDARD_RESOURCES).each((name) => checkWithin(requests.get(name), limits.get(name))),
      );
    }
    const override = resourceOverride.resources(place);
    const effective = (container: Container, side: "requests" | "limits", name: Str): Quantity => {
      const other = amountIn(override[side], name);
      const isOverridden = has(other).and(container.name.eq(resourceOverride.container(context)));
      return choose(isOverridden, other, container.resources[side].get(name));
    };
    return [
      containers.each((container) =>
        listOf(...STANDARD_RESOURCES).each((name) =>
          checkWithin(effective(container, "requests", name), effective(container, "limits", name)),
        ),
      ),
      // The template need not mention the container at all.
      listOf("cpu", "memory").each((name) =>
        checkWithin(amountIn(override.requests, name), amountIn(override.limits, name)),
      ),
    ];
  },
  flags: {
    "other units": [
      resources({ memory: "2Gi" }, { memory: "2G" }),
      "requests.memory: the request 2Gi exceeds the limit 2G",
    ],
    "a thousandth more": [resources({ cpu: "1001m" }, { cpu: 1 }), "1001m"],
    "a limit of 0": [resources({ "ephemeral-storage": 1 }, { "ephemeral-storage": 0 }), "the limit 0"],
  },
  passes: {
    "equal amounts, and no limit": resources({ cpu: 0.5, memory: "1Gi" }, { cpu: "500m" }),
    "amounts that round to the same": resources({ cpu: "0.0009" }, { cpu: "0.0001" }),
  },
};

const resourceName: PodRule = {
  id: "pod-resource-name",
  description: "A resource without a domain is one that Kubernetes has for containers.",
  source: "validateContainerResourceName",
  checkContainer: (container, pod) =>
    eachAmount(container, (_, name) =>
      pod.checkText(
        name,
        name.matches("/|^(cpu|memory|ephemeral-storage)$|^hugepages-"),
        "is no resource; use cpu, memory, ephemeral-storage, hugepages-SIZE or a name with a domain",
      ),
    ),
  flags: { "storage and gpu": [resources({ storage: "1Gi" }, { gpu: 1 }), "requests.storage: is no", "limits.gpu"] },
  passes: { "all forms": resources({}, { cpu: 1, "hugepages-2Mi": "2Mi", "example.com/gpu": 1 }) },
  passesWith: (tag) => [resources({ [tag]: 1 })],
};

const extendedResource: PodRule = {
  id: "pod-extended-resource",
  description: "The request for an extended resource, such as a GPU, or for huge pages equals its limit.",
  source: "ValidateResourceRequirements",
  checkContainer: ({ resources: { requests, limits } }) =>
    requests.each((request, name) => {
      const limit = limits.get(name);
      return unless(
        name.in(STANDARD_RESOURCES),
        forbid(
          request.gt(limit).or(allOf(request.lt(limit), name.contains("kubernetes.io/").not())),
          msg`the request ${request} must equal the limit ${limit}`,
        ),
      );
    }),
  flags: {
    "less than the limit": [resources({ "example.com/gpu": 1 }, { "example.com/gpu": 2 }), "1 must equal the limit 2"],
    "more than the limit": [resources({ "example.com/gpu": 2 }, { "example.com/gpu": 1 }), "2 must equal the limit 1"],
  },
  passes: {
    "equal amounts": resources(
      { "example.com/gpu": 1, "example.com/fpga": 1, cpu: 1 },
      { "example.com/gpu": "1", "example.com/fpga": 1, cpu: 2 },
    ),
    "a resource of Kubernetes itself": resources({ "kubernetes.io/a": 1 }, { "kubernetes.io/a": 2 }),
    "a limit that may be injected": resources({ "example.com/gpu": 1 }),
  },
};

export const resourceRules = [quantitySyntax, requestWithinLimit, resourceName, extendedResource];
