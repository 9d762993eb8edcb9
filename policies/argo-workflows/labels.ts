import {
  check,
  flags,
  isSet,
  listOf,
  msg,
  passes,
  type Check,
  type Context,
  type Dict,
  type List,
  type Str,
} from "vapsmith";
import type { RunRule } from "./certainty.ts";
import { podTemplates } from "./pods.ts";
import { container, cronWorkflow, ofType, withTemplate, workflow } from "./samples.ts";
import type { Template } from "./shapes.generated.ts";
import { CronWorkflow, orTag } from "./workflow.ts";

const DNS_WORD = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
const WORD = String.raw`[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?`;

export const LABEL_KEY = `^(${DNS_WORD}([.]${DNS_WORD})*/)?${WORD}$`;
export const LABEL_VALUE = `^(${WORD})?$`;

const WORD_RULE = 'up to 63 letters, digits, "-", "_" and ".", with a letter or digit at each end';

export const checkLabelKey = (key: Str, pattern: string): Check =>
  check(key.matches(pattern), msg`"${key}" is no label key; after an optional "domain/", use ${WORD_RULE}`);

export const checkLabelValue = (value: Str, pattern: string): Check =>
  check(value.matches(pattern), msg`"${value}" is no label value; use ${WORD_RULE}`);

const checkLabels = (labels: Dict<Str>): Check =>
  labels.each((value, key) => [checkLabelKey(key, orTag(LABEL_KEY)), checkLabelValue(value, orTag(LABEL_VALUE))]);

const labelled = (labels: object): object => workflow({ podMetadata: { labels } });
const spaced = { team: "data science" };

const labelsOfCron = (context: Context<unknown>): List<Dict<Str>> =>
  listOf(context.object(CronWorkflow).spec.workflowMetadata.labels).onlyIf(context.is(CronWorkflow));

export const labelSyntax: RunRule = {
  id: "label-syntax",
  description: "Labels and node selectors are valid in Kubernetes, which would refuse the pod or the Workflow.",
  source: "workflow/controller/workflowpod.go: addMetadata",
  check: (spec, run) => {
    const inherited = (labels: Dict<Str>, own: (template: Template) => Dict<Str>): List<Dict<Str>> =>
      listOf(labels).filter(() => run.reports(run.inherits((template) => isSet(own(template)))));
    const { metadata, nodeSelector } = spec.templateDefaults;
    return listOf(spec.workflowMetadata.labels)
      .onlyIf(run.reports(run.readsSpec))
      .concat(
        run.denies ? labelsOfCron(run.context) : listOf(metadata.labels, nodeSelector),
        inherited(spec.podMetadata.labels, (template) => template.metadata.labels),
        inherited(spec.nodeSelector, (template) => template.nodeSelector),
        podTemplates(run).flatMap((template) => listOf(template.metadata.labels, template.nodeSelector)),
      )
      .each(checkLabels);
  },
  fixtures: [
    flags("a space", labelled(spaced), 'spec.podMetadata.labels.team: "data science" is no label value'),
    flags("64 characters", labelled({ team: "a".repeat(64) }), "is no label value"),
    flags("two slashes in a key", labelled({ "a/b/c": "d" }), '"a/b/c" is no label key'),
    flags("of the Workflow", workflow({ workflowMetadata: { labels: spaced } }), "spec.workflowMetadata.labels"),
    flags("of a CronWorkflow's runs", cronWorkflow({ workflowMetadata: { labels: spaced } }), "spec.workflowMetadata"),
    flags("a node selector", workflow({ nodeSelector: spaced }), "spec.nodeSelector"),
    flags("of a template", withTemplate({ container, metadata: { labels: spaced }, nodeSelector: spaced }), [
      "spec.templates[main].metadata.labels",
      "spec.templates[main].nodeSelector",
    ]),
    passes("valid labels", labelled({ "example.com/Team_1": "a".repeat(63), empty: "" })),
    passes("tags", labelled({ "{{workflow.name}}": "run {{workflow.uid}}" })),
    ...(["steps", "dag", "suspend", "http", "plugin"] as const).map((type) =>
      passes(`${type}, which makes no pod`, ofType(type, { metadata: { labels: spaced } })),
    ),
    passes("a number, which is a fault of its type", labelled({ build: 7 }), { despite: ["field-types"] }),
  ],
  warns: [
    flags(
      "no pod",
      workflow({ nodeSelector: spaced, templates: [{ name: "main", suspend: {} }] }),
      "spec.nodeSelector",
    ),
    flags("of the defaults", workflow({ templateDefaults: { nodeSelector: spaced } }), "spec.templateDefaults"),
    flags(
      "of a template that nothing calls",
      withTemplate({ container }, { name: "job", container, nodeSelector: spaced }),
      "spec.templates[job]",
    ),
    flags(
      "one that a template replaces",
      workflow({
        podMetadata: { labels: spaced },
        templates: [{ name: "main", container, metadata: { labels: { team: "data" } } }],
      }),
      "spec.podMetadata",
    ),
  ],
};
