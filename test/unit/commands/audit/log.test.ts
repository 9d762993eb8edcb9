import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { sumLogs } from "../../../../src/commands/audit/sum-log.ts";
import { formatLogJson, formatLogText } from "../../../../src/report/log-report.ts";
import { folderOf } from "../../folder.ts";

const failure = (message: string, policy = "vapsmith-runs", validationActions = ["Audit"]) => ({
  message,
  policy,
  binding: policy,
  expressionIndex: 0,
  validationActions,
});
const failing = (...failures: object[]) => ({
  annotations: { "validation.policy.admission.k8s.io/validation_failure": JSON.stringify(failures) },
});
const refused = (message: string) => ({ responseStatus: { code: 403, message } });
const event = (auditID: string, rest = {}) => ({
  kind: "Event",
  apiVersion: "audit.k8s.io/v1",
  auditID,
  stage: "ResponseComplete",
  requestReceivedTimestamp: "2026-01-02T03:04:05.000000Z",
  user: { username: "ann" },
  objectRef: { resource: "workflows", namespace: "web", name: "run" },
  ...rest,
});
const lines = (...events: object[]) => events.map((each) => `${JSON.stringify(each)}\n`).join("");
const FAULT = failing(failure("spec.a: is bad [rule-a]"));

async function sum(files: Record<string, string | Buffer>, ...absent: string[]) {
  const folder = folderOf(files);
  const report = await sumLogs([...Object.keys(files), ...absent].map((name) => join(folder, name)));
  const told = [...report.notes, ...report.errors.map(({ place, problem }) => `${place}: ${problem}`)];
  return {
    report,
    rules: report.rules.map(({ name, denied, warned, audited }) => `${name} ${denied} ${warned} ${audited}`),
    told: told.map((text) => text.replace(`${folder}/`, "")),
  };
}

test("a request counts once across stages and files, but an id that a client uses again counts again", async () => {
  const again = event("1", { ...FAULT, requestReceivedTimestamp: "2026-01-03T00:00:00.000000Z" });
  const { rules } = await sum({
    "new.log": lines(event("1", FAULT), again),
    "old.log.gz": gzipSync(
      lines(event("1", { stage: "RequestReceived" }), event("1", { ...FAULT, stage: "ResponseStarted" })),
    ),
  });
  expect(rules).toEqual(["rule-a 0 0 2"]);
});

test("all 50 failures of an annotation count, and a rule once at its gravest", async () => {
  const many = Array.from({ length: 48 }, (_, index) => failure("a: b [not-a-rule]", `theirs-${index}`));
  const ours = [
    failure("a: x [rule-a]; b: y [rule-a]; c: z [rule-b]; and 3 more"),
    failure("a: x [rule-a]", "vapsmith-runs", ["Warn", "Audit"]),
  ];
  const { rules, report } = await sum({ log: lines(event("1", failing(...many, ...ours))) });
  expect([rules.length, ...rules.slice(0, 3)]).toEqual([50, "rule-a 0 1 0", "rule-b 0 0 1", "theirs-0 0 0 1"]);
  expect(report.summary).toMatchObject({ denied: 0, warned: 1, audited: 0 });
});

test("a rule of severity audit is read from its own annotation", async () => {
  const annotations = { "vapsmith-teams-audit/many": "spec.replicas: is 62", "authorization.k8s.io/decision": "allow" };
  expect((await sum({ log: lines(event("1", { annotations })) })).rules).toEqual(["many 0 0 1"]);
});

test("a policy's denial counts, with or without a binding or a name, and no other refusal does", async () => {
  const denial = "is forbidden: ValidatingAdmissionPolicy 'theirs' denied request: failed to configure policy";
  const log = lines(
    event("1", refused(`pods ${denial}`)),
    event(
      "2",
      refused(
        `pods "a" is forbidden: ValidatingAdmissionPolicy 'vapsmith-a' with binding 'b' denied request: a: b [rule-a]`,
      ),
    ),
    event("3", refused('pods "a" is forbidden: exceeded quota')),
    event("4", refused(`Pod "a" is invalid: metadata.labels: Invalid value: "pods ${denial}"`)),
  );
  expect((await sum({ log })).rules).toEqual(["rule-a 1 0 0", "theirs 1 0 0"]);
});

test("a cut-off last line is ordinary, a whole one needs no line break, and a batch is read", async () => {
  const whole = lines(event("1", FAULT));
  const batch = lines({ kind: "EventList", items: [event("3", FAULT)] });
  const files = { cut: whole + whole.slice(0, 90), bare: lines(event("2", FAULT)).trim(), batch, empty: "" };
  expect(await sum(files)).toMatchObject({ rules: ["rule-a 0 0 3"], told: [] });
});

test("other lines are noted, and a file that is no log is an error that spares the rest", async () => {
  const mixed = `${lines(event("1", FAULT))}{"kind":"Eve\nI0102 starting\n${lines(event("2", FAULT))}`;
  expect(await sum({ mixed, legacy: '2026 AUDIT: id="1"\n', "bad.gz": "plain text" }, "absent", ".")).toMatchObject({
    rules: ["rule-a 0 0 2"],
    told: [
      "mixed:2: passed over 2 lines with no audit event",
      "legacy:1: this is no audit event, and nor is any other line",
      "bad.gz: incorrect header check",
      "absent: no such file or folder",
      expect.stringContaining("this is a folder, not a file"),
    ],
  });
});

test("users' text stays text", async () => {
  const text = "a\u001b[2J\u009b\nb";
  const { report } = await sum({
    log: lines(event("1", { ...failing(failure(text, text)), user: { username: text } })),
  });
  expect(formatLogText(report) + formatLogJson(report)).not.toMatch(/[^\P{Cc}\n]|^b/mu);
});

test("the command reads standard input, prints three tables, and needs no kubeconfig", () => {
  const input = lines(
    event("1", FAULT),
    event("2", { ...FAULT, objectRef: { resource: "nodes", name: "n" } }),
    event("3"),
  );
  const env = { ...process.env, KUBECONFIG: join(folderOf({}), "absent") };
  const words = ["--import", "tsx", "src/cli/main.ts", "audit", "--log", "-"];
  expect(spawnSync(process.execPath, words, { input, env, encoding: "utf8" })).toMatchObject({
    status: 0,
    stderr: "",
    stdout: `RULE    DENIED  WARNED  AUDITED  LAST FINDING
rule-a       0       0        2  nodes n: spec.a: is bad

NAMESPACE  DENIED  WARNED  AUDITED  RULES
(none)          0       0        1  rule-a (1)
web             0       0        1  rule-a (1)

USER  DENIED  WARNED  AUDITED  RULES
ann        0       0        2  rule-a (2)

3 events from 2026-01-02T03:04:05Z to 2026-01-02T03:04:05Z: 0 requests denied, 0 warned, 2 only audited
`,
  });
});
