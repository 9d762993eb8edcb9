import {
  allOf,
  anyOf,
  check,
  choose,
  has,
  not,
  resolves,
  unless,
  type Bool,
  type Check,
  type List,
  type Str,
} from "vapsmith";
import { defaultTemplates } from "./defaults.ts";
import type { Template, WorkflowSpec } from "./shapes.generated.ts";
import {
  allTemplates,
  callsOf,
  hasTag,
  NAME,
  notName,
  templateNames,
  validatedTemplates,
  type Call,
} from "./workflow.ts";

// The words that the rules about steps, tasks and hooks are written in.

export const allCalls = (spec: WorkflowSpec): List<Call> => allTemplates(spec).flatMap(callsOf).shared("calls");

export const validatedCalls = (spec: WorkflowSpec): List<Call> =>
  validatedTemplates(spec).flatMap(callsOf).shared("calls");

/**
 * `name` has a tag that Argo may replace before it checks the steps or tasks of `template`. It knows no items and no
 * outputs by then, but it skips most inline templates, whose tags the calls around them replace.
 */
export const isFilledIn = (name: Str, template: Template): Bool =>
  allOf(hasTag(name), anyOf(not(name.matches(/{{ *(item|steps|tasks)/)), template.name.isEmpty()));

/** `name` is empty or names a template, of the object or of the controller's defaults. */
export const namesTemplate = (name: Str, spec: WorkflowSpec): Check =>
  unless(name.in(defaultTemplates), resolves(name, templateNames(spec), "template"));

/** The name of a step or task of `template`. Each tag in it may become any letters. */
export const isCallName = (name: Str, template: Template): Check =>
  check(
    anyOf(name.matches(NAME), allOf(isFilledIn(name, template), name.matches(/^(([a-zA-Z0-9]|{{.*}})-*)+$/))),
    notName(name),
  );

/** An absent value if the object has no such template. */
export const templateNamed = (name: Str, spec: WorkflowSpec): Template =>
  spec.templates.lookup((template) => template.name, name);

/** The template that a call runs; an absent value if it is in another object or is chosen by a tag. */
export const calleeOf = (call: Call, spec: WorkflowSpec): Template =>
  choose(has(call.inline), call.inline, templateNamed(call.template, spec));
