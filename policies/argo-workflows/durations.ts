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
  when,
  type List,
  type Message,
  type Rule,
  type Str,
} from "vapsmith";
import type { RunRule } from "./certainty.ts";
import { ofType, withTemplate, workflow } from "./samples.ts";
import type { Template } from "./shapes.generated.ts";
import {
  allTemplates,
  hasTag,
  isLeaf,
  isStepsOrDag,
  orTag,
  templateSettings,
  validatedTemplates,
  workflowSpecs,
} from "./workflow.ts";

const source = "workflow/validate/validate.go: validateTemplate";

const leafOnly = (id: string, field: "timeout" | "pendingTimeout"): Rule =>
  rule({
    id,
    description: `A steps, dag or suspend template has no \`${field}\`.`,
    source,
    on: workflowSpecs,
    check: (spec) =>
      allTemplates(spec).each((template) =>
        forbid(allOf(isSet(template[field]), not(isLeaf(template))), "is not for steps, dag or suspend templates"),
      ),
    fixtures: [
      ...(["steps", "dag", "suspend"] as const).map((type) =>
        flags(type, ofType(type, { [field]: "5m" }), `spec.templates[main].${field}: is not for`),
      ),
      passes("a container", ofType("container", { [field]: "5m" })),
      passes("an empty one", ofType("steps", { [field]: "" })),
      passes("templateDefaults", workflow({ templateDefaults: { [field]: "5m", suspend: {} } })),
    ],
  });

const timeoutHasUnit = rule({
  id: "timeout-has-unit",
  description: "A template's `timeout` has a unit.",
  source,
  on: workflowSpecs,
  check: (spec) =>
    allTemplates(spec).each(({ timeout }) => forbid(timeout.isInteger(), msg`"${timeout}" has no unit; add s, m or h`)),
  fixtures: [
    flags("a bare integer", ofType("container", { timeout: "30" }), 'timeout: "30" has no unit'),
    passes("seconds", ofType("container", { timeout: "30s" })),
  ],
});

const deadlineNotOnStepsOrDag = rule({
  id: "deadline-not-on-steps-or-dag",
  description: "A steps or dag template has no `activeDeadlineSeconds`.",
  source: "workflow/validate/validate.go: validateNonLeaf",
  on: workflowSpecs,
  check: (spec) =>
    validatedTemplates(spec).each((template) =>
      forbid(
        allOf(has(template.activeDeadlineSeconds), isStepsOrDag(template)),
        "is not for steps or dag templates; set it on the spec, or on the templates that run",
      ),
    ),
  fixtures: [
    flags("steps", ofType("steps", { activeDeadlineSeconds: 60 }), "activeDeadlineSeconds: is not for"),
    flags("a dag", ofType("dag", { activeDeadlineSeconds: 0 }), "is not for"),
    passes("suspend", ofType("suspend", { activeDeadlineSeconds: 60 })),
    passes("steps without one", ofType("steps")),
  ],
});

const withDeadline = (activeDeadlineSeconds: unknown): object => ofType("container", { activeDeadlineSeconds });

const deadlineValue = rule({
  id: "deadline-value",
  description: "A template's `activeDeadlineSeconds` is an integer that is not negative.",
  source: "workflow/validate/validate.go: validateLeaf",
  on: workflowSpecs,
  check: (spec) =>
    validatedTemplates(spec).each(({ activeDeadlineSeconds: seconds }) =>
      when(
        has(seconds),
        check(seconds.asText().matches(orTag("^([+]?[0-9]+|-0+)$")), msg`"${seconds}" is no number of seconds`),
      ),
    ),
  fixtures: [
    ...[-1, "-1", "5m", ""].map((seconds) =>
      flags(JSON.stringify(seconds), withDeadline(seconds), "is no number of seconds"),
    ),
    ...[0, "30", "{{workflow.name}}", null].map((seconds) => passes(JSON.stringify(seconds), withDeadline(seconds))),
  ],
});

const notDuration = (value: Str): Message => msg`"${value}" is no duration, such as 90s or 1h30m; days have no unit`;

const backoff = { duration: "1d", maxDuration: "1 h", cap: "soon" };
const memoized = (maxAge: string): object =>
  ofType("container", { memoize: { key: "a", maxAge, cache: { configMap: { name: "cache" } } } });

/** Argo reads these only for a retry, or of a pod that has to wait. */
const seldomRead = ({ pendingTimeout, retryStrategy: { backoff } }: Template): List<Str> =>
  listOf(pendingTimeout, backoff.duration, backoff.maxDuration, backoff.cap);

export const durationSyntax: RunRule = {
  id: "duration-syntax",
  description: "A duration is one that Go can parse, or the node errors when Argo comes to read it.",
  source: "pkg/apis/workflow/v1alpha1/utils.go: ParseStringToDuration",
  check: (spec, run) =>
    (run.denies ? spec.templates : templateSettings(spec)).each((template) => {
      const { timeout, suspend, memoize } = template;
      const isOwn = run.reports(run.reaches(template));
      const always = listOf(timeout, suspend.duration).filter(() => isOwn);
      const durations = run.denies ? always : always.concat(seldomRead(template));
      const { maxAge } = memoize;
      return [
        durations.each((each) =>
          check(anyOf(each.isDuration(), each.matches(orTag("^([-+]?[0-9]+)?$"))), notDuration(each)),
        ),
        check(anyOf(maxAge.isEmpty(), maxAge.isDuration(), hasTag(maxAge), not(isOwn)), notDuration(maxAge)),
      ];
    }),
  fixtures: [
    flags("a timeout", ofType("container", { timeout: "1d" }), '.timeout: "1d" is no duration'),
    flags("a suspension", withTemplate({ suspend: { duration: "1w" } }), 'suspend.duration: "1w"'),
    flags("a bare integer for maxAge", memoized("60"), 'memoize.maxAge: "60"'),
    ...["", "20", "1.5h", "1h30m", "{{workflow.name}}"].map((duration) =>
      passes(`"${duration}"`, withTemplate({ suspend: { duration } })),
    ),
    ...["", "24h", "{{workflow.name}}"].map((maxAge) => passes(`"${maxAge}" for maxAge`, memoized(maxAge))),
  ],
  warns: [
    flags("a backoff", ofType("container", { retryStrategy: { backoff } }), [
      "backoff.duration",
      "backoff.maxDuration",
      "backoff.cap",
    ]),
    flags("of the spec", workflow({ retryStrategy: { backoff: { duration: "1d" } } }), "spec.retryStrategy.backoff"),
    flags("of the defaults", workflow({ templateDefaults: { timeout: "1d" } }), "spec.templateDefaults.timeout"),
    flags("a pending timeout", ofType("container", { pendingTimeout: "2d" }), '.pendingTimeout: "2d"'),
  ],
};

export const durationRules = [
  leafOnly("timeout-leaf-only", "timeout"),
  leafOnly("pending-timeout-leaf-only", "pendingTimeout"),
  timeoutHasUnit,
  deadlineNotOnStepsOrDag,
  deadlineValue,
];
