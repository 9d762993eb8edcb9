import {
  allOf,
  check,
  countOf,
  flags,
  forbid,
  has,
  isSet,
  listOf,
  msg,
  not,
  passes,
  rule,
  when,
  withDefault,
  type Bool,
  type IntOrString,
} from "vapsmith";
import { canary, rolloutSpec } from "./kinds.ts";
import { rollout, withBlueGreen, withCanary } from "./samples.ts";

const source = (name: string): string => `pkg/apis/rollouts/validation/validation.go, ${name}`;

const strategyOne = rule({
  id: "ro-strategy-one",
  description: "A Rollout has either a canary or a blue-green strategy.",
  source: source("ValidateRolloutStrategy"),
  on: rolloutSpec,
  check: ({ strategy }) => {
    const count = countOf(has(strategy.canary), has(strategy.blueGreen));
    return check(count.eq(1), msg`has ${count} of canary and blueGreen; set exactly one`, strategy);
  },
  fixtures: [
    flags("no strategy", rollout({ strategy: undefined }), "spec.strategy: has 0 of"),
    flags("both", withBlueGreen({}, { "strategy.canary": {} }), "has 2 of"),
    passes("an empty canary", withCanary({})),
    passes("blue-green beside a null", withBlueGreen({}, { "strategy.canary": null })),
  ],
});

const blueGreenServicesDiffer = rule({
  id: "ro-bluegreen-services-differ",
  description: "A blue-green strategy has an active Service that is not also its preview Service.",
  source: source("ValidateRolloutStrategyBlueGreen"),
  on: rolloutSpec,
  check: ({ strategy: { blueGreen } }) =>
    when(
      has(blueGreen),
      check(
        blueGreen.activeService.neq(blueGreen.previewService),
        msg`"${blueGreen.activeService}" equals previewService; name a Service of its own`,
      ),
    ),
  fixtures: [
    flags(
      "one Service twice",
      withBlueGreen({ previewService: "active" }),
      'activeService: "active" equals previewService',
    ),
    flags("no Service at all", withBlueGreen({ activeService: "" }), 'activeService: ""'),
    passes("two Services", withBlueGreen({ previewService: "preview" })),
    passes("no preview", withBlueGreen({})),
    passes("a canary", rollout()),
  ],
});

const blueGreenRevisionLimit = rule({
  id: "ro-bluegreen-revision-limit",
  description: "A blue-green strategy keeps no more old revisions running than the history, 10 by default, holds.",
  source: source("ValidateRolloutStrategyBlueGreen"),
  on: rolloutSpec,
  check: (spec) => {
    const running = spec.strategy.blueGreen.scaleDownDelayRevisionLimit;
    const kept = withDefault(spec.revisionHistoryLimit, 10);
    return when(
      has(running),
      check(running.lte(kept), msg`${running} exceeds revisionHistoryLimit, ${kept}; lower it`),
    );
  },
  fixtures: [
    flags(
      "above the default",
      withBlueGreen({ scaleDownDelayRevisionLimit: 11 }),
      "11 exceeds revisionHistoryLimit, 10",
    ),
    flags(
      "above no history",
      withBlueGreen({ scaleDownDelayRevisionLimit: 1 }, { revisionHistoryLimit: 0 }),
      "1 exceeds",
    ),
    passes("at the default", withBlueGreen({ scaleDownDelayRevisionLimit: 10 })),
    passes("a canary", withCanary({ scaleDownDelayRevisionLimit: 11 })),
    passes("a negative history", withBlueGreen({}, { revisionHistoryLimit: -1 }), { despite: ["ro-non-negative"] }),
  ],
});

const REQUIRED = { requiredDuringSchedulingIgnoredDuringExecution: {} };
const preferring = (weight: number): object => ({ preferredDuringSchedulingIgnoredDuringExecution: { weight } });

