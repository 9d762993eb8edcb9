import { check, countOf, flags, forbid, has, isSet, listOf, msg, not, passes, rule, when, type Bool } from "vapsmith";
import { canary, hasPlugin } from "./kinds.ts";
import { routed, routers, withSteps, type Router } from "./samples.ts";
import type { HeaderValue } from "./shapes.generated.ts";

const source = "pkg/apis/rollouts/validation/validation.go, ValidateRolloutStrategyCanary";

const managing = (router: Router, ...steps: readonly object[]): object =>
  routed({ ...routers[router], managedRoutes: [{ name: "testers" }] }, { steps });

const header = (headerValue: object | null = { exact: "yes" }, name = "testers"): object => ({
  setHeaderRoute: { name, match: [{ headerName: "X-Canary", headerValue }] },
});

const mirror = (match: object = { method: { exact: "GET" } }, name = "testers"): object => ({
  setMirrorRoute: { name, match: [match] },
});

const headerRouteRouter = rule({
  id: "ro-header-route-router",
  description: "A step routes by header only with istio, alb, apisix or a plugin.",
  source,
  on: canary,
  check: ({ steps, trafficRouting: routing }) =>
    steps.each((step) =>
      forbid(
        has(step.setHeaderRoute).and(
          not(has(routing.istio), has(routing.alb), has(routing.apisix), hasPlugin(routing)),
        ),
        "works only with trafficRouting by istio, alb, apisix or a plugin",
      ),
    ),
  fixtures: [
    flags("no router", withSteps(header()), "steps[0].setHeaderRoute: works only"),
    flags("nginx", managing("nginx", header()), "works only"),
    ...(["istio", "alb", "apisix", "plugins"] as const).map((router) => passes(router, managing(router, header()))),
    passes("another step", withSteps({ pause: {} })),
  ],
});

const mirrorRouteRouter = rule({
  id: "ro-mirror-route-router",
  description: "A step mirrors traffic only with istio or a plugin.",
  source,
  on: canary,
  check: ({ steps, trafficRouting: routing }) =>
    steps.each((step) =>
      forbid(
        has(step.setMirrorRoute).and(not(has(routing.istio), hasPlugin(routing))),
        "works only with trafficRouting by istio or a plugin",
      ),
    ),
  fixtures: [
    flags("alb", managing("alb", mirror()), "steps[0].setMirrorRoute: works only"),
    ...(["istio", "plugins"] as const).map((router) => passes(router, managing(router, mirror()))),
    passes("another step", withSteps({ pause: {} })),
  ],
});

const routeIsManaged = rule({
  id: "ro-route-is-managed",
  description: "The route that a step sets is listed in managedRoutes.",
  source: "pkg/apis/rollouts/validation/validation.go, ValidateStepRouteFoundInManagedRoute",
  on: canary,
  check: (canary) =>
    when(
      has(canary.trafficRouting),
      canary.steps.each((step) =>
        listOf(step.setHeaderRoute, step.setMirrorRoute).each(({ name }) =>
          check(
            name.in(canary.trafficRouting.managedRoutes.map((route) => route.name)),
            msg`"${name}" is not in trafficRouting.managedRoutes; add it there`,
          ),
        ),
      ),
    ),
  fixtures: [
    flags(
      "no managed routes",
      routed(routers.istio, { steps: [header()] }),
      'setHeaderRoute.name: "testers" is not in',
    ),
    flags("another name", managing("istio", mirror(undefined, "shadow")), 'setMirrorRoute.name: "shadow"'),
    passes("a managed route", managing("istio", header(), mirror(), { pause: {} })),
    passes("no router", withSteps(header()), { despite: ["ro-header-route-router"] }),
  ],
});

const hasOneTest = ({ exact, prefix, regex }: HeaderValue): Bool =>
  countOf(isSet(exact), isSet(prefix), isSet(regex)).eq(1);
const ONE_TEST = "needs exactly one of exact, prefix and regex";

const routeMatchOne = rule({
  id: "ro-route-match-one",
  description: "A route matches a header, method or path in exactly one way, and with alb a header only exactly.",
  source: "pkg/apis/rollouts/validation/validation.go, hasMultipleMatchValues and hasALBInvalidValues",
  on: canary,
  check: (canary) =>
    canary.steps.each((step) => [
      step.setHeaderRoute.match.each(({ headerValue }) => [
        check(hasOneTest(headerValue), ONE_TEST, headerValue),
        forbid(
          has(canary.trafficRouting.alb).and(isSet(headerValue.prefix).or(isSet(headerValue.regex))),
          "has a prefix or regex, which alb does not support; use exact",
          headerValue,
        ),
      ]),
      step.setMirrorRoute.match.each(({ method, path }) =>
        listOf(method, path).each((test) => check(hasOneTest(test), ONE_TEST, test)),
      ),
    ]),
  fixtures: [
    flags("no header value", managing("istio", header(null)), "match[0].headerValue: needs exactly one"),
    flags("two tests of a header", managing("istio", header({ exact: "a", regex: "b" })), "needs exactly one"),
    flags("an empty method", managing("istio", mirror({ method: {} })), "match[0].method: needs"),
    flags(
      "two tests of a path",
      managing("istio", mirror({ path: { prefix: "/a", regex: "/b" } })),
      "match[0].path: needs",
    ),
    ...["prefix", "regex"].map((test) =>
      flags(`${test} on alb`, managing("alb", header({ [test]: "a" })), "alb does not support"),
    ),
    passes("exact on alb", managing("alb", header())),
    passes(
      "each test",
      managing(
        "istio",
        ...["exact", "prefix", "regex"].flatMap((test) => [header({ [test]: "a" }), mirror({ path: { [test]: "/" } })]),
      ),
    ),
    passes("removing a route", managing("istio", { setHeaderRoute: { name: "testers" } }, { pause: {} })),
  ],
});

export const routeRules = [headerRouteRouter, mirrorRouteRouter, routeIsManaged, routeMatchOne];
