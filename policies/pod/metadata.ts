import { listOf, msg } from "vapsmith";
import type { PodRule } from "./pod-rule.ts";
import { LABEL_FORM, isLabelValue, isQualifiedName } from "./syntax.ts";

const KEY_FORM = `${LABEL_FORM}, after an optional lower-case domain and slash`;

const labelSyntax: PodRule = {
  id: "pod-label-syntax",
  description: "The keys and values of a pod's labels and node selector are ones that a label can have.",
  source: "ValidateLabels",
  check: ({ metadata, spec, checkText }) =>
    listOf(metadata.labels, spec.nodeSelector).each((labels) =>
      labels.each((value, key) => [
        checkText(key, isQualifiedName(key), `is no label key; use ${KEY_FORM}`),
        checkText(value, isLabelValue(value), msg`"${value}" is no label value; use ${LABEL_FORM}`),
      ]),
    ),
  flags: {
    "a space in a key": [{ "metadata.labels[my team]": "a" }, "labels.my team: is no label key"],
    "a slash in a value": [{ "metadata.labels.branch": "fix/login" }, 'labels.branch: "fix/login" is no label value'],
    "64 characters": [{ "spec.nodeSelector.pool": "a".repeat(64) }, "nodeSelector.pool"],
  },
  passes: {
    "a prefix, 63 characters and nothing": {
      "metadata.labels[example.com/Team_1]": "a".repeat(63),
      "spec.nodeSelector.pool": "",
    },
  },
  passesWith: (tag) => [{ [`metadata.labels[${tag}]`]: tag }],
};

const annotationKey: PodRule = {
  id: "pod-annotation-key",
  description: "The key of a pod's annotation is a name with an optional domain.",
  source: "ValidateAnnotations",
  check: ({ metadata, checkText }) =>
    metadata.annotations
      .keys()
      .each((key) =>
        checkText(key, isQualifiedName(key.lower()), `is no annotation key; use ${LABEL_FORM}, and at most one slash`),
      ),
  flags: { "two slashes": [{ "metadata.annotations[example.com/a/b]": "c" }, "example.com/a/b: is no annotation key"] },
  passes: { "capitals in the domain": { "metadata.annotations[Example.com/note]": "any text at all" } },
  passesWith: (tag) => [{ [`metadata.annotations[${tag}]`]: "a" }],
};

export const metadataRules = [labelSyntax, annotationKey];
