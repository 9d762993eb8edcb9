import { anyOf, check, flags, forbid, has, isSet, msg, not, passes, rule, unless, when, type Rule } from "vapsmith";
import { canary, hasPlugin } from "./kinds.ts";
import { routed, routers, withCanary, withSteps } from "./samples.ts";
import type { TrafficRouting } from "./shapes.generated.ts";

const source = "pkg/apis/rollouts/validation/validation.go, ValidateRolloutStrategyCanary";

const pingPong = { pingService: "ping", pongService: "pong" };
const SERVICE_ROUTERS = ["nginx", "smi", "apisix", "ambassador", "appMesh", "traefik"] as const;

const routingNeedsServices = rule({
  id: "ro-routing-needs-services",
  description: "A traffic router that splits between Services is given a stable and a canary Service.",
  source: "pkg/apis/rollouts/validation/validation.go, requireCanaryStableServices",
  on: canary,
  check: (canary) => {
    const { trafficRouting: routing } = canary;
    const splitsServices = anyOf(
      ...SERVICE_ROUTERS.map((router) => has(routing[router])),
      not(has(canary.pingPong)).and(
        anyOf(has(routing.alb), has(routing.istio).and(not(has(routing.istio.destinationRule)))),
      ),
    );
    return when(
      splitsServices,
      [canary.stableService, canary.canaryService].map((service) =>
        check(isSet(service), "is missing; this trafficRouting needs both stableService and canaryService"),
      ),
    );
  },
  fixtures: [
    ...[...SERVICE_ROUTERS, "alb" as const, "istio" as const].map((router) =>
      flags(router, routed(routers[router], { canaryService: undefined }), "canary.canaryService: is missing"),
    ),
    flags("an empty stable Service", routed(routers.smi, { stableService: "" }), "canary.stableService: is missing"),
    passes("both Services", routed(routers.nginx)),
    passes("alb with ping-pong", withCanary({ trafficRouting: routers.alb, pingPong })),
    passes("istio with ping-pong", withCanary({ trafficRouting: routers.istio, pingPong })),
    passes(
      "istio with subsets",
      withCanary({
        trafficRouting: {
          istio: {
            ...routers.istio.istio,
            destinationRule: { name: "web", stableSubsetName: "a", canarySubsetName: "b" },
          },
        },
      }),
    ),
    passes("a plugin", withCanary({ trafficRouting: routers.plugins })),
    passes("no router", withCanary({ trafficRouting: {} })),
  ],
});

const pingPongRule = rule({
  id: "ro-ping-pong",
  description: "Ping-pong has two different Services, and a router, if any, that supports it.",
  source,
  on: canary,
  check: ({ pingPong, trafficRouting: routing }) => {
    const { pingService: ping, pongService: pong } = pingPong;
    return when(
      has(pingPong),
      check(
        isSet(ping).and(isSet(pong), ping.neq(pong)),
        msg`has the pingService "${ping}" and the pongService "${pong}"; name two different Services`,
        pingPong,
      ),
      when(
        has(routing),
        check(
          anyOf(has(routing.alb), has(routing.istio), hasPlugin(routing)),
          "needs alb, istio or a plugin for pingPong",
          routing,
        ),
      ),
      when(has(routing.alb), check(isSet(routing.alb.rootService), "is missing; alb needs it for pingPong")),
    );
  },
  fixtures: [
    flags("no ping", withCanary({ pingPong: { ...pingPong, pingService: "" } }), 'pingPong: has the pingService ""'),
    flags("no pong", withCanary({ pingPong: { ...pingPong, pongService: "" } }), 'the pongService ""'),
    flags("one Service twice", withCanary({ pingPong: { ...pingPong, pongService: "ping" } }), "two different"),
    flags("nginx", routed(routers.nginx, { pingPong }), "trafficRouting: needs alb, istio or a plugin"),
    flags("an empty map of plugins", routed({ plugins: {} }, { pingPong }), "needs alb"),
    flags(
      "no root Service",
      routed({ alb: { ingress: "web", servicePort: 80 } }, { pingPong }),
      "alb.rootService: is missing",
    ),
    ...(["alb", "istio", "plugins"] as const).map((router) => passes(router, routed(routers[router], { pingPong }))),
    passes("no router", withCanary({ pingPong })),
    passes("no ping-pong", routed(routers.nginx)),
  ],
});

const NEEDS_ROUTING = "works only with trafficRouting; add a router, or remove it";
const scaleStep = { setCanaryScale: { replicas: 1 } };

const needsRouting = rule({
  id: "ro-needs-routing",
  description: "A canary scales its pods apart from its traffic only if it has trafficRouting.",
  source,
  on: canary,
  check: (canary) =>
    unless(
      has(canary.trafficRouting),
      forbid(has(canary.scaleDownDelaySeconds), NEEDS_ROUTING),
      forbid(canary.dynamicStableScale, NEEDS_ROUTING),
      canary.steps.each((step) => forbid(has(step.setCanaryScale), NEEDS_ROUTING)),
    ),
  fixtures: [
    flags(
      "a delay of 0",
      withCanary({ scaleDownDelaySeconds: 0 }),
      "scaleDownDelaySeconds: works only with trafficRouting",
    ),
    flags("dynamic scale", withCanary({ dynamicStableScale: true }), "dynamicStableScale: works only"),
    flags("a scale step", withSteps(scaleStep), "steps[0].setCanaryScale: works only"),
    passes(
      "what works without",
      withCanary({ abortScaleDownDelaySeconds: 30, dynamicStableScale: false, steps: [{ pause: {} }] }),
    ),
    passes("an empty trafficRouting", routed({}, { scaleDownDelaySeconds: 30, steps: [scaleStep] })),
  ],
});

