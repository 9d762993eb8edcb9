import {
  allOf,
  anyOf,
  check,
  flags,
  forbid,
  isSet,
  listOf,
  msg,
  not,
  passes,
  rule,
  unique,
  untyped,
  when,
} from "vapsmith";
import { hasTag, metrics } from "./kinds.ts";
import { TAG, analysisRun, analysisTemplate, metric, withMetric } from "./samples.ts";

const source = "utils/analysis/factory.go, ValidateMetric";

// A limit or count with a tag reads as 0, which no rule here but `an-limits-both-off` could hold against it.

const metricNameUnique = rule({
  id: "an-metric-name-unique",
  description: "No two metrics share a name.",
  source: "utils/analysis/factory.go, ValidateMetrics",
  on: metrics,
  check: (all) => [
    unique(all, ({ name }) => name),
    check(
      all
        .filter(({ name }) => name.isEmpty())
        .size()
        .lte(1),
      "has several metrics without a name; name them",
    ),
  ],
  fixtures: [
    flags("in a run", analysisRun({ metrics: [metric, metric] }), '"errors" is used more than once'),
    flags(
      "in a cluster template",
      analysisTemplate({ metrics: [metric, metric] }, "ClusterAnalysisTemplate"),
      "more than once",
    ),
    flags(
      "two empty names",
      analysisRun({ metrics: [metric, metric].map((one) => ({ ...one, name: "" })) }),
      "spec.metrics: has several",
    ),
    passes("one empty name", withMetric({ name: "" })),
    passes("two names", analysisTemplate({ metrics: [metric, { ...metric, name: "latency" }] })),
  ],
});

const PROVIDERS = [
  "cloudWatch",
  "datadog",
  "graphite",
  "influxdb",
  "job",
  "kayenta",
  "newRelic",
  "prometheus",
  "skywalking",
  "wavefront",
  "web",
];

const providerOne = rule({
  id: "an-provider-one",
  description: "A metric has exactly one provider, where each plugin counts as one.",
  source,
  on: metrics,
  check: (all) =>
    all.each(({ provider }) => {
      const fields = untyped(provider).asDict();
      const builtIn = fields.keys().filter((key) => key.neq("plugin").and(fields.get(key).isMap()));
      const count = builtIn
        .filter((key) => key.in(PROVIDERS))
        .size()
        .plus(provider.plugin.asDict().size());
      // The server prunes what its CRD does not know, so another map is a provider of a later release.
      return check(
        count.eq(1).or(count.eq(0).and(isSet(builtIn))),
        msg`has ${count} providers; set exactly one, and check its spelling`,
        provider,
      );
    }),
  fixtures: [
    flags("none", withMetric({ provider: {} }), "metrics[errors].provider: has 0 providers"),
    flags("an empty map of plugins", withMetric({ provider: { plugin: {} } }), "has 0"),
    flags("two", withMetric({ provider: { ...metric.provider, prometheus: {} } }), "has 2"),
    flags("two plugins", withMetric({ provider: { plugin: { "example/a": {}, "example/b": {} } } }), "has 2"),
    passes("one beside a null", withMetric({ provider: { ...metric.provider, prometheus: null } })),
    flags("a query beside its provider", withMetric({ provider: { prometheus: null, query: "up" } }), "has 0"),
    passes(
      "stray fields, which the server prunes",
      withMetric({ provider: { ...metric.provider, count: 1, headers: {} } }),
    ),
    passes("a provider of a later release", withMetric({ provider: { later: { query: "up" } } })),
    flags(
      "two beside a stray map",
      withMetric({ provider: { ...metric.provider, prometheus: {}, headers: {} } }),
      "has 2",
    ),
    passes("a plugin", withMetric({ provider: { plugin: { "example/a": {} } } })),
  ],
});

const LIMITS = ["inconclusiveLimit", "consecutiveErrorLimit", "consecutiveSuccessLimit"] as const;

const limitsRange = rule({
  id: "an-limits-range",
  description: "A metric's limits are not negative, except that a failureLimit of -1 turns it off.",
  source,
  on: metrics,
  check: (all) =>
    all.each((metric) => [
      check(metric.failureLimit.toInt().gte(-1), msg`is ${metric.failureLimit}; use 0 or more, or -1 for no limit`),
      listOf(...LIMITS.map((name) => metric[name])).each((limit) =>
        check(limit.toInt().gte(0), msg`is ${limit}; use 0 or more`),
      ),
    ]),
  fixtures: [
    flags("failureLimit", withMetric({ failureLimit: "-2" }), "failureLimit: is -2"),
    ...LIMITS.map((name) => flags(name, withMetric({ [name]: -1 }), `${name}: is -1`)),
    passes(
      "the least",
      withMetric({ failureLimit: -1, consecutiveSuccessLimit: 1, inconclusiveLimit: 0, consecutiveErrorLimit: "0" }),
    ),
    passes("tags", withMetric({ failureLimit: TAG, inconclusiveLimit: TAG })),
  ],
});

