import {
  check,
  flags,
  forbid,
  has,
  isSet,
  msg,
  not,
  passes,
  rule,
  text,
  textOf,
  unless,
  when,
  type Check,
  type List,
  type Message,
  type Str,
} from "vapsmith";
import { hasTag, metrics, nameInTag, runSpec, templateSpec } from "./kinds.ts";
import { analysisRun, analysisTemplate, job, metric, withMetric } from "./samples.ts";
import type { AnalysisRunSpec, AnalysisTemplateSpec, Metric } from "./shapes.generated.ts";

const RESOLVE = "utils/template/template.go, ResolveArgs";

/**
 * The controller replaces tags in the metric's JSON, so they count in any field. One that is never closed ends with
 * its string. A server that formats without quotes leaves the braces of maps and of tags alike, and gets no search.
 */
const tagsIn = (metric: Metric): List<Str> =>
  textOf(metric)
    .find(/^{".*/)
    .findAll(/{{(\\.|[^"\\])*?(}}|")/);

const ARGUMENT_TAG = /^{{\s*args[.].*}}$/;

function argumentsAreDeclared(
  { metrics, args }: AnalysisRunSpec | AnalysisTemplateSpec,
  message: (tag: Str) => Message,
): Check {
  const declared = args.map(({ name }) => text`args.${name}`);
  return metrics.each((metric) =>
    tagsIn(metric).each((tag) => when(tag.matches(ARGUMENT_TAG), check(nameInTag(tag).in(declared), message(tag)))),
  );
}

const fetching = (url: string): Record<string, unknown> => ({ "metrics[0].provider.web.url": url });
const secret = { secretKeyRef: { name: "monitoring", key: "token" } };

const runHasMetrics = rule({
  id: "an-run-has-metrics",
  description: "An AnalysisRun has a metric.",
  source: "utils/analysis/factory.go, ValidateMetrics",
  on: runSpec,
  operations: ["CREATE"],
  check: ({ metrics }) => check(isSet(metrics), "is empty; add a metric"),
  fixtures: [
    flags("an empty list", analysisRun({ metrics: [] }), "spec.metrics: is empty"),
    passes("a metric", analysisRun()),
    passes(
      "a template of templates",
      analysisTemplate({ metrics: undefined, templates: [{ templateName: "errors" }] }),
    ),
  ],
});

const foreignPlaceholder = rule({
  id: "an-foreign-placeholder",
  description: "Every tag in a metric names an argument, as the controller cannot leave other tags in place.",
  source: RESOLVE,
  on: metrics,
  check: (all) =>
    all.each((metric) =>
      tagsIn(metric).each((tag) =>
        check(tag.matches(ARGUMENT_TAG), msg`${tag} cannot be resolved; only {{args.NAME}} can`),
      ),
    ),
  fixtures: [
    flags(
      "a workflow's tag",
      analysisTemplate(fetching("https://{{inputs.host}}")),
      "metrics[errors]: {{inputs.host}} cannot",
    ),
    flags(
      "a Go template in a job",
      withMetric({ provider: job({ "spec.containers[0].args": ['{{index .data "a"}}'] }) }),
      "{{index .data",
    ),
    flags("a tag that is not closed", analysisRun(fetching("https://{{args.host}")), "cannot be resolved"),
    flags("three braces", withMetric({ provider: { prometheus: { query: "up{{{args.n}}}" } } }), "{{{args.n}} cannot"),
    passes("spaces in the tag", withMetric({ provider: { prometheus: { query: 'up{job="{{ args.n }}"}' } } })),
    passes(
      "braces of JSON",
      withMetric({ provider: { web: { url: "https://example.com", method: "POST", body: '{"a":{"b":{{args.n}}}}' } } }),
    ),
  ],
});

const runArgDeclared = rule({
  id: "an-run-arg-declared",
  description: "An AnalysisRun declares the arguments that its metrics use, and gives each a value or a Secret.",
  source: RESOLVE,
  on: runSpec,
  operations: ["CREATE"],
  check: (spec) => [
    argumentsAreDeclared(spec, (tag) => msg`${tag} is not in spec.args; add it there`),
    spec.args.each((arg) =>
      check(
        has(arg.value).or(has(arg.valueFrom.secretKeyRef)),
        "has no value; set value or valueFrom.secretKeyRef",
        arg,
      ),
    ),
  ],
  fixtures: [
    flags("an undeclared argument", analysisRun(fetching("{{args.url}}")), "{{args.url}} is not in spec.args"),
    flags("no value", analysisRun({ args: [{ name: "url" }] }), "spec.args[url]: has no value"),
    flags(
      "a field, which only a Rollout can read",
      analysisRun({ args: [{ name: "url", valueFrom: { fieldRef: { fieldPath: "metadata.name" } } }] }),
      "has no value",
    ),
    passes(
      "an empty value and a Secret",
      analysisRun({
        ...fetching("{{ args.url }}{{args.token}}"),
        args: [
          { name: "url", value: "" },
          { name: "token", valueFrom: secret },
        ],
      }),
    ),
    passes("a foreign tag", analysisRun(fetching("{{url}}")), { despite: ["an-foreign-placeholder"] }),
  ],
});

const templateArgDeclared = rule({
  id: "an-template-arg-declared",
  description: "A template declares the arguments that its metrics use, unless a template that is used with it does.",
  severity: "warn",
  source: RESOLVE,
  on: templateSpec,
  check: (spec) =>
    argumentsAreDeclared(
      spec,
      (tag) => msg`${tag} is not in spec.args; add it, unless a template used with this one declares it`,
    ),
  fixtures: [
    flags("an undeclared argument", analysisTemplate(fetching("{{args.url}}")), "{{args.url}} is not in spec.args"),
    passes("an argument without a value", analysisTemplate({ ...fetching("{{args.url}}"), args: [{ name: "url" }] })),
    passes("a foreign tag", analysisTemplate(fetching("{{url}}")), { despite: ["an-foreign-placeholder"] }),
  ],
});

const argValueAndFrom = rule({
  id: "an-arg-value-and-from",
  description:
    "A template's argument does not have both value and valueFrom, which only a background analysis accepts.",
  severity: "warn",
  source: "pkg/apis/rollouts/validation/validation_references.go, validateAnalysisMetrics",
  on: templateSpec,
  check: ({ args }) =>
    args.each((arg) => forbid(has(arg.value).and(has(arg.valueFrom)), "has both value and valueFrom; remove one", arg)),
  fixtures: [
    flags(
      "both",
      analysisTemplate({ args: [{ name: "token", value: "", valueFrom: secret }] }),
      "args[token]: has both",
    ),
    passes(
      "one each",
      analysisTemplate({
        args: [
          { name: "url", value: "a" },
          { name: "token", valueFrom: secret },
        ],
      }),
    ),
  ],
});

/**
 * CEL cannot try a pattern that may be malformed, so only these are judged: plain text with anchors or `.*` at its
 * ends, and a leading `*`, which is malformed and so matches nothing.
 */
const PLAIN_PATTERN = /^(\^?([.][*])?[-\w ]*([.][*])?[$]?$|[*])/;

/** What a plain pattern looks for among names that each stand between line breaks. */
const textOfPattern = (pattern: Str): Str =>
  pattern.replace("^.*", "").replace(".*$", "").replace(".*", "").replace("^", "\n").replace("$", "\n");

const dryRunning = (...patterns: readonly string[]): Record<string, unknown> => ({
  dryRun: patterns.map((metricName) => ({ metricName })),
});

const dryRunMatches = rule({
  id: "an-dry-run-matches",
  description: "Each dryRun and measurementRetention pattern of an AnalysisRun matches a metric.",
  source: "utils/analysis/helpers.go, GetDryRunMetrics and GetMeasurementRetentionMetrics",
  on: runSpec,
  operations: ["CREATE"],
  check: ({ dryRun, measurementRetention, metrics }) => {
    const names = text`\n${metrics.map(({ name }) => name).join("\n")}\n`;
    return dryRun
      .concat(measurementRetention)
      .each(({ metricName }) =>
        unless(
          hasTag(names).or(not(metricName.matches(PLAIN_PATTERN))),
          check(
            names.contains(textOfPattern(metricName)),
            msg`"${metricName}" matches no metric; use a metric's name, or .* for all`,
            metricName,
          ),
        ),
      );
  },
  fixtures: [
    ...["latency", "*", "^rors", "err$", "latency.*"].map((pattern) =>
      flags(pattern, analysisRun(dryRunning(pattern)), `dryRun[0].metricName: "${pattern}" matches no metric`),
    ),
    flags(
      "retention",
      analysisRun({ measurementRetention: [{ metricName: "latency", limit: 5 }] }),
      "measurementRetention[0]",
    ),
    passes("plain patterns", analysisRun(dryRunning("rro", "^errors$", ".*", "^.*$", "^.*ors", "err.*$", ""))),
    passes("other patterns", analysisRun(dryRunning("latency|errors", "e.rors"))),
    passes(
      "a tag in a name",
      analysisRun({
        ...dryRunning("latency"),
        args: [{ name: "n", value: "latency" }],
        metrics: [{ ...metric, name: "{{args.n}}" }],
      }),
    ),
    passes("a template", analysisTemplate(dryRunning("latency"))),
  ],
});

export const analysisRules = [
  runHasMetrics,
  foreignPlaceholder,
  runArgDeclared,
  templateArgDeclared,
  argValueAndFrom,
  dryRunMatches,
];
