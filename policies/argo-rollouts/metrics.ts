import {
  allOf,
  anyOf,
  check,
  flags,
  forbid,
  has,
  isSet,
  listOf,
  msg,
  not,
  passes,
  rule,
  unique,
  unless,
  untyped,
  when,
  type Bool,
  type Str,
} from "vapsmith";
import { hasTag, metrics } from "./kinds.ts";
import { analysisRun, analysisTemplate, job, metric, withMetric } from "./samples.ts";

const source = "utils/analysis/factory.go, ValidateMetric";

// A limit or count with a tag reads as 0, which no rule here but `an-limits-both-off` could hold against it.
const TAG = "{{args.n}}";

const metricNameUnique = rule({
  id: "an-metric-name-unique",
  description: "No two metrics share a name.",
  source: "utils/analysis/factory.go, ValidateMetrics",
  on: metrics,
  check: (all) => unique(all, ({ name }) => name),
  fixtures: [
    flags("in a run", analysisRun({ metrics: [metric, metric] }), '"errors" is used more than once'),
    flags(
      "in a cluster template",
      analysisTemplate({ metrics: [metric, metric] }, "ClusterAnalysisTemplate"),
      "more than once",
    ),
    passes("two names", analysisTemplate({ metrics: [metric, { ...metric, name: "latency" }] })),
  ],
});

