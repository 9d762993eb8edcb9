import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { ofKind } from "./argo-objects.ts";
import { BLOCKED } from "./blocking-policy.ts";
import { findProgram, Stage } from "./stage.ts";

const [workflow, template, clusterTemplate, cron] = [
  "Workflow",
  "WorkflowTemplate",
  "ClusterWorkflowTemplate",
  "CronWorkflow",
].map(ofKind);

// Without a command, the controller would ask a registry for the image's.
const pod = (name: string, image = "succeeds", more = {}) => ({
  name,
  container: { image, command: ["run"], ...more },
});
const only = (main: object, ...others: object[]) => ({
  entrypoint: "main",
  templates: [{ ...main, name: "main" }, ...others],
});
const steps = (...names: string[]) => ({ steps: names.map((name) => [{ name, template: name }]) });
const word = (value: unknown) => ({ parameters: [{ name: "word", value }] });
const say = {
  ...pod("say", "succeeds", {
    args: ["{{inputs.parameters.word}}"],
    resources: { requests: { cpu: 0.5, memory: "1024Mi" } },
  }),
  inputs: { parameters: [{ name: "word" }] },
};
const everyMinute = (workflowSpec: object) => ({ schedules: ["* * * * *"], timezone: "Europe/Oslo", workflowSpec });
const badLabel = { podMetadata: { labels: { team: "no spaces allowed" } } };

const faulty = {
  refused: workflow("old-refused", { ...only(pod("main")), entrypoint: "absent" }),
  failing: workflow("old-failing", { ...only(pod("main")), ...badLabel }),
  library: template("old-library", { templates: [say, { name: "broken", ...steps("absent") }] }),
  unscheduled: cron("old-unscheduled", { ...everyMinute(only(pod("main"))), schedules: ["61 * * * *"] }),
  scheduled: cron(
    "old-scheduled",
    everyMinute({ ...only(pod("main", "succeeds", { resources: { limits: { cpu: "2000m" } } })), ...badLabel }),
  ),
};

const stage = new Stage();
const argo = (...args: string[]) => stage.run(findProgram("argo"), ...args);
const ends = async (object) => (await stage.reaches(object, ({ status }) => status.finishedAt)).status.phase;
const runs = async (object) => ends(await stage.create(object));
const submitted = async (...args: string[]) => workflow((await argo(...args, "--output=name")).trim(), {});
const hasNode =
  (name: string, phase: string) =>
  ({ status }) =>
    Object.values<any>(status.nodes ?? {}).some((node) => node.displayName === name && node.phase === phase);
const firstRunOf = ({ metadata: { name } }) =>
  stage.until(
    name,
    async () => (await stage.list(workflow("", {}), `labelSelector=workflows.argoproj.io/cron-workflow=${name}`))[0],
  );

beforeAll(async () => {
  const [controller] = ["workflow-controller", "argo"].map(findProgram);
  await stage.open(/workflow.*\.argoproj\.io$/);
  for (const object of Object.values(faulty)) await stage.create(object);
  await stage.enforce("argo-workflows");
  await stage.create({
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { name: "workflow-controller-configmap" },
    data: { metricsConfig: "enabled: false\n", telemetryConfig: "enabled: false\n" },
  });
  await stage.create({ apiVersion: "v1", kind: "ServiceAccount", metadata: { name: "default" } });
  stage.start(
    controller,
    [`--kubeconfig=${stage.server.kubeconfig}`, "--namespace=default", "--executor-image=argoexec"],
    {
      LEADER_ELECTION_DISABLE: "true",
      DEFAULT_REQUEUE_TIME: "1s",
    },
  );
});
afterAll(() => stage.close());

