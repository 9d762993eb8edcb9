import {
  allOf,
  check,
  flags,
  forbid,
  has,
  isSet,
  msg,
  not,
  passes,
  rule,
  unless,
  when,
  type Bool,
  type Str,
} from "vapsmith";
import { hasTag, metrics } from "./kinds.ts";
import { TAG, job, withMetric } from "./samples.ts";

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
    passes("a query that may be empty, in v1", datadog({ apiVersion: "v1", query: TAG, queries })),
    passes("another provider", withMetric({})),
  ],
});

const jobMetricName = rule({
  id: "an-job-metric-name",
  description: "The name of a job metric can be part of a Job's name.",
  source: "metricproviders/job/job.go, newJobName",
  on: metrics,
  // The controller cuts a long name, and keeps 24 characters for the first nine Jobs. A dot follows them.
  check: (all) =>
    all.each(({ name, provider }) =>
      when(
        has(provider.job),
        forbid(
          name.matches(/^([-.]|[-a-z0-9.]{0,23}([^-a-z0-9.{]|[-.]$)|[-a-z0-9.]{23}[-.])/),
          msg`"${name}" cannot be part of a Job's name; use lower-case letters, digits and hyphens, with none first, last or 24th`,
        ),
      ),
    ),
  fixtures: [
    ...["smokeTest", "smoke test", `${"a".repeat(23)}_`, "smoke-", `${"a".repeat(23)}-test`].map((name) =>
      flags(name, withMetric({ name, provider: job() }), `"${name}" cannot`),
    ),
    ...["smoke-test.1", `${"a".repeat(24)}-_`, `smoke-${TAG}`].map((name) =>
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

export const providerRules = [datadogQuery, jobMetricName, jobRestartPolicy];
