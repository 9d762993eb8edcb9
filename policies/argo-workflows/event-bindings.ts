import { allOf, anyOf, check, flags, forbid, has, isSet, listOf, msg, not, passes, rule, when } from "vapsmith";
import { LABEL_KEY, checkLabelKey } from "./labels.ts";
import { WorkflowEventBinding } from "./shapes.generated.ts";
import { PARAMETER_NAME, notParameterName } from "./workflow.ts";

// Nothing validates a binding before an event arrives. Its CRD always has a schema, so it needs no shape rules.

const source = "server/event/dispatch/operation.go: dispatch";

const binding = (submit: object | null, selector = "true", name = "sample"): object => ({
  apiVersion: "argoproj.io/v1alpha1",
  kind: "WorkflowEventBinding",
  metadata: { name },
  spec: { event: { selector }, ...(submit && { submit: { workflowTemplateRef: { name: "shared" }, ...submit } }) },
});
const passing = (parameter: object): object => binding({ arguments: { parameters: [{ name: "a", ...parameter }] } });

/** A string or a comment; a word with what makes it a field, a call or a key; a comparison; or the start of a tag. */
const TOKEN = String.raw`(?s)[bB]?('(\\.|[^'\\])*'|"(\\.|[^"\\])*")|\x60[^\x60]*\x60|//[^\n]*|/\*.*?\*/|([.#$]\s*)?[\w$\pL]+(\s*[(:])?|[=!<>]+|{{`;
const VARIABLES = ["payload", "metadata", "discriminator", "namespace"];
const WORDS = "true false nil and or not in matches contains startsWith endsWith if else sprig".split(" ");

const bindingExpression = rule({
  id: "binding-expression",
  description: "A binding's selector, parameters and metadata are expressions over the event, or it starts nothing.",
  source,
  on: WorkflowEventBinding,
  check: ({ spec: { event, submit } }) => {
    const { name, generateName, labels, annotations } = submit.metadata;
    return listOf(event.selector, name, generateName)
      .concat(
        labels.values(),
        annotations.values(),
        submit.arguments.parameters.map(({ valueFrom }) => valueFrom.event),
      )
      .each((expression) => {
        const stray = expression
          .findAll(TOKEN)
          .find((token) => allOf(token.matches(/^([a-zA-Z_]\w*|=|===|{{)$/), not(token.in([...VARIABLES, ...WORDS]))));
        return forbid(
          allOf(isSet(stray), not(expression.matches(/\blet\s/))),
          msg`"${stray}" means nothing in the expression ${expression}; quote text, compare with ==, and write a name with a hyphen as payload['a-b']`,
          expression,
        );
      });
  },
  fixtures: [
    ...Object.entries({
      "metadata.x-event == ['push']": "event",
      "discriminator == upload": "upload",
      "body.action == 'a'": "body",
      "payload.a = 1": "=",
      "{{payload.a}}": "{{",
    }).map(([selector, stray]) => flags(selector, binding({}, selector), `selector: "${stray}" means nothing`)),
    flags("a parameter", passing({ valueFrom: { event: "payload.run-id" } }), 'valueFrom.event: "id" means nothing'),
    flags(
      "plain text as metadata",
      binding({ metadata: { name: "job", generateName: "job-", labels: { a: "b" }, annotations: { a: "c" } } }),
      ["metadata.name", "metadata.generateName", "labels.a", "annotations.a"],
    ),
    ...[
      `metadata["x-event"] == ['it\\'s'] && payload?.a != nil and not (namespace in ["a-b"])`,
      "payload.a-1 >= payload.b-len(payload.größe) // a comment",
      "any(payload.items, {#.a startsWith `b` || .c == 1e3}) ? {a: true}.a : $env.discriminator == ''",
      "let a = payload.a; a > 1",
    ].map((selector) => passes(selector, binding({}, selector))),
    passes("quoted metadata", binding({ metadata: { name: "'job-' + sprig.lower(payload.id)" } })),
  ],
});

const bindingComplete = rule({
  id: "binding-complete",
  description: "A binding has a selector, names a template, and takes each parameter from `valueFrom.event`.",
  source,
  on: WorkflowEventBinding,
  check: ({ spec: { event, submit } }) => [
    check(isSet(event.selector.trim()), 'is required; "true" selects every event'),
    when(has(submit), check(isSet(submit.workflowTemplateRef.name), "is required")),
    submit.arguments.parameters.each(({ valueFrom }) =>
      check(isSet(valueFrom.event), `is required, as a binding reads no other source; write a constant as '"text"'`),
    ),
  ],
  fixtures: [
    flags("no selector", binding({}, " "), "spec.event.selector: is required"),
    flags("no template", binding({ workflowTemplateRef: {} }), "submit.workflowTemplateRef.name: is required"),
    flags("a value", passing({ value: "b" }), "parameters[a].valueFrom.event: is required"),
    flags("another source", passing({ valueFrom: { expression: "'b'" } }), "valueFrom.event: is required"),
    passes("an event", passing({ valueFrom: { event: "payload.a" } })),
    passes("nothing to submit", binding(null)),
  ],
});

const bindingNames = rule({
  id: "binding-names",
  description: "A binding's name fits in a label, and its parameters and labels have names that a Workflow can have.",
  source,
  on: WorkflowEventBinding,
  check: ({ metadata: { name }, spec: { submit } }) => [
    check(anyOf(name.size().lte(63), not(has(submit))), msg`has ${name.size()} characters; shorten it to 63`),
    submit.arguments.parameters.each((each) => check(each.name.matches(PARAMETER_NAME), notParameterName(each.name))),
    submit.metadata.labels.keys().each((key) => checkLabelKey(key, LABEL_KEY)),
  ],
  fixtures: [
    flags("64 characters", binding({}, "true", "a".repeat(64)), "metadata.name: has 64 characters"),
    flags("a parameter", passing({ name: "a.b", valueFrom: { event: "1" } }), '"a.b" is no valid name'),
    flags("a label", binding({ metadata: { labels: { "a b": "'c'" } } }), '"a b" is no label key'),
    passes("63 characters", binding({ metadata: { labels: { a: "'c'" } } }, "true", "a".repeat(63))),
    passes("a parameter", passing({ valueFrom: { event: "1" } })),
    passes("a long name that labels nothing", binding(null, "true", "a".repeat(64))),
  ],
});

export const eventBindingRules = [bindingExpression, bindingComplete, bindingNames];