const providerOne = rule({
  id: "an-provider-one",
  description: "A metric has exactly one provider, where each plugin counts as one.",
  source,
  on: metrics,
  // Counting fields rather than known providers admits those of later releases.
  check: (all) =>
    all.each(({ provider }) => {
      const fields = untyped(provider).asDict();
      const builtIn = fields.keys().filter((key) => key.neq("plugin").and(fields.has(key)));
      const count = builtIn.size().plus(provider.plugin.asDict().size());
      return check(count.eq(1), msg`has ${count} providers; set exactly one, and check its spelling`, provider);
    }),
  fixtures: [
    flags("none", withMetric({ provider: {} }), "metrics[errors].provider: has 0 providers"),
    flags("an empty map of plugins", withMetric({ provider: { plugin: {} } }), "has 0"),
    flags("two", withMetric({ provider: { ...metric.provider, prometheus: {} } }), "has 2"),
    flags("two plugins", withMetric({ provider: { plugin: { "example/a": {}, "example/b": {} } } }), "has 2"),
    passes("one beside a null", withMetric({ provider: { ...metric.provider, prometheus: null } })),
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
        check(
          count.gte(decisive),
          msg`${count} is below failureLimit plus consecutiveSuccessLimit, ${decisive}; raise it`,
        ),
        check(
          count.gte(metric.inconclusiveLimit.toInt()),
          msg`${count} is below inconclusiveLimit, ${metric.inconclusiveLimit}; raise it`,
        ),
      );
    }),
  fixtures: [
    flags("the failure limit", counting(1, { failureLimit: "2" }), "count: 1 is below failureLimit"),
    flags("the sum", counting("3", { failureLimit: 2, consecutiveSuccessLimit: 2 }), "consecutiveSuccessLimit, 4"),
    flags(
      "no failure limit",
      counting(2, { failureLimit: -1, consecutiveSuccessLimit: 3 }),
      "consecutiveSuccessLimit, 3",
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

const durations = rule({
  id: "an-durations",
  description: "A metric's interval and initial delay are Go durations.",
  source,
  on: metrics,
  check: (all) =>
    all.each(({ interval, initialDelay }) =>
      listOf(interval, initialDelay).each((value) =>
        check(
          anyOf(value.isDuration(), value.isEmpty(), hasTag(value)),
          msg`"${value}" is no duration; use the units s, m and h, as in 1m30s`,
        ),
      ),
    ),
  fixtures: [
    flags("no unit", withMetric({ interval: "60" }), 'interval: "60" is no duration'),
    flags("days", withMetric({ initialDelay: "1d" }), 'initialDelay: "1d"'),
    passes("durations", withMetric({ interval: "1m30s", initialDelay: "0" })),
    passes("a tag and an empty string", withMetric({ interval: `${TAG}s`, initialDelay: "" })),
  ],
});

/** A value that starts with a tag may turn out empty. */
const isSurelySet = (value: Str): Bool => isSet(value).and(not(value.startsWith("{{")));

const datadog = (fields: object): object => withMetric({ provider: { datadog: { apiVersion: "v2", ...fields } } });
const [query, queries] = ["sum:errors{*}", { a: "sum:errors{*}" }];

const datadogQuery = rule({
  id: "an-datadog-query",
  description: "A Datadog metric has one query, or with API v2 named queries and a formula that combines them.",
  source: "metricproviders/datadog/datadog.go, validateIncomingProps",
  on: metrics,
  check: (all) =>
    all.each(({ provider: { datadog } }) => {
      const { query, queries, formula, aggregator, apiVersion } = datadog;
      const isV1 = apiVersion.in(["", "v1"]);
      return when(
        has(datadog),
        unless(
          isSet(queries),
          check(isSet(query), "is missing; set query or queries"),
          forbid(isSurelySet(formula), "works only with queries; remove it, or name the query there"),
        ),
        forbid(isSet(queries).and(isSurelySet(query)), "cannot be combined with query; remove one"),
        when(queries.size().gt(1), check(isSet(formula), "is missing; several queries need one")),
        forbid(allOf(isV1, isSet(queries), not(isSet(query))), "needs apiVersion: v2", queries),
        forbid(isV1.and(isSet(aggregator)), "needs apiVersion: v2", aggregator),
      );
    }),
  fixtures: [
    flags("no query", datadog({}), "datadog.query: is missing"),
    flags("both", datadog({ query, queries }), "queries: cannot be combined"),
    flags("a formula without queries", datadog({ query, formula: "a" }), "formula: works only"),
    flags("queries without a formula", datadog({ queries: { ...queries, b: query } }), "formula: is missing"),
    flags("queries by default in v1", datadog({ apiVersion: undefined, queries }), "queries: needs apiVersion: v2"),
    flags(
      "an aggregator in v1",
      datadog({ apiVersion: "v1", query, aggregator: "avg" }),
      "aggregator: needs apiVersion: v2",
    ),
    flags("no query in v1", datadog({ apiVersion: "v1" }), "query: is missing"),
    passes("a query in v1", datadog({ apiVersion: "v1", query })),
    passes("one named query", datadog({ queries, aggregator: "avg" })),
    passes("a formula", datadog({ queries: { ...queries, b: query }, formula: "a / b" })),
    passes("a formula that may be empty", datadog({ query, formula: TAG })),
    passes("a query that may be empty", datadog({ query: TAG, queries })),
    passes("another provider", withMetric({})),
  ],
});

const jobMetricName = rule({
  id: "an-job-metric-name",
  description: "The name of a job metric can be part of a Job's name.",
  source: "metricproviders/job/job.go, newJobName",
  on: metrics,
  // The controller cuts a long name, and keeps at least 20 characters.
  check: (all) =>
    all.each(({ name, provider }) =>
      when(
        has(provider.job),
        forbid(
          name.matches(/^[-a-z0-9.]{0,19}[^-a-z0-9.{]/),
          msg`"${name}" cannot be part of a Job's name; use lower-case letters, digits and hyphens`,
        ),
      ),
    ),
  fixtures: [
    ...["smokeTest", "smoke test", `${"a".repeat(19)}_`].map((name) =>
      flags(name, withMetric({ name, provider: job() }), `"${name}" cannot`),
    ),
    ...["smoke-test.1", `${"a".repeat(30)}_`, `smoke-${TAG}`].map((name) =>
      passes(name, withMetric({ name, provider: job() })),
    ),
    passes("another provider", withMetric({ name: "Error rate" })),
  ],
});

const restarting = (policy: string | undefined): object =>
  withMetric({ provider: job({ "spec.restartPolicy": policy }) });

const jobRestartPolicy = rule({
  id: "an-job-restart-policy",
  description: "The pod of a job metric has the restart policy Never or OnFailure, or the Job cannot be created.",
  source: "metricproviders/job/job.go, newMetricJob",
  on: metrics,
  check: (all) =>
    all.each(({ provider: { job } }) => {
      const { restartPolicy } = job.spec.template.spec;
      return when(
        has(job),
        check(
          restartPolicy.in(["Never", "OnFailure"]).or(hasTag(restartPolicy)),
          msg`is "${restartPolicy.orElse("Always")}"; a Job needs Never or OnFailure`,
        ),
      );
    }),
  fixtures: [
    flags("the default", restarting(undefined), 'restartPolicy: is "Always"'),
    flags("lower case", restarting("never"), 'is "never"'),
    ...["Never", "OnFailure", TAG].map((policy) => passes(policy, restarting(policy))),
    passes("another provider", withMetric({})),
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
  datadogQuery,
  jobMetricName,
  jobRestartPolicy,
];
