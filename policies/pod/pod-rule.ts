import { allOf, check, edit, flags, passes, rule, untyped } from "vapsmith";
import type { Bool, Check, Checks, Condition, Context, Fixture, List, Message, Rule, Str } from "vapsmith";
import type { PodTemplateOptions } from "./options.ts";
import { PodTemplateSpec, type Container, type ObjectMeta, type PodSpec } from "vapsmith/kinds";

export interface TextChecks {
  /** The operator replaces a part of this string, so nothing is known about it. */
  readonly isOpen: (value: Str) => Condition;
  /** As `check`, for a condition on one string, which passes if it is open. */
  readonly checkText: (value: Str, isValid: Bool, message: Message | string) => Check;
}

/** A pod template as its rules see it. */
export interface Pod extends TextChecks {
  readonly metadata: ObjectMeta;
  readonly spec: PodSpec;
  /** Init containers too. */
  readonly containers: List<Container>;
  readonly options: PodTemplateOptions<unknown>;
  readonly place: unknown;
  readonly context: Context<unknown>;
}

/** Values to set in a valid pod template, by path. `app` stands for its one container. */
export type Changes = Readonly<Record<string, unknown>>;

/** A rule about a pod template, wherever that is. */
export interface PodRule {
  readonly id: `pod-${string}`;
  readonly description: string;
  /** The function of Kubernetes that refuses the pod. */
  readonly source: string;
  readonly essential?: boolean;
  /** A rule has one of these two. */
  readonly check?: (pod: Pod) => Checks;
  readonly checkContainer?: (container: Container, texts: TextChecks) => Checks;
  /** By name: the changes, then a part of each finding. */
  readonly flags: Readonly<Record<string, readonly [Changes, string, ...string[]]>>;
  readonly passes: Readonly<Record<string, Changes>>;
  /** Changes that pass only because the operator replaces `tag`. */
  readonly passesWith?: (tag: string) => readonly Changes[];
}

export const image = "registry.example.com/app:1";

const VALID = { metadata: { labels: { app: "sample" } }, spec: { containers: [{ name: "app", image }] } };

/** A valid pod template with these changes. */
export const podTemplate = (changes: Changes = {}): object =>
  edit(
    VALID,
    Object.fromEntries(
      Object.entries(changes).map(([path, value]) => [path.replace(/^app\b/, "spec.containers[0]"), value]),
    ),
  );

/** The rule at the places that `options` names. */
export function placed(podRule: PodRule, options: PodTemplateOptions<unknown>): Rule {
  const { id, description, source, essential, check: checkPod, checkContainer } = podRule;
  return rule({
    id,
    description,
    source: `k8s.io/kubernetes/pkg/apis/core/validation, ${source}`,
    essential,
    on: options.on,
    check(places, context) {
      const podOf = (place: unknown): Pod => podAt(place, options, context);
      if (checkPod !== undefined) return places.shared("pods").each((place) => checkPod(podOf(place)));
      return places
        .shared("pods")
        .flatMap((place) => podOf(place).containers)
        .shared("containers")
        .each((container) => checkContainer?.(container, textChecksOf(options, context)) ?? []);
    },
    fixtures: [...fixturesOf(podRule, options), ...(options.fixtures?.[id] ?? [])],
  });
}

function podAt(place: unknown, options: PodTemplateOptions<unknown>, context: Context<unknown>): Pod {
  const { metadata, spec } = untyped(options.template?.(place) ?? (place as object)).as(PodTemplateSpec);
  const containers = spec.containers.concat(spec.initContainers);
  return { metadata, spec, containers, options, place, context, ...textChecksOf(options, context) };
}

function textChecksOf({ placeholders }: PodTemplateOptions<unknown>, context: Context<unknown>): TextChecks {
  const { marker, kinds } = placeholders ?? {};
  const isOpen = (value: Str): Condition =>
    marker !== undefined && allOf(value.contains(marker), kinds === undefined || context.is(...kinds));
  return { isOpen, checkText: (value, isValid, message) => check(isValid.or(isOpen(value)), message, value) };
}

export function fixturesOf(
  podRule: PodRule,
  { sample, placeholders }: Pick<PodTemplateOptions<unknown>, "sample" | "placeholders">,
): Fixture[] {
  const fixtures = [
    ...Object.entries(podRule.flags).map(([name, [changes, ...findings]]) =>
      flags(name, sample(podTemplate(changes)), findings),
    ),
    ...Object.entries(podRule.passes).map(([name, changes]) => passes(name, sample(podTemplate(changes)))),
  ];
  if (placeholders === undefined || podRule.passesWith === undefined) return fixtures;
  const embed = placeholders.sample ?? sample;
  const tagged = podRule.passesWith(placeholders.tag);
  return [
    ...fixtures,
    ...tagged.map((changes, index) => passes(`placeholder ${index + 1}`, embed(podTemplate(changes)))),
  ];
}
