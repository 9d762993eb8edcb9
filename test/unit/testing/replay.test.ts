import { passes } from "vapsmith";
import { describe, expect, test } from "vitest";
import { createAdmission } from "../../../src/admission/index.ts";
import { BuiltPack } from "../../../src/testing/built-pack.ts";
import { requestOf, submissionOf } from "../../../src/testing/fixture-request.ts";
import { differenceOfReply, isRefusal } from "../../../src/testing/replay-compare.ts";
import { withSwitchedLists } from "../../../src/testing/replay-lists.ts";
import { planRounds } from "../../../src/testing/replay-plan.ts";
import { binding, policy, rule } from "../admission/builders.ts";
import { globe, widget, widgets } from "./widgets.ts";

const built = new BuiltPack(widgets());

test("fixtures share a round unless they need other labels or stored objects under one name", () => {
  const inTeam = widget({}, { namespace: "team" });
  const fixtures = [
    passes("create", widget()),
    passes("update", widget(), { old: widget() }),
    passes("another update", widget(), { old: widget({ size: 1 }) }),
    passes("globe update", globe(), { old: globe() }),
    passes("in team", inTeam),
    passes("globe create", globe()),
    passes("in team, labelled", inTeam, { namespaceLabels: { a: "b" } }),
    passes("site list", widget(), { siteLists: { colours: ["teal"] } }),
  ];
  const submissions = fixtures.map((fixture) => submissionOf(fixture, built.kinds));
  const rounds = planRounds("widgets", submissions, createAdmission(built.resources(), { kinds: built.kinds }));
  expect(rounds.map(({ cases }) => cases.map(({ index }) => fixtures[index].name))).toEqual([
    ["create", "update", "another update", "globe update", "in team", "site list"],
    ["globe create", "in team, labelled"],
  ]);
});

test("an update gets a namespace of its own, with its params, only if the answer stays the same", () => {
  const limits = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "limits" } };
  const update = submissionOf({ object: widget(), old: widget(), params: limits }, built.kinds);
  const plannedUnder = (expression) => {
    const matchConstraints = { resourceRules: [rule({ resources: ["widgets"] })] };
    const paramKind = { apiVersion: "v1", kind: "ConfigMap" };
    const local = createAdmission([
      policy("a", { matchConstraints, paramKind, validations: [{ expression }] }),
      binding("a", { paramRef: { name: "limits", parameterNotFoundAction: "Deny" } }),
    ]);
    return planRounds("widgets", [update], local)[0].cases[0].submission;
  };
  expect(plannedUnder("true")).toMatchObject({
    namespace: "widgets-0",
    params: [limits, { metadata: { namespace: "widgets-0" } }],
  });
  expect(plannedUnder("request.namespace == 'default'")).toMatchObject({ namespace: "default", params: [limits] });
});

test("one set of policies gives each request its own site lists", () => {
  const object = widget({ colour: "teal" });
  const submissions = [undefined, { colours: ["teal"] }, { colours: ["plum"] }, { colours: ["plum", "teal"] }].map(
    (siteLists) => submissionOf({ object, siteLists }, built.kinds),
  );
  const { resources, choosing } = withSwitchedLists(built, submissions);
  const admission = createAdmission(resources, { kinds: built.kinds });
  const failures = submissions.map((each) => admission.admit(requestOf(choosing(each))).failures);
  expect(failures.map(({ length }) => length)).toEqual([1, 0, 1, 0]);
});

describe("a server's reply", () => {
  const object = widget({ replicas: 6, colour: "teal", parts: [{}] });
  const local = built.admit(submissionOf({ object }, built.kinds));
  const [replicas, colour] = [
    "spec.replicas: 6 is over 5 [replicas-limit]",
    'spec.colour: "teal" is no {{colour}} [colour-known]',
  ];
  const denial = (text) =>
    `forbidden: ValidatingAdmissionPolicy 'vapsmith-widgets' with binding 'b' denied request: ${text}`;
  const warnings = [
    "Validation failed for ValidatingAdmissionPolicy 'vapsmith-widgets-warnings' with binding 'b': spec.parts[0].name: has no name [part-named]",
  ];
  const difference = (reply) => differenceOfReply({ ok: false, warnings, ...reply }, local, object);

  test("agrees if it has the same findings in any order", () => {
    expect(difference({ message: denial(`${replicas}; ${colour}`) })).toEqual([]);
    expect(difference({ message: denial(`${colour}; ${replicas}`) })).toEqual([]);
  });

  test("differs if it lacks a finding, the denial or a warning", () => {
    expect(difference({ message: denial(replicas) }).at(-1)).toBe(`+ server denies  vapsmith-widgets: ${replicas}`);
    expect(difference({ ok: true, message: "" }).at(-1)).toBe("+ server admits");
    expect(difference({ message: denial(`${replicas}; ${colour}`), warnings: [] })).toEqual([
      "- local  warns  vapsmith-widgets-warnings: spec.parts[0].name: has no name [part-named]",
    ]);
  });

  test("is no verdict if no policy gave it", () => {
    expect(isRefusal({ ok: false, message: "metadata.name: Invalid value", warnings: [] })).toBe(true);
    expect(isRefusal({ ok: false, message: denial(replicas), warnings: [] })).toBe(false);
  });
});
