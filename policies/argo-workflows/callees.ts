import { allOf, anyOf, check, choose, has, resolves, unless, type Check, type List, type Str } from "vapsmith";
import { defaultTemplates } from "./defaults.ts";
import type { Template, WorkflowSpec } from "./shapes.generated.ts";
import { allTemplates, callsOf, hasTag, notName, templateNames, type Call } from "./workflow.ts";

// The words that the rules about steps, tasks and hooks are written in.

export const allCalls = (spec: WorkflowSpec): List<Call> => allTemplates(spec).flatMap(callsOf);

/** `name` is empty or names a template, of the object or of the controller's defaults. */
export const namesTemplate = (name: Str, spec: WorkflowSpec): Check =>
  unless(anyOf(hasTag(name), name.in(defaultTemplates)), resolves(name, templateNames(spec), "template"));

/** The name of a step or task. Each tag in it may become any letters. */
export const isCallName = (name: Str): Check =>
  check(allOf(name.matches(/^(([a-zA-Z0-9]|{{.*}})-*)+$/), anyOf(name.size().lte(128), hasTag(name))), notName(name));

/** An absent value if the object has no such template. */
export const templateNamed = (name: Str, spec: WorkflowSpec): Template =>
  spec.templates.lookup((template) => template.name, name);

/** The template that a call runs; an absent value if it is in another object or is chosen by a tag. */
export const calleeOf = (call: Call, spec: WorkflowSpec): Template =>
  choose(has(call.inline), call.inline, templateNamed(call.template, spec));
