import { check, msg, not, rule, siteList, unless } from "vapsmith";
import type { Bool, Check, Checks, Context, List, Rule, RuleDefinition, Str, Target } from "vapsmith";
import type { Container, PodSecurityContext, PodSpec, Volume } from "vapsmith/kinds";
import { FILLED_IN, containersIn, volumesIn, workloads, type Templates } from "./workloads.ts";

export const LEVEL_LABEL = "pod-security.kubernetes.io/enforce";
export const VERSION_LABEL = `${LEVEL_LABEL}-version`;

export const exemptRuntimeClasses = siteList(
  "exemptRuntimeClasses",
  "The runtime classes that the server's Pod Security configuration exempts.",
);

/** What a control sees of a workload's Pods, and of the standard that its namespace holds them to. */
export class Pods {
  constructor(
    readonly templates: Templates,
    private readonly context: Context<Templates>,
  ) {}

  get containers(): List<Container> {
    return containersIn(this.templates, this.context);
  }

  get volumes(): List<Volume> {
    return volumesIn(this.templates, this.context);
  }

  /** Those of the pods and of their containers. */
  get securityContexts(): List<PodSecurityContext | Container["securityContext"]> {
    const ofContainers = this.containers.map(({ securityContext }) => securityContext);
    return this.templates.map(({ spec }) => spec.securityContext).concat(ofContainers);
  }

  /** The specs to which no operator adds: only these can be faulted for what they leave out. */
  get completeSpecs(): List<PodSpec> {
    return this.templates.onlyIf(not(this.context.is(...FILLED_IN))).map(({ spec }) => spec);
  }

  get isRestricted(): Bool {
    return this.context.namespace.labels.get(LEVEL_LABEL).eq("restricted");
  }

  /** The standard is at least that of Kubernetes 1.`minor`, as it is for "latest" or no label. */
  readonly since = (minor: number): Bool =>
    this.context.namespace.labels.get(VERSION_LABEL).after("v1.").orElse("999").toInt().gte(minor);
}

interface Control extends Pick<RuleDefinition<Templates>, "id" | "description" | "severity" | "fixtures"> {
  readonly on?: readonly Target<Templates>[];
  /** The id of the check in k8s.io/pod-security-admission. */
  readonly source: string;
  readonly check: (pods: Pods) => Checks;
}

/** A rule for one control of the Pod Security Standards. */
export function control({ on = workloads, source, check, ...rest }: Control): Rule {
  return rule({
    ...rest,
    on,
    source: `k8s.io/pod-security-admission, ${source}`,
    check: (templates, context) =>
      unless(
        templates.some(({ spec }) => spec.runtimeClassName.in(exemptRuntimeClasses)),
        check(new Pods(templates.shared("templates"), context)),
      ),
  });
}

/** Argo fills in a tag such as `{{inputs.parameters.profile}}` before it makes the Pod. */
export const hasTag = (value: Str): Bool => value.contains("{{");

/** Unless it is empty or holds a tag, the value must be one of these. */
export function oneOf(value: Str, allowed: readonly string[]): Check {
  const isAllowed = value.in(["", ...allowed]).or(hasTag(value));
  return check(isAllowed, msg`"${value}" is not allowed; use ${allowed.join(", ")}`);
}
