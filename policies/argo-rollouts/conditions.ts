import { allOf, anyOf, flags, forbid, has, isSet, listOf, msg, not, passes, rule, untyped, when } from "vapsmith";
import type { Bool, Check, List, Str } from "vapsmith";
import { metrics } from "./kinds.ts";
import { TAG, job, withMetric } from "./samples.ts";
import type { Metric } from "./shapes.generated.ts";

const source = "utils/evaluate/evaluate.go, EvalCondition";

const NAME = String.raw`[\pL_$][\pL\d_$]*`;
const WORDS =
  "result|true|false|nil|and|or|not|in|matches|contains|startsWith|endsWith|as(Int|Float)|is(NaN|Inf|Nil)|default";

/** All that expr can read. It refuses a name that is not defined, even where it would not be evaluated. */
const TOKENS = [
  String.raw`"(\\.|[^"\\])*"|'(\\.|[^'\\])*'|\x60[^\x60]*\x60`,
  String.raw`\w*{{[^}]*}}[\w=]*`,
  // A field, then a function or the key of a map.
  String.raw`([.]\s*|#)${NAME}|${NAME}\s*[(:]`,
  String.raw`(${WORDS}|\d[\d_]*(e\d*)?|0[xob]\w+)\b`,
  String.raw`[=!<>]=|&&|[-+*/%^<>!?:|#,.()[\]{}\s]`,
];
const READABLE = `^(${TOKENS.join("|")})*$`;

/** An operator that lacks a side, or a number alone. */
const INCOMPLETE = /^\s*([<>=&|]|[\d.]+\s*$)|([-+*/%<>=&|]|\s(and|or))\s*$/;

/** Variables, branches, comments, bytes, `$env` and rare forms of numbers and spaces can make other text valid. */
const NOT_JUDGED = String.raw`\b(let|if|[bB]["'])|;|/[/*]|[$]env|\dE|0[XOB]|[^\PZ ]|[\v\x85]`;

function isFaulty(condition: Str): Bool {
  const isUnbalanced = condition
    .findAll("[([]")
    .size()
    .neq(condition.findAll(String.raw`[)\]]`).size());
  return anyOf(
    not(condition.matches(READABLE)),
    condition.matches(INCOMPLETE),
    allOf(isUnbalanced, not(condition.matches("[\"'`]"))),
  ).and(not(condition.matches(NOT_JUDGED)));
}

const conditionsAreReadable = (all: List<Metric>, isJudged: (metric: Metric) => Bool): Check =>
  all.each((metric) =>
    when(
      isJudged(metric),
      listOf("successCondition", "failureCondition").each((field) => {
        const condition = untyped(metric).get(field).asString();
        return forbid(
          isFaulty(condition),
          msg`"${condition}" cannot be evaluated; compare result by ==, >= or the like, with text in quotes`,
          condition,
        );
      }),
    ),
  );

/** A plugin need not evaluate conditions, and a web metric does not for an answer that is no JSON. */
const mayEvaluate = ({ provider }: Metric): Bool =>
  has(provider.plugin).or(has(provider.web).and(not(isSet(provider.web.jsonPath))));

const prometheus = (successCondition: string): object => withMetric({ successCondition, provider: { prometheus: {} } });
const faulty = (provider: object): object => withMetric({ failureCondition: "result = 1", provider });
const web = { url: "https://example.com" };

const condition = rule({
  id: "an-condition",
  description: "A metric's conditions have no unknown name, unknown operator, missing operand or open bracket.",
  source,
  on: metrics,
  check: (all) =>
    conditionsAreReadable(all, (metric) =>
      not(mayEvaluate(metric), has(metric.provider.job), has(metric.provider.kayenta)),
    ),
  fixtures: [
    ...[
      "result[0] = 1",
      "result[0] => 0.95",
      `result[0] =< ${TAG}`,
      "results[0] > 1",
      "result == OK",
      "result.error-rate < 1",
      "result > 1 AND result < 2",
      "result[0] < 500ms",
      "result[0] > 95%",
      ">= 0.95",
      "0.95",
      'result == "ok',
      "len(result > 0",
    ].map((text) => flags(text, prometheus(text), `successCondition: "${text}" cannot`)),
    flags("a web metric of JSON", faulty({ web: { ...web, jsonPath: "{$.a}" } }), "failureCondition: "),
    ...[
      "",
      "len(result) == 0 || isNaN(result[0]) or result[0] >= 1e-3\n",
      "all(result, {# < .5 && #index != 0x1F}) ? true : false",
      "result?.état['error-rate'] not in [1_000, nil] && any(result.items, .ok)",
      `result matches "\\"(=" and result != '=)'`,
      `default(result, 0) <= {{ args.n }} && result.p${TAG} > 0`,
      TAG,
      "result == {code: 1}",
      "let most = 1; result < most",
      "result < 1 // at most one",
      "result\u00a0< 1E3;",
    ].map((text) => passes(JSON.stringify(text), prometheus(text))),
    passes("a job, which has no result", faulty(job())),
    passes("Kayenta, which has thresholds", faulty({ kayenta: { address: web.url } })),
    passes("a web metric that may get plain text", faulty({ web })),
    passes("a plugin", faulty({ plugin: { "example/a": {} } })),
  ],
});

const conditionIfEvaluated = rule({
  id: "an-condition-if-evaluated",
  description: "The conditions of a plugin or of a web metric without jsonPath, which may go unused, can be read too.",
  severity: "warn",
  source,
  on: metrics,
  check: (all) => conditionsAreReadable(all, mayEvaluate),
  fixtures: [
    flags("a web metric", faulty({ web }), 'failureCondition: "result = 1" cannot'),
    ...["> 1", "len(result"].map((successCondition) =>
      flags(successCondition, withMetric({ successCondition, provider: { plugin: { "example/a": {} } } }), "cannot"),
    ),
    ...['result == "("', "let a = result; a"].map((successCondition) =>
      passes(successCondition, withMetric({ successCondition })),
    ),
    passes("a job", faulty(job())),
    passes("what is denied", faulty({ web: { ...web, jsonPath: "{$.a}" } }), { despite: ["an-condition"] }),
  ],
});

export const conditionRules = [condition, conditionIfEvaluated];
