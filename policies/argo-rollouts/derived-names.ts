import {
  allOf,
  at,
  check,
  choose,
  edit,
  flags,
  forbid,
  has,
  isSet,
  msg,
  not,
  passes,
  rule,
  text,
  when,
  withDefault,
} from "vapsmith";
import type { Context, List, Str, Target } from "vapsmith";
import { isDnsLabel } from "../pod/index.ts";
import { canary } from "./kinds.ts";
import { experiment, routed, routers, withExperiment } from "./samples.ts";
import {
  Experiment,
  Rollout,
  type ExperimentTemplate,
  type PodSpec,
  type StepExperimentTemplate,
} from "./shapes.generated.ts";

const source = "experiments/experiment.go, createTemplateService";

type Template = ExperimentTemplate | StepExperimentTemplate;

/** The templates of experiments that get a Service if their pods have a port. */
const served: Target<List<{ readonly template: Template; readonly pod: PodSpec }>>[] = [
  at(Rollout, ({ spec }) =>
    spec.strategy.canary.steps
      .flatMap((step) => step.experiment.templates)
      .filter(({ service, weight }) => has(service).or(has(weight)))
      .map((template) => ({ template, pod: spec.template.spec })),
  ),
  at(Experiment, ({ spec }) =>
    spec.templates.filter(({ service }) => has(service)).map((template) => ({ template, pod: template.template.spec })),
  ),
];

/** A Rollout calls its Experiment NAME-HASH-REVISION-STEP. */
const serviceName = ({ name, service }: Template, hash: string, context: Context<unknown>): Str =>
  service.name.orElse(text`${context.metadata.name}${choose(context.is(Rollout), `-${hash}-1-0-`, "-")}${name}`);

const REMEDY = "set service.name to up to 63 lower-case letters, digits and hyphens";

const withPorts = (object: object, pod: string, ...names: readonly (string | undefined)[]): object =>
  edit(object, {
    [`${pod}.spec.containers[0].ports`]: names.map((name, index) => ({ name, containerPort: 80 + index })),
  });
const standalone = (fields: object, ...ports: readonly (string | undefined)[]): object =>
  withPorts(
    experiment(Object.fromEntries(Object.entries(fields).map(([key, value]) => [`templates[0].${key}`, value]))),
    "spec.templates[0].template",
    ...ports,
  );
/** The Rollout's name has 6 characters. */
const step = (length: number): object =>
  withExperiment({ "templates[0].name": "a".repeat(length), "templates[0].service": {} });
const stepWithPort = (length: number): object => withPorts(step(length), "spec.template", "http");
const weighted = (name: string): object =>
  withPorts(
    routed(routers.smi, {
      steps: [{ experiment: { duration: "5m", templates: [{ name, specRef: "canary", weight: 5 }] } }],
    }),
    "spec.template",
    "http",
  );

const service = rule({
  id: "ex-service",
  description: "The Service of an experiment's template has a valid name, and a name for each of several ports.",
  source,
  on: served,
  check: (all, context) =>
    all.each(({ template, pod }) => {
      const ports = pod.containers.flatMap((container) => container.ports);
      // A hash has 8 to 10 characters for all but 1 in 400 pod templates.
      const name = serviceName(template, "xxxxxxxx", context);
      return when(
        allOf(
          isSet(ports),
          withDefault(template.replicas, 1).gt(0),
          not(has(context.object(Rollout).spec.workloadRef)),
        ),
        check(isDnsLabel(name), msg`"${name}" cannot name its Service; ${REMEDY}`, template.name),
        forbid(
          ports
            .size()
            .gt(1)
            .and(ports.some((port) => port.name.isEmpty())),
          "gets a Service of several ports; name each container port",
          template,
        ),
      );
    }),
  fixtures: [
    flags("64 characters", standalone({ name: "a".repeat(57), service: {} }, "http"), '"sample-aaaa'),
    flags("a dot", standalone({ service: { name: "web.base" } }, "http"), '"web.base" cannot name'),
    flags("in a step", stepWithPort(44), '"sample-xxxxxxxx-1-0-aaaa'),
    flags("a weight", weighted("v1.2"), "cannot name"),
    flags("a port without a name", standalone({ service: {} }, "http", undefined), "name each container port"),
    passes("63 characters", standalone({ name: "a".repeat(56), service: {} }, undefined)),
    passes("a name of its own", standalone({ name: "v1.2", service: { name: "web" } }, "http", "admin")),
    passes("no Service", standalone({ name: "v1.2" }, "http")),
    passes("no port", standalone({ name: "v1.2", service: {} })),
    passes("no replica", standalone({ name: "v1.2", service: {}, replicas: 0 }, "http")),
    passes("room for a short hash", stepWithPort(43)),
    passes(
      "no Service in a step",
      edit(stepWithPort(44), { "spec.strategy.canary.steps[0].experiment.templates[0].service": undefined }),
    ),
    passes(
      "ports that a workload's replace",
      edit(stepWithPort(44), {
        "spec.template.metadata": undefined,
        "spec.workloadRef": { apiVersion: "apps/v1", kind: "Deployment", name: "web" },
      }),
    ),
  ],
});