const dynamicScaleDelay = rule({
  id: "ro-dynamic-scale-delay",
  description: "A canary with dynamicStableScale has no scaleDownDelaySeconds.",
  source,
  on: canary,
  check: ({ dynamicStableScale, scaleDownDelaySeconds }) =>
    forbid(
      dynamicStableScale.and(has(scaleDownDelaySeconds)),
      "cannot be combined with scaleDownDelaySeconds; remove one",
    ),
  fixtures: [
    flags(
      "both",
      routed(routers.smi, { dynamicStableScale: true, scaleDownDelaySeconds: 0 }),
      "dynamicStableScale: cannot",
    ),
    passes("dynamic scale", routed(routers.smi, { dynamicStableScale: true })),
    passes("a delay", routed(routers.smi, { dynamicStableScale: false, scaleDownDelaySeconds: 30 })),
  ],
});

const maxWeightRouter = rule({
  id: "ro-max-weight-router",
  description: "Only nginx and plugins are given a maxTrafficWeight.",
  source,
  on: canary,
  check: ({ trafficRouting: routing }) =>
    forbid(
      has(routing.maxTrafficWeight).and(not(has(routing.nginx), hasPlugin(routing))),
      "works only with nginx or a plugin; remove it",
    ),
  fixtures: [
    flags("istio", routed({ ...routers.istio, maxTrafficWeight: 100 }), "maxTrafficWeight: works only"),
    passes("nginx", routed({ ...routers.nginx, maxTrafficWeight: 1000 })),
    passes("a plugin", routed({ ...routers.plugins, maxTrafficWeight: 1000 })),
    passes("no maximum", routed(routers.istio)),
  ],
});

const pluginsMap = rule({
  id: "ro-plugins-map",
  description: "Traffic plugins are a map from each plugin's name to its settings, or the Rollout cannot be decoded.",
  source: "pkg/apis/rollouts/v1alpha1/types.go, RolloutTrafficRouting",
  on: canary,
  check: ({ trafficRouting: { plugins } }) =>
    when(has(plugins), check(plugins.isMap(), "expected a map from each plugin's name to its settings")),
  fixtures: [
    flags("a list", routed({ plugins: [{ "example/gateway": {} }] }), "trafficRouting.plugins: expected a map"),
    passes("a map", routed(routers.plugins)),
    passes("null", routed({ plugins: null })),
  ],
});

interface OneOrMany<Name extends keyof TrafficRouting> {
  readonly id: string;
  readonly validator: string;
  readonly router: Name;
  readonly one: keyof TrafficRouting[Name] & string;
  readonly many: keyof TrafficRouting[Name] & string;
  /** A value of `one`, for the fixtures. */
  readonly sample: unknown;
}

/** An empty list counts as absent, as the controller drops it before it validates the Rollout. */
function oneOrMany<Name extends keyof TrafficRouting>({
  id,
  validator,
  router,
  one,
  many,
  sample,
}: OneOrMany<Name>): Rule {
  const using = (fields: object): object => routed({ [router]: fields });
  return rule({
    id,
    description: `The ${router} router has either ${one} or ${many}.`,
    source: `pkg/apis/rollouts/validation/validation_references.go, ${validator}`,
    on: canary,
    check: ({ trafficRouting: { [router]: fields } }) =>
      when(
        has(fields),
        forbid(
          isSet(fields[one] as object).eq(isSet(fields[many] as object)),
          `needs exactly one of ${one} and ${many}`,
          fields,
        ),
      ),
    fixtures: [
      flags("neither", using({}), `trafficRouting.${router}: needs exactly one`),
      flags("an empty list", using({ [many]: [] }), "needs exactly one"),
      flags("both", using({ [one]: sample, [many]: [sample] }), "needs exactly one"),
      passes(one, using({ [one]: sample })),
      passes(`${one} beside an empty list`, using({ [one]: sample, [many]: [] })),
      passes(many, using({ [many]: [sample] })),
      passes("another router", routed(routers.smi)),
    ],
  });
}

export const routingRules = [
  routingNeedsServices,
  pingPongRule,
  needsRouting,
  dynamicScaleDelay,
  maxWeightRouter,
  pluginsMap,
  oneOrMany({
    id: "ro-nginx-ingress-one",
    validator: "ValidateRolloutNginxIngressesConfig",
    router: "nginx",
    one: "stableIngress",
    many: "stableIngresses",
    sample: "web",
  }),
  oneOrMany({
    id: "ro-alb-ingress-one",
    validator: "ValidateRolloutAlbIngressesConfig",
    router: "alb",
    one: "ingress",
    many: "ingresses",
    sample: "web",
  }),
  oneOrMany({
    id: "ro-istio-virtual-service-one",
    validator: "ValidateRolloutVirtualServicesConfig",
    router: "istio",
    one: "virtualService",
    many: "virtualServices",
    sample: { name: "web" },
  }),
];
