import { allOf, check, choose, forbid, has, listOf, msg, unlessSurelyValid, untyped, when } from "vapsmith";
import type { Check, Checks, Quantity, Str } from "vapsmith";
import type { CpuAndMemory } from "./options.ts";
import type { Changes, Pod, PodRule } from "./pod-rule.ts";

const resources = (requests: object, limits: object = {}): Changes => ({ "app.resources": { requests, limits } });

const eachAmount = ({ containers }: Pod, checks: (amount: Quantity, name: Str) => Checks): Check =>
  containers.each(({ resources: { requests, limits } }) =>
    listOf(requests, limits).each((amounts) => amounts.each(checks)),
  );

const quantitySyntax: PodRule = {
  id: "pod-quantity-syntax",
  description: "A request or limit is a quantity that is not negative.",
  source: "ValidateResourceQuantityValue",
  essential: true,
  check: (pod) =>
    eachAmount(pod, (amount) =>
      // Parsing is dear, and nearly every amount is written in one of the usual ways.
      unlessSurelyValid(
        amount.asText().matches(/^(\d*\.)?\d+([mkMGT]|[KMGT]i)?$/),
        when(
          has(amount),
          check(
            allOf(amount.isValid(), amount.lt("0").not()),
            msg`"${amount}" is no quantity of 0 or more; write one such as 500m, 1.5, 512Mi or 2G`,
          ),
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

// The server rounds both up to thousandths. The margin is a little less, for the error of floating point.
const checkWithin = (request: Quantity, limit: Quantity): Check =>
  unlessSurelyValid(
    request.gt(limit).not(),
    check(request.toNum().minus(limit.toNum()).lt(0.0009999), msg`the request ${request} exceeds the limit ${limit}`),
  );

const amountIn = (amounts: CpuAndMemory, name: Str): Quantity => untyped(amounts).get(name).asQuantity();

const requestWithinLimit: PodRule = {
  id: "pod-request-within-limit",
  description: "A container requests no more of a resource than its limit.",
  source: "ValidateResourceRequirements",
  essential: true,
  check: ({ spec, containers, options: { resourceOverride }, place, context }) => {
    if (resourceOverride === undefined) {
      return containers.each(({ resources: { requests, limits } }) =>
        requests.each((request, name) => checkWithin(request, limits.get(name))),
      );
    }
    const main = resourceOverride.container(context);
    const override = resourceOverride.resources(place);
    const overrides = (amounts: CpuAndMemory, name: Str) => has(amountIn(amounts, name));
    return [
      containers.each(({ name: container, resources: { requests, limits } }) =>
        requests.each((request, name) => {
          const isMain = container.eq(main);
          const limit = choose(
            isMain.and(overrides(override.limits, name)),
            amountIn(override.limits, name),
            limits.get(name),
          );
          return when(isMain.and(overrides(override.requests, name)).not(), checkWithin(request, limit));
        }),
      ),
      untyped(override.requests)
        .asDict()
        .each((request, name) => {
          const own = spec.containers.find((container) => container.name.eq(main)).resources.limits.get(name);
          return checkWithin(
            request.asQuantity(),
            choose(overrides(override.limits, name), amountIn(override.limits, name), own),
          );
        }),
    ];
  },
  flags: {
    "other units": [
      resources({ memory: "2Gi" }, { memory: "2G" }),
      "requests.memory: the request 2Gi exceeds the limit 2G",
    ],
    "a thousandth more": [resources({ cpu: "1001m" }, { cpu: 1 }), "1001m"],
    "a limit of 0": [resources({ cpu: "1m" }, { cpu: 0 }), "the limit 0"],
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
  check: (pod) =>
    eachAmount(pod, (_, name) =>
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
  description: "The request for an extended resource, such as a GPU, equals its limit.",
  source: "ValidateResourceRequirements",
  check: ({ containers }) =>
    containers.each(({ resources: { requests, limits } }) =>
      requests.each((request, name) =>
        when(
          allOf(name.contains("/"), name.contains("kubernetes.io/").not()),
          forbid(request.lt(limits.get(name)), msg`the request ${request} must equal the limit ${limits.get(name)}`),
        ),
      ),
    ),
  flags: {
    "less than the limit": [resources({ "example.com/gpu": 1 }, { "example.com/gpu": 2 }), "1 must equal the limit 2"],
  },
  passes: {
    "equal amounts": resources({ "example.com/gpu": 1, cpu: 1 }, { "example.com/gpu": "1", cpu: 2 }),
    "a resource of Kubernetes itself": resources({ "kubernetes.io/a": 1 }, { "kubernetes.io/a": 2 }),
    "a limit that may be injected": resources({ "example.com/gpu": 1 }),
  },
};

export const resourceRules = [quantitySyntax, requestWithinLimit, resourceName, extendedResource];
