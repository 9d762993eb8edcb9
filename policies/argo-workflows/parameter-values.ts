import { anyOf, flags, forbid, listOf, passes, rule, untyped, type Check, type List } from "vapsmith";
import { allCalls } from "./callees.ts";
import { container, withSteps, withTemplate, workflow } from "./samples.ts";
import type { Parameter } from "./shapes.generated.ts";
import { allTemplates, workflowSpecs } from "./workflow.ts";

const holdText = (parameters: List<Parameter>): Check =>
  parameters.each((parameter) =>
    listOf("value", "default").each((key) => {
      const given = untyped(parameter).get(key);
      return forbid(
        anyOf(given.isList(), given.isMap()),
        "is a list or a map, which Argo reads as empty; quote it as JSON",
      );
    }),
  );

const given = (value: unknown): object => ({ arguments: { parameters: [{ name: "a", value }] } });

export const parameterValueText = rule({
  id: "parameter-value-text",
  description: "A parameter's value or default is no list or map, which Argo silently reads as an empty string.",
  severity: "warn",
  source: "pkg/apis/workflow/v1alpha1/anystring.go: UnmarshalJSON",
  on: workflowSpecs,
  check: (spec) => [
    holdText(spec.arguments.parameters),
    allTemplates(spec).each(({ inputs }) => holdText(inputs.parameters)),
    allCalls(spec).each((call) => holdText(call.arguments.parameters)),
  ],
  fixtures: [
    flags("a list", workflow(given(["eu"])), "spec.arguments.parameters[a].value: is a list or a map"),
    flags(
      "a step's map",
      withSteps({ name: "a", ...given({ region: "eu" }) }),
      "steps[a].arguments.parameters[a].value",
    ),
    flags(
      "a default",
      withTemplate({ container, inputs: { parameters: [{ name: "a", default: [] }] } }),
      "inputs.parameters[a].default",
    ),
    passes("JSON text", workflow(given('["eu"]'))),
    passes("a number", workflow(given(3))),
  ],
});