const limitsBothOff = rule({
  id: "an-limits-both-off",
  description: "A metric without a failure limit has a consecutiveSuccessLimit, or nothing decides it.",
  source,
  on: metrics,
  check: (all) =>
    all.each(({ failureLimit, consecutiveSuccessLimit: successes }) =>
      forbid(
        allOf(failureLimit.toInt().eq(-1), successes.toInt().eq(0), not(hasTag(successes.asString()))),
        "is -1, which needs a consecutiveSuccessLimit above 0",
      ),
    ),
  fixtures: [
    flags("no success limit", withMetric({ failureLimit: -1 }), "failureLimit: is -1"),
    flags("a success limit of 0", withMetric({ failureLimit: "-1", consecutiveSuccessLimit: 0 }), "is -1"),
    passes("a success limit", withMetric({ failureLimit: -1, consecutiveSuccessLimit: 1 })),
    passes("a tag", withMetric({ failureLimit: -1, consecutiveSuccessLimit: TAG })),
    passes("no limits", withMetric({})),
  ],
});

const counting = (count: number | string, limits: object): object => withMetric({ count, interval: "1m", ...limits });

const countCoversLimits = rule({
  id: "an-count-covers-limits",
  description: "A metric with a count takes enough measurements to reach its limits.",
  source,
  on: metrics,
  check: (all) =>
    all.each((metric) => {
      const count = metric.count.toInt();
      const decisive = metric.failureLimit.toInt().max(0).plus(metric.consecutiveSuccessLimit.toInt());
      return when(
        count.gt(0),
        check(count.gte(decisive), msg`${count} is below failureLimit plus consecutiveSuccessLimit; raise it`),
        check(
          count.gte(metric.inconclusiveLimit.toInt()),
          msg`${count} is below inconclusiveLimit, ${metric.inconclusiveLimit}; raise it`,
        ),
      );
    }),
  fixtures: [
    flags("the failure limit", counting(1, { failureLimit: "2" }), "count: 1 is below failureLimit"),
    flags("the sum", counting("3", { failureLimit: 2, consecutiveSuccessLimit: 2 }), "3 is below"),
    flags(
      "no failure limit",
      counting(2, { failureLimit: -1, consecutiveSuccessLimit: 3 }),
      "2 is below failureLimit plus",
    ),
    flags("the inconclusive limit", counting(2, { inconclusiveLimit: 3 }), "inconclusiveLimit, 3"),
    passes("just enough", counting(4, { failureLimit: 2, consecutiveSuccessLimit: 2, inconclusiveLimit: 4 })),
    passes("only successes", counting(2, { consecutiveSuccessLimit: 2 })),
    passes("a count of 0", counting(0, { failureLimit: 3 })),
    passes("a tag", counting(TAG, { failureLimit: 3 })),
  ],
});

const countNeedsInterval = rule({
  id: "an-count-needs-interval",
  description: "A metric that is measured more than once has an interval.",
  source,
  on: metrics,
  check: (all) =>
    all.each(({ count, interval }) =>
      when(count.toInt().gt(1), check(isSet(interval), "is missing; a count above 1 needs an interval, such as 1m")),
    ),
  fixtures: [
    flags("twice", withMetric({ count: "2" }), "metrics[errors].interval: is missing"),
    passes("an interval", counting(2, {})),
    passes("once", withMetric({ count: 1 })),
    passes("a tag", withMetric({ count: TAG })),
  ],
});

const DURATIONS = [
  "interval",
  "initialDelay",
  "provider.cloudWatch.interval",
  "provider.datadog.interval",
  "provider.datadog.requestTimeout",
  "provider.prometheus.rangeQuery.step",
  "provider.skywalking.interval",
];

const durations = rule({
  id: "an-durations",
  description:
    "A metric's interval and initial delay, and its provider's interval, step and request timeout, are Go durations.",
  source,
  on: metrics,
  check: (all) =>
    all.each((metric) =>
      untyped(metric)
        .entriesAt(DURATIONS)
        .each((entry) => {
          const value = entry.value.asString();
          return check(
            anyOf(value.isDuration(), value.isEmpty(), hasTag(value)),
            msg`"${value}" is no duration; use the units s, m and h, as in 1m30s`,
          );
        }),
    ),
  fixtures: [
    flags("no unit", withMetric({ interval: "60" }), 'interval: "60" is no duration'),
    flags("days", withMetric({ initialDelay: "1d" }), 'initialDelay: "1d"'),
    flags(
      "a timeout",
      withMetric({ provider: { datadog: { query: "errors", requestTimeout: "10" } } }),
      'requestTimeout: "10"',
    ),
    flags("a step", withMetric({ provider: { prometheus: { rangeQuery: { step: "60" } } } }), 'rangeQuery.step: "60"'),
    passes("durations", withMetric({ interval: "1m30s", initialDelay: "0" })),
    passes("a tag and an empty string", withMetric({ interval: `${TAG}s`, initialDelay: "" })),
  ],
});

export const metricRules = [
  metricNameUnique,
  providerOne,
  limitsRange,
  limitsBothOff,
  countCoversLimits,
  countNeedsInterval,
  durations,
];