const serviceNameIfMade = rule({
  id: "ex-service-name",
  description:
    "The Service of an experiment's template would have a valid name with any hash, and once its pods have a port.",
  severity: "warn",
  source,
  on: served,
  check: (all, context) =>
    all.each(({ template }) => {
      const name = serviceName(template, "xxxxxxxxxx", context);
      return check(isDnsLabel(name), msg`"${name}" cannot name its Service; ${REMEDY}`, template.name);
    }),
  fixtures: [
    flags("a dot", withExperiment({ "templates[0].service.name": "web.base" }), '"web.base" cannot name'),
    flags("64 characters", standalone({ service: { name: "a".repeat(64) } }), "cannot name"),
    flags("no room for a long hash", step(42), '"sample-xxxxxxxxxx-1-0-aaaa'),
    flags("a weight", weighted("v1.2"), "cannot name"),
    passes("63 characters", standalone({ name: "a".repeat(56), service: {} })),
    passes("room for any hash", step(41)),
    passes("no Service", standalone({ name: "v1.2" })),
    passes("no Service in a step", withExperiment({ "templates[0].name": "v1.2" })),
  ],
});

const alb = (rootService: string | undefined, more: object = {}): object =>
  routed({ alb: { ...routers.alb.alb, rootService } }, more);
const byHeader = (router: object, name: string): object =>
  routed(
    { ...router, managedRoutes: [{ name }] },
    { steps: [{ setHeaderRoute: { name, match: [{ headerName: "X-Canary", headerValue: { exact: "yes" } }] } }] },
  );

const albAnnotationLength = rule({
  id: "ro-alb-name-length",
  description: "The names that an ALB's annotations end in leave their keys within 63 characters.",
  source: "utils/ingress/ingress.go, albIngressKubernetesIoKey",
  on: canary,
  check: ({ trafficRouting: { alb }, stableService, steps }) =>
    when(
      has(alb),
      forbid(
        alb.rootService.orElse(stableService).size().gt(55),
        "or else stableService must fit an annotation's key; use up to 55 characters",
        alb.rootService,
      ),
      steps.each(({ setHeaderRoute: { name } }) =>
        forbid(name.size().gt(52), "must fit an annotation's key; use up to 52 characters"),
      ),
    ),
  fixtures: [
    flags("a root Service", alb("a".repeat(56)), "alb.rootService: or else stableService must fit"),
    flags("a stable Service", alb(undefined, { stableService: "a".repeat(56) }), "up to 55"),
    flags("a route", byHeader(routers.alb, "a".repeat(53)), "setHeaderRoute.name: must fit"),
    passes("55 characters", alb("a".repeat(55), { stableService: "a".repeat(63) })),
    passes("52 characters", byHeader(routers.alb, "a".repeat(52))),
    passes("another router", byHeader(routers.istio, "a".repeat(53))),
  ],
});

export const derivedNameRules = [service, serviceNameIfMade, albAnnotationLength];
