import { allOf, check, edit, flags, forbid, isSet, msg, passes, rule, type Rule, type Severity } from "vapsmith";
import { ANNOTATION_PREFIX, VALIDATION, member } from "./stack.ts";
import { annotated, beat, cluster } from "./samples.ts";
import { Elasticsearch } from "./shapes.generated.ts";

const AUTOSCALING = "elasticsearch.alpha.elastic.co/autoscaling-spec";
const PAUSE = `${ANNOTATION_PREFIX}pause-orchestration`;
const MANAGED = `${ANNOTATION_PREFIX}managed`;
const RESTART_DELAY = `${ANNOTATION_PREFIX}restart-allocation-delay`;

export const autoscalingAnnotation = (severity: Severity): Rule =>
  rule({
    id: "es-autoscaling-annotation",
    severity,
    description:
      "Autoscaling is not set by an annotation, which ECK refuses from 2.9 on; the option `operator` makes this a denial.",
    source: `${VALIDATION}, validAutoscalingConfiguration`,
    on: Elasticsearch,
    check: ({ metadata }) =>
      forbid(metadata.annotations.has(AUTOSCALING), "is refused by ECK 2.9 and later; use an ElasticsearchAutoscaler"),
    fixtures: [
      flags("an empty one", annotated(AUTOSCALING, ""), "autoscaling-spec: is refused"),
      passes("none", cluster()),
    ],
  });

const pauseAnnotation = rule({
  id: "es-pause-annotation",
  description: "The annotation that pauses orchestration is `true` or `false`.",
  source: "pkg/apis/common/v1, CheckPauseOrchestrationAnnotation",
  on: member,
  check: ({ metadata: { annotations } }) =>
    check(
      annotations.has(PAUSE).implies(annotations.get(PAUSE).in(["true", "false"])),
      msg`"${annotations.get(PAUSE)}" is neither "true" nor "false"`,
    ),
  fixtures: [
    ...["True", ""].map((value) => flags(`"${value}"`, annotated(PAUSE, value), `"${value}" is neither`)),
    flags("a Beat", edit(beat(), { [`metadata.annotations[${PAUSE}]`]: "yes" }), '"yes" is neither'),
    ...["true", "false"].map((value) => passes(value, annotated(PAUSE, value))),
    passes("none", cluster()),
  ],
});

const managedAnnotation = rule({
  id: "es-managed-annotation",
  severity: "warn",
  description: "The deprecated annotation `managed` is not used.",
  source: `${VALIDATION}, managedFalseDeprecationWarning`,
  on: Elasticsearch,
  check: ({ metadata }) => forbid(metadata.annotations.has(MANAGED), `is deprecated; use ${PAUSE}`),
  fixtures: [flags("false", annotated(MANAGED, "false"), "managed: is deprecated"), passes("none", cluster())],
});

const restartDelayAnnotation = rule({
  id: "es-restart-delay-annotation",
  severity: "warn",
  description: "The allocation delay for restarts is a duration that is not negative, or ECK ignores it.",
  source: `${VALIDATION}, validateRestartAllocationDelayWarnings`,
  on: Elasticsearch,
  check: ({ metadata }) => {
    const delay = metadata.annotations.get(RESTART_DELAY);
    return check(
      isSet(delay).implies(allOf(delay.isDuration(), delay.matches("^-.*[1-9]").not())),
      msg`"${delay}" is ignored; write a duration such as 20m`,
    );
  },
  fixtures: [
    ...["20", "1d", "-5m"].map((value) => flags(value, annotated(RESTART_DELAY, value), `"${value}" is ignored`)),
    ...["1h30m", "0", ""].map((value) => passes(`"${value}"`, annotated(RESTART_DELAY, value))),
  ],
});

export const annotationRules = [pauseAnnotation, managedAnnotation, restartDelayAnnotation];
