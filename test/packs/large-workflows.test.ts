import { expect, test } from "vitest";
import { BuiltPack } from "../../src/testing/built-pack.ts";
import { shareOfLimits } from "./growth.ts";
import { shipped } from "./shipped.ts";

// Workflows just within the stated size, in the forms that cost the most.

const built = new BuiltPack(
  shipped.packs.find(({ name }) => name === "argo-workflows")!,
  shipped.settings,
);

const many = (count: number, item) => Array.from({ length: count }, (_, index) => item(index));
const nameOf = (index: number) => `process-one-partition-of-the-data-${index}`;
const stage = (index: number) => ({
  name: `stage-of-the-pipeline-${index}`,
  inputs: { parameters: [{ name: "item" }] },
  outputs: { parameters: [{ name: "next", valueFrom: { path: "/out" } }] },
  container: { image: "tools:1", args: ["{{inputs.parameters.item}}"] },
});
const call = (index: number, from: string | false, fields = {}) => ({
  name: nameOf(index),
  template: stage(index).name,
  arguments: { parameters: [{ name: "item", value: from ? `{{${from}.outputs.parameters.next}}` : "start" }] },
  ...fields,
});
const task = (index: number, reads = index - 1) =>
  call(index, index > 0 && `tasks.${nameOf(reads)}`, index > 0 ? { depends: `${nameOf(index - 1)}.Succeeded` } : {});

const FORMS = {
  "a chain of tasks": [148, (count) => ({ dag: { tasks: many(count, (index) => task(index)) } })],
  "a chain of tasks, listed backwards": [
    100,
    (count) => ({ dag: { tasks: many(count, (index) => task(index)).reverse() } }),
  ],
  "tasks that read from far ancestors": [
    60,
    (count) => ({ dag: { tasks: many(count, (index) => task(index, Math.max(0, index - 12))) } }),
  ],
  "a chain of steps": [
    148,
    (count) => ({ steps: many(count, (index) => [call(index, index > 0 && `steps.${nameOf(index - 1)}`)]) }),
  ],
} as const;

const library = (templates) => ({
  apiVersion: "argoproj.io/v1alpha1",
  kind: "WorkflowTemplate",
  metadata: { name: "large" },
  spec: { templates },
});

function answerTo(object, old?) {
  const kind = built.kinds.find((each) => each.kind === object.kind)!;
  const { findings, errors, spending } = built.admit({ kind, object, old });
  expect(errors).toEqual([]);
  expect(shareOfLimits(spending)).toBeLessThan(1);
  return findings.map(({ rule }) => rule);
}

test.each(Object.entries(FORMS))("%s is checked in full, in a create and in an update", (_, [count, main]) => {
  const templates = [{ name: "main", ...main(count) }, ...many(count, stage)];
  const faulty = library([
    ...templates,
    { name: "odd_name", container: { image: "tools:1", args: ["{{workflow.nmae}}"] } },
  ]);
  expect(answerTo(library(templates))).toEqual([]);
  expect(answerTo(faulty)).toEqual(["template-name", "var-workflow-known"]);
  expect(answerTo(faulty, library(templates))).toEqual(["template-name", "var-workflow-known"]);
});

test("a graph past the bounds of the searches gets the warning", () => {
  const tasks = many(148, (index) => task(index, 0));
  expect(answerTo(library([{ name: "main", dag: { tasks } }, ...many(148, stage)]))).toEqual(["size-limit"]);
});

const cron = (spec, workflowSpec) => ({ ...library([]), kind: "CronWorkflow", spec: { ...spec, workflowSpec } });

test("a fault is found among many volumes that are all mounted", () => {
  const volumeMounts = many(148, (index) => ({ name: `volume-${index}`, mountPath: `/${index}` }));
  const jobs = many(8, (index) => ({ name: `job-${index}`, container: { image: "tools:1", volumeMounts } }));
  const main = { name: "main", steps: [jobs.map(({ name }) => ({ name, template: name }))] };
  const using = (last) =>
    cron(
      { schedules: ["0 0 * * *"] },
      {
        entrypoint: "main",
        templates: [main, ...jobs],
        volumes: volumeMounts.map(({ name }) => ({ name })).with(-1, { name: "volume-147", ...last }),
      },
    );
  expect(answerTo(using({ secret: {} }), using({}))).toEqual(["pod-volume-source"]);
});

test("an unknown time zone is found among many schedules", () => {
  const inZones = (last) =>
    cron(
      { schedules: [...many(147, () => "TZ=America/Argentina/Buenos_Aires 0 0 * * *"), `TZ=${last} 0 0 * * *`] },
      { workflowTemplateRef: { name: "large" } },
    );
  expect(answerTo(inZones("Mars/Olympus"), inZones("UTC"))).toEqual(["cron-timezone"]);
});

test("a bad schedule is found in the longest list of strings that passes as small", () => {
  const ending = (last) =>
    cron({ schedules: [...many(1190, () => "0 19 10,20,29,30 10 ?"), last] }, { workflowTemplateRef: { name: "a" } });
  expect(answerTo(ending("61 * * * *"), ending("@daily"))).toEqual(["cron-schedule-syntax"]);
});
