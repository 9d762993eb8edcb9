import { definePack, shapeRules } from "vapsmith";
import { callRules } from "./calls.ts";
import { cronRules } from "./cron.ts";
import { dagRules } from "./dags.ts";
import { workflowDefaults } from "./defaults.ts";
import { workflowKinds } from "./kinds.ts";
import { variableRules } from "./variables.ts";
import { Workflow } from "./workflow.ts";

export const argoWorkflows = definePack({
  name: "argo-workflows",
  description: "What `argo lint` refuses, and what it lets through that breaks later.",
  covers: "Argo Workflows 3.7 and 4.1",
  skippable: true,
  createOnly: [Workflow],
  siteLists: workflowDefaults,
  settings: {
    version: { description: "Admit the fields of this version of Argo Workflows only.", values: ["any", "3.7", "4.1"] },
  },
  rules: ({ version }) => [
    ...shapeRules(Object.values({ ...workflowKinds(version === "any" ? undefined : version) })),
    ...cronRules,
    ...callRules,
    ...dagRules,
    ...variableRules,
  ],
});
