import { allOf, check, choose, flags, forbid, has, isSet, msg, passes, when } from "vapsmith";
import type { List, Rule, Unknown } from "vapsmith";
import { chartRule } from "./chart-rule.ts";
import { amount, limit, type Chart } from "./chart.ts";
import { instance } from "./samples.ts";

export const sidekiqPods = (chart: Chart): List<Unknown> => chart.at("gitlab.sidekiq.pods").asList();

const sidekiq = (settings: object, version?: string): object => instance({ "gitlab.sidekiq": settings }, version);
const pod = (own: object, shared: object = {}, version?: string): object =>
  sidekiq({ ...shared, pods: [{ name: "all", ...own }] }, version);
const routing = (rules: unknown): object => instance({ "global.appConfig.sidekiq.routingRules": rules });
const bothQueues = { queues: "mailers", negateQueues: "default" };

export const sidekiqRules: readonly Rule[] = [
  chartRule({
    id: "gl-sidekiq-queues",
    description: "A Sidekiq pod's queues are one string, and do not stand beside `negateQueues`.",
    source: "templates/_checkConfig_sidekiq.tpl",
    check: (chart) =>
      sidekiqPods(chart).each((pod) =>
        when(
          has(pod.get("queues")),
          check(pod.get("queues").isString(), "must be one string; join the queues with commas"),
          forbid(has(pod.get("negateQueues")).and(chart.before("8.0")), "cannot stand beside queues; keep one"),
        ),
      ),
    fixtures: [
      flags("a list", pod({ queues: ["mailers", "default"] }), "pods[0].queues: must be one string"),
      flags("both", pod(bothQueues, {}, "7.11.0"), "pods[0].negateQueues: cannot stand beside"),
      passes("both in chart 8", pod(bothQueues, {}, "8.0.0"), { despite: ["gl-removed-in-8"] }),
      passes("a string", pod({ queues: "mailers,default" }, {}, "7.11.0")),
      passes("negated queues alone", pod({ negateQueues: "mailers" }, {}, "7.11.0")),
    ],
  }),
  chartRule({
    id: "gl-sidekiq-timeout",
    description: "A listed Sidekiq pod's timeout does not exceed its grace period.",
    source: "templates/_checkConfig_sidekiq.tpl",
    check: (chart) =>
      sidekiqPods(chart).each((pod) => {
        const timeout = amount(
          pod.get("timeout"),
          amount(chart.at("gitlab.sidekiq.timeout"), choose(chart.since("5.5"), 25, 5)),
        );
        const grace = limit(
          pod.get("terminationGracePeriodSeconds"),
          limit(chart.at("gitlab.sidekiq.deployment.terminationGracePeriodSeconds"), 30),
        );
        return check(
          timeout.lte(grace),
          msg`timeout (${timeout}) exceeds terminationGracePeriodSeconds (${grace})`,
          pod,
        );
      }),
    fixtures: [
      flags(
        "its own timeout",
        pod({ timeout: 31 }),
        "pods[0]: timeout (31) exceeds terminationGracePeriodSeconds (30)",
      ),
      flags("the shared timeout", pod({}, { timeout: 60 }), "timeout (60)"),
      flags("its own grace period", pod({ terminationGracePeriodSeconds: 24 }), "timeout (25)"),
      passes("the shorter default of old charts", pod({ terminationGracePeriodSeconds: 5 }, {}, "5.4.0")),
      passes("equal periods", pod({ timeout: 30 })),
      passes("the shared grace period", pod({ timeout: 60 }, { deployment: { terminationGracePeriodSeconds: "65" } })),
      passes("a grace period of 0, which is unset", pod({ terminationGracePeriodSeconds: 0 })),
    ],
  }),
  chartRule({
    id: "gl-sidekiq-routing",
    description: "Each routing rule is a list: a query, a queue or null, and optionally a shard or null.",
    source: "templates/_checkConfig_sidekiq.tpl",
    check: (chart) => {
      const rules = chart.at("global.appConfig.sidekiq.routingRules");
      return [
        when(isSet(rules), check(rules.isList(), "must be a list of [query, queue] pairs")),
        rules.asList().each((rule) => {
          const parts = rule.asList();
          return check(
            allOf(
              parts.size().between(2, 3),
              parts.every((part) => part.isString()),
            ),
            "must be a list of strings: [query, queue] or [query, queue, shard]",
            rule,
          );
        }),
      ];
    },
    fixtures: [
      flags("a map", routing({ "*": "default" }), "routingRules: must be a list"),
      flags("a flat list", routing(["*"]), "routingRules[0]: must be a list of strings"),
      flags("a query alone", routing([["*"]]), "routingRules[0]"),
      flags("four parts", routing([["*", "a", "b", "c"]]), "routingRules[0]"),
      flags("a number as the queue", routing([["*", 1]]), "routingRules[0]"),
      passes(
        "a queue, none and a shard",
        routing([
          ["a=b", "urgent"],
          ["c=d", null],
          ["*", "default", "main"],
        ]),
      ),
      passes("no rules", routing({})),
    ],
  }),
  chartRule({
    id: "gl-sidekiq-ports",
    description: "Sidekiq serves metrics and health checks on different ports.",
    source: "templates/_checkConfig_sidekiq.tpl",
    since: "6.0",
    check: (chart) => {
      const port = amount(chart.at("gitlab.sidekiq.metrics.port"), 3807);
      return chart.forbid(
        "gitlab.sidekiq.metrics.port",
        chart
          .isOn("gitlab.sidekiq.metrics.enabled")
          .and(port.eq(limit(chart.at("gitlab.sidekiq.health_checks.port"), 3808))),
        msg`${port} is also health_checks.port; use different ports`,
      );
    },
    fixtures: [
      flags("the port of health checks", sidekiq({ metrics: { port: 3808 } }), "metrics.port: 3808 is also"),
      flags("the port of metrics", sidekiq({ metrics: { enabled: true }, health_checks: { port: 3807 } }), "3807 is"),
      passes("the defaults", instance()),
      passes("no metrics", sidekiq({ metrics: { enabled: false, port: 3808 } })),
    ],
  }),
];