const antiAffinity = rule({
  id: "ro-anti-affinity",
  description: "Anti-affinity between revisions is either required, or preferred with a weight from 1 to 100.",
  source: source("ValidateRolloutStrategyAntiAffinity"),
  on: rolloutSpec,
  check: ({ strategy }) =>
    listOf(strategy.canary.antiAffinity, strategy.blueGreen.antiAffinity).each((modes) => {
      const preferred = modes.preferredDuringSchedulingIgnoredDuringExecution;
      return [
        forbid(
          has(preferred).eq(has(modes.requiredDuringSchedulingIgnoredDuringExecution)),
          "needs exactly one of preferredDuringSchedulingIgnoredDuringExecution and requiredDuringSchedulingIgnoredDuringExecution",
          modes,
        ),
        when(has(preferred), check(preferred.weight.between(1, 100), msg`is ${preferred.weight}; use 1 to 100`)),
      ];
    }),
  fixtures: [
    flags("no mode", withCanary({ antiAffinity: {} }), "canary.antiAffinity: needs exactly one"),
    flags("both", withBlueGreen({ antiAffinity: { ...REQUIRED, ...preferring(1) } }), "blueGreen.antiAffinity: needs"),
    ...[0, 101].map((weight) =>
      flags(`weight ${weight}`, withCanary({ antiAffinity: preferring(weight) }), `weight: is ${weight}`),
    ),
    ...[1, 100].map((weight) => passes(`weight ${weight}`, withCanary({ antiAffinity: preferring(weight) }))),
    passes("required", withBlueGreen({ antiAffinity: REQUIRED })),
  ],
});

/** The controller reads whatever is no whole number or whole percentage as 0. */
const isZero = (amount: IntOrString): Bool =>
  has(amount).and(not(amount.asText().matches(/^([-+]?0*[1-9]\d*|0*[1-9]\d*%)$/)));

const surgeBothZero = rule({
  id: "ro-surge-both-zero",
  description: "A canary's maxSurge and maxUnavailable are not both zero, or no pod could be replaced.",
  source: source("invalidMaxSurgeMaxUnavailable"),
  on: canary,
  check: ({ maxSurge, maxUnavailable }) =>
    forbid(
      allOf(isZero(maxSurge), isZero(maxUnavailable)),
      msg`"${maxSurge}" and maxUnavailable "${maxUnavailable}" both count as zero; raise one to a whole number or percentage`,
    ),
  fixtures: [
    flags("numbers", withCanary({ maxSurge: 0, maxUnavailable: 0 }), 'maxSurge: "0" and maxUnavailable "0"'),
    flags("strings", withCanary({ maxSurge: "0%", maxUnavailable: "0" }), '"0%"'),
    flags("a fraction", withCanary({ maxSurge: "12.5%", maxUnavailable: 0 }), '"12.5%"'),
    passes("a percentage", withCanary({ maxSurge: "10%", maxUnavailable: 0 })),
    passes("one unavailable", withCanary({ maxSurge: 0, maxUnavailable: 1 })),
    passes("the default surge", withCanary({ maxUnavailable: 0 })),
    passes("the default unavailability", withCanary({ maxSurge: 0 })),
  ],
});

const canaryServicesDiffer = rule({
  id: "ro-canary-services-differ",
  description: "A canary's stable Service is not also its canary Service.",
  source: source("ValidateRolloutStrategyCanary"),
  on: canary,
  check: ({ stableService, canaryService }) =>
    forbid(
      isSet(stableService).and(stableService.eq(canaryService)),
      msg`"${stableService}" equals canaryService; name a Service of its own`,
    ),
  fixtures: [
    flags(
      "one Service twice",
      withCanary({ stableService: "web", canaryService: "web" }),
      'stableService: "web" equals',
    ),
    passes("two Services", withCanary({ stableService: "stable", canaryService: "canary" })),
    passes("two empty names", withCanary({ stableService: "", canaryService: "" })),
  ],
});

export const strategyRules = [
  strategyOne,
  blueGreenServicesDiffer,
  blueGreenRevisionLimit,
  antiAffinity,
  surgeBothZero,
  canaryServicesDiffer,
];