describe.concurrent("workflow-controller", () => {
  test("runs a DAG with loops, conditions, a retry and an exit handler", async () => {
    const tasks = [
      { name: "first", template: "script" },
      { name: "each", template: "say", depends: "first", arguments: word("{{item}}"), withItems: [1, "two"] },
      { name: "flaky", template: "flaky", depends: "first.Succeeded" },
      {
        name: "never",
        template: "say",
        depends: "first",
        arguments: word(3),
        when: "{{workflow.parameters.word}} == bye",
      },
      { name: "last", template: "say", depends: "each && flaky", arguments: word("{{tasks.first.outputs.result}}") },
    ];
    const script = { name: "script", script: { image: "succeeds", command: ["sh"], source: "echo {{workflow.name}}" } };
    const flaky = { ...pod("flaky", "fails-once"), retryStrategy: { limit: 2, backoff: { duration: "1s" } } };
    const spec = {
      ...only({ dag: { tasks } }, say, script, flaky, pod("tidy")),
      arguments: word("hello"),
      onExit: "tidy",
    };
    expect(await runs(workflow("dag", { ...spec, podGC: { strategy: "OnPodSuccess" } }))).toBe("Succeeded");
  });

  test("follows references to templates", async () => {
    await stage.create(template("library", { ...only(say, say), arguments: word("hello") }));
    await stage.create(clusterTemplate("shared", { templates: [say] }));
    const calls = [
      { name: "near", templateRef: { name: "library", template: "say" }, arguments: word("a") },
      { name: "far", templateRef: { name: "shared", template: "say", clusterScope: true }, arguments: word("b") },
    ];
    expect(await runs(workflow("calls", only({ steps: [calls] })))).toBe("Succeeded");
    expect(await runs(workflow("refers", { workflowTemplateRef: { name: "library" } }))).toBe("Succeeded");
    const fromTemplate = await submitted("submit", "--from=workflowtemplate/library", "--parameter=word=bye");
    expect(await ends(fromTemplate)).toBe("Succeeded");
    expect(await ends(await submitted("resubmit", fromTemplate.metadata.name))).toBe("Succeeded");
  });

  test("retries and resubmits a failed workflow", async () => {
    const spec = {
      ...only(
        steps("good", "flaky"),
        pod("good", "succeeds", { args: ["{{workflow.parameters.word}}"] }),
        pod("flaky", "fails-once"),
      ),
      arguments: word(1),
    };
    const failed = workflow("again", spec);
    expect(await runs(failed)).toBe("Failed");
    for (const flags of [[], ["--memoized"]])
      expect(await ends(await submitted("resubmit", "again", ...flags))).toBe("Failed");
    await argo("retry", "again");
    expect(await ends(failed)).toBe("Succeeded");
  });

  test("suspends and resumes", async () => {
    const waiting = await stage.create(
      workflow("waits", only(steps("approve", "work"), { name: "approve", suspend: {} }, pod("work"))),
    );
    await stage.reaches(waiting, hasNode("approve", "Running"));
    await argo("suspend", "waits");
    expect((await stage.get(waiting)).spec.suspend).toBe(true);
    await argo("resume", "waits");
    expect(await ends(waiting)).toBe("Succeeded");
  });

  test.each(["stop", "terminate"])("obeys argo %s", async (command) => {
    const running = await stage.create(
      workflow(command, { ...only(steps("work"), pod("work", "runs"), pod("tidy")), onExit: "tidy" }),
    );
    await stage.reaches(running, hasNode("work", "Running"));
    await argo(command, command);
    expect(await ends(running)).toBe("Failed");
  });

  test("deletes a workflow whose time is up", async () => {
    await stage.isGone(
      await stage.create(workflow("brief", { ...only(pod("main")), ttlStrategy: { secondsAfterCompletion: 1 } })),
    );
  });

  test("runs a schedule", async () => {
    const schedule = await stage.create(
      cron("minutely", everyMinute({ ...only(say), arguments: word("{{workflow.scheduledTime}}") })),
    );
    const run = await firstRunOf(schedule);
    expect(await ends(run)).toBe("Succeeded");
    await stage.reaches(schedule, ({ status }) => status.lastScheduledTime);
    await argo("cron", "suspend", "minutely");
    expect(await ends(await submitted("resubmit", run.metadata.name))).toBe("Succeeded");
    expect(await ends(await submitted("submit", "--from=cronworkflow/minutely"))).toBe("Succeeded");
  });
});

describe.concurrent("with a faulty object stored beforehand", () => {
  test.each(Object.values(faulty))("$metadata.name could not be created now", async (object) => {
    expect(await stage.denialOf(object)).toContain("vapsmith-argo-workflows");
  });

  test("a Workflow fails, and can be retried and deleted", async () => {
    expect(await ends(faulty.refused)).toBe("Failed");
    expect(await ends(faulty.failing)).toBe("Error");
    await argo("retry", "old-failing");
    expect(await ends(faulty.failing)).toBe("Error");
    await stage.remove(faulty.failing);
    await stage.isGone(faulty.failing);
  });

  test("the sound part of a template still serves", async () => {
    const call = { name: "call", templateRef: { name: "old-library", template: "say" }, arguments: word("a") };
    expect(await runs(workflow("borrows", only({ steps: [[call]] })))).toBe("Succeeded");
  });

  test("a CronWorkflow starts its runs, and can be suspended", async () => {
    expect(await ends(await firstRunOf(faulty.scheduled))).toBe("Error");
    for (const command of ["suspend", "resume"]) await argo("cron", command, "old-scheduled", "old-unscheduled");
  });
});

test("a policy that blocks the controller is noticed", async () => {
  const blocked = { ...workflow("", only(pod("main"))), metadata: BLOCKED };
  await expect(runs(blocked)).rejects.toThrow("workflow-controller could not update workflows blocked");
});
