import {
  allOf,
  check,
  flags,
  forbid,
  isSet,
  listOf,
  msg,
  passes,
  rule,
  type Check,
  type Checks,
  type List,
  type Str,
} from "vapsmith";
import { ofType, workflow } from "./samples.ts";
import type { Prometheus, WorkflowSpec } from "./shapes.generated.ts";
import { orTag, validatedTemplates, whereUsed, workflowSpecs } from "./workflow.ts";

const source = "workflow/metrics/util.go";

const templateMetrics = (spec: WorkflowSpec): List<Prometheus> =>
  validatedTemplates(spec).flatMap(({ metrics }) => metrics.prometheus);

const checkName = (name: Str): Check =>
  check(
    name.matches(orTag(String.raw`^[a-zA-Z_]\w*$`)),
    msg`"${name}" is no name for Prometheus; use letters, digits and "_", and no digit first`,
  );

const checkNames = ({ name, labels }: Prometheus): Checks => [
  checkName(name),
  labels.each(({ key }) => checkName(key)),
];

const checkHelp = ({ help }: Prometheus): Checks => check(isSet(help), "is required");

const checkValue = ({ gauge, counter, histogram }: Prometheus): Checks =>
  listOf(gauge, counter, histogram).each(({ value }) => check(isSet(value), "is required"));

const checkRealtime = ({ gauge }: Prometheus): Checks =>
  forbid(
    allOf(gauge.realtime, gauge.value.contains("resourcesDuration.")),
    "resourcesDuration is known only at the end; remove realtime",
  );

const metrics = (metric: object): object => ({
  metrics: { prometheus: [{ name: "runs", help: "Runs.", ...metric }] },
});
const measuring = (metric: object): object => ofType("container", metrics(metric));

const metricName = rule({
  id: "metric-name",
  description: "A template's metric and its labels have names that Prometheus takes.",
  source,
  on: workflowSpecs,
  check: (spec) => templateMetrics(spec).each(checkNames),
  fixtures: [
    flags("a hyphen", measuring({ name: "run-count" }), 'prometheus[run-count].name: "run-count" is no name'),
    flags("a label", measuring({ labels: [{ key: "1st", value: "a" }] }), 'key: "1st" is no name'),
    passes("valid names", measuring({ name: "_Runs_1", labels: [{ key: "team", value: "a.b" }] })),
    passes("a tag", measuring({ name: "runs_{{workflow.name}}" })),
  ],
});

const metricHelp = rule({
  id: "metric-help",
  description: "A template's metric has a help text.",
  source: "workflow/validate/validate.go: validateTemplate",
  on: workflowSpecs,
  check: (spec) => templateMetrics(spec).each(checkHelp),
  fixtures: [
    flags("none", measuring({ help: "" }), "prometheus[runs].help: is required"),
    passes("a text", measuring({})),
  ],
});

const metricValue = rule({
  id: "metric-value",
  description: "A gauge, counter or histogram of a template has a value.",
  source,
  on: workflowSpecs,
  check: (spec) => templateMetrics(spec).each(checkValue),
  fixtures: [
    ...["gauge", "counter", "histogram"].map((type) =>
      flags(type, measuring({ [type]: {} }), `${type}.value: is required`),
    ),
    passes("a value", measuring({ gauge: { value: "1" } })),
  ],
});

const cpuTime = { value: "{{resourcesDuration.cpu}}", realtime: true };

const metricRealtimeResources = rule({
  id: "metric-realtime-resources",
  description: "A template's real-time gauge does not read `resourcesDuration`.",
  source,
  on: workflowSpecs,
  check: (spec) => templateMetrics(spec).each(checkRealtime),
  fixtures: [
    flags("in real time", measuring({ gauge: cpuTime }), "gauge.realtime: resourcesDuration is known only at the end"),
    passes("at the end", measuring({ gauge: { ...cpuTime, realtime: false } })),
    passes("another value", measuring({ gauge: { ...cpuTime, value: "{{duration}}" } })),
  ],
});

const specMetric = rule({
  id: "spec-metric",
  description: "The metrics of the spec meet the rules for those of a template, or they are not emitted.",
  severity: "warn",
  source: "workflow/controller/operator.go: computeMetrics",
  on: workflowSpecs,
  check: (spec) =>
    whereUsed(
      spec.metrics,
      spec.metrics.prometheus.each((metric) =>
        [checkNames, checkHelp, checkValue, checkRealtime].map((each) => each(metric)),
      ),
    ),
  fixtures: [
    flags(
      "each fault",
      workflow(metrics({ name: "a-b", help: "", labels: [{ key: "c-d" }], counter: {}, gauge: cpuTime })),
      [
        'spec.metrics.prometheus[a-b].name: "a-b" is no name',
        '"c-d" is no name',
        "help: is required",
        "counter.value: is required",
        "remove realtime",
      ],
    ),
    passes("at the end", workflow(metrics({ labels: [{ key: "a" }], gauge: { ...cpuTime, realtime: false } }))),
    passes("in real time", workflow(metrics({ gauge: { ...cpuTime, value: "{{workflow.duration}}" } }))),
  ],
});

export const metricRules = [metricName, metricHelp, metricValue, metricRealtimeResources, specMetric];
