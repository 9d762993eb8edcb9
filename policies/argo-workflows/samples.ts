import { edit } from "vapsmith";
import type { TemplateType } from "./workflow.ts";

// Small valid objects for fixtures to start from.

const argo = (kind: string, name: string, spec: object): object => ({
  apiVersion: "argoproj.io/v1alpha1",
  kind,
  metadata: { name },
  spec,
});

export const container = { image: "registry.example.com/tools:1" };

/** A template that calls can run. */
export const run = { name: "run", container };

const specWith = (changes: object): object => ({
  entrypoint: "main",
  templates: [{ name: "main", container }],
  ...changes,
});

export const workflow = (spec: object = {}, name = "sample"): object => argo("Workflow", name, specWith(spec));

export const workflowTemplate = (spec: object = {}, name = "sample"): object =>
  argo("WorkflowTemplate", name, specWith(spec));

export const cronWorkflow = (spec: object = {}, name = "sample"): object =>
  argo("CronWorkflow", name, { schedules: ["0 * * * *"], workflowSpec: specWith({}), ...spec });

/** A Workflow whose entrypoint is this template, beside `run` and any others. */
export const withTemplate = (main: object, ...others: readonly object[]): object =>
  workflow({ templates: [{ name: "main", ...main }, run, ...others] });

/** A Workflow with one DAG, whose tasks call `run` unless they say otherwise. */
export const withTasks = (...tasks: readonly object[]): object =>
  withTemplate({ dag: { tasks: tasks.map((task) => ({ template: "run", ...task })) } });

/** A Workflow with one step after the other, which call `run` unless they say otherwise. */
export const withSteps = (...steps: readonly object[]): object =>
  withTemplate({ steps: steps.map((step) => [{ template: "run", ...step }]) });

/** A Workflow that takes its templates from a WorkflowTemplate. */
export const referring = (spec: object = {}): object =>
  argo("Workflow", "sample", { workflowTemplateRef: { name: "shared" }, ...spec });

/** The object, as if an object of this kind had created it. */
export const ownedBy = (apiVersion: string, kind: string, object: object): object =>
  edit(object, {
    "metadata.ownerReferences": [{ apiVersion, kind, name: "owner", uid: "00000000-0000-0000-0000-000000000001" }],
  });

/** A Workflow with one step, which holds this template. */
export const inline = (template: object): object => withTemplate({ steps: [[{ name: "a", inline: template }]] });

export const http = { url: "https://example.com" };

/** The type of a template whose members are these, each with an image. */
export const containerSet = (...members: readonly object[]): { containerSet: object } => ({
  containerSet: { containers: members.map((member) => ({ ...container, ...member })) },
});

const BODIES: Record<TemplateType, object> = {
  container,
  script: { ...container, source: "true" },
  ...containerSet({ name: "main" }),
  steps: [[{ name: "a", template: "run" }]],
  dag: { tasks: [{ name: "a", template: "run" }] },
  resource: { action: "get", flags: ["pods"] },
  suspend: {},
  http,
  data: { source: {}, transformation: [] },
  plugin: { hello: {} },
};

/** A Workflow whose entrypoint is a small template of this type, with these other fields. */
export const ofType = (type: TemplateType, fields: object = {}): object =>
  withTemplate({ [type]: BODIES[type], ...fields });
