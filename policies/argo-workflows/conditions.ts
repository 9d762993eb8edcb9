import { allOf, anyOf, check, edit, flags, forbid, has, isSet, listOf, msg, not, passes, rule, when } from "vapsmith";
import type { Bool, Check, Str } from "vapsmith";
import { branches, denied, type RunRule } from "./certainty.ts";
import { LABEL_KEY, LABEL_VALUE } from "./labels.ts";
import { container, cronWorkflow, withSteps, withTasks, withTemplate } from "./samples.ts";
import { callsOf, CronWorkflow, hasTag, whereUsed } from "./workflow.ts";

// Argo's small languages. Each pattern reads from the start, and takes a tag for a word: it passes over what is quoted,
// and gives up at braces that are no plain tag.

const TAG = "{{[^{}]*}}";

const QUOTED = String.raw`['"](${TAG}|[^'"{\\]|\\.)*['"]|\[[^\]{]*\]`;
const skipping = (stops: string): string => String.raw`^(${TAG}|${QUOTED}|[^'"{[\\${stops}])*`;

/** What govaluate cannot parse. */
const UNPARSED = [
  // An operator or a character that it does not know
  String.raw`[\w\s)]=[^=~]`,
  "===|[=&|][-!]|[@#$;]",
  // A dot outside a number
  String.raw`\.[a-z]|\.\d+\.`,
  // Words with no operator between them, of which `in` is one
  String.raw`(\w|${TAG}|${QUOTED})\s+(and|or|AND|OR)\s+[\w'"({]`,
  String.raw`([^\WnN]|[^\WiI][nN])\s+([^\WiI]|[iI][^\WnN])`,
  // An open end
  String.raw`[=&|<>]\s*$|['"][^'"{]*$`,
].join("|");

/** Arithmetic on a bare word, or a field of one, which fails only if it is evaluated. */
const MISREAD = String.raw`\b[a-zA-Z]\w*[-/*.]|[-/][a-zA-Z]`;

/** After a bracket govaluate takes these words, but not as operators. */
const IGNORED = String.raw`\)\s*(and|or|AND|OR)\b`;

const failsAlways = (condition: Str): Bool =>
  condition.matches(`${skipping("")}(${UNPARSED})|${skipping("&|?:)")}(${MISREAD})`);

const refuseCondition = (isFaulty: Bool, condition: Str): Check =>
  forbid(
    isFaulty,
    msg`${condition} cannot be evaluated; quote each value that is not one word, compare with == and join with && or ||`,
    condition,
  );

const stepWhen = (condition: string): object => withSteps({ name: "a", when: condition });

const whenSyntax: RunRule = {
  id: "when-syntax",
  description: "The `when` of a step or task is an expression that Argo can evaluate.",
  source: "workflow/controller/steps.go: shouldExecute",
  check: (_, run) =>
    run.templates.each((template) =>
      callsOf(template).each(({ when: condition }) => {
        const isSure = allOf(
          failsAlways(condition),
          run.reaches(template),
          run.surely(() => not(branches(template))),
        );
        const isFaulty = run.denies || condition.matches(`${skipping("")}(${UNPARSED}|${MISREAD}|${IGNORED})`);
        return when(has(condition), refuseCondition(allOf(isFaulty, run.reports(isSure)), condition));
      }),
    ),
  fixtures: [
    ...[
      "'{{workflow.name}}' == pre-release",
      "{{workflow.name}} == /tmp/a",
      "{{workflow.name}} == v1.2",
      "a == a || {{workflow.name}} = b",
      "a === b",
      "a == a&&!(b == c)",
      "a == me@example",
      "steps.a.status == Failed",
      "a == 1.2.3",
      "'a' == 'a' and {{workflow.name}} == b",
      "{{workflow.name}} == hello world",
      "{{workflow.name}} ==",
      "'{{workflow.name}}' == 'a",
    ].map((condition) => flags(condition, stepWhen(condition), `steps[a].when: ${condition} cannot be evaluated`)),
    flags("a task", withTasks({ name: "a", when: "a == b-c" }), "tasks[a].when"),
    ...[
      "{{workflow.name}} == heads",
      `"{{workflow.name}}" != 'pre-release 1.2.3' && !(a == [b-c])`,
      "{{workflow.duration}} - 1.5 >= 2-1 || a =~ '^a.b$'",
      "a in ('a', 'b') || {{workflow.name}} == OR",
      "{{= workflow.name == 'a' and 1 in [1] }}",
      "{{= {'a-b': true}['a-b'] and true }}",
    ].map((condition) => passes(condition, stepWhen(condition))),
    passes("none", withSteps({ name: "a" })),
  ],
  warns: [
    flags("a word between brackets", stepWhen("(a == a) and (a == b)"), "cannot be evaluated"),
    flags("an operand that may not be evaluated", stepWhen("a == a || a == b-c"), "cannot be evaluated"),
    flags(
      "a task that may be left out",
      withTasks({ name: "a" }, { name: "b", depends: "a.Failed", when: "a = b" }),
      "cannot be evaluated",
    ),
  ],
};

export const cronWhenSyntax = rule({
  id: "cron-when-syntax",
  description: "A CronWorkflow's `when` is an expression that Argo can evaluate, or every tick fails.",
  source: "workflow/cron/operator.go: shouldExecute",
  on: CronWorkflow,
  check: ({ spec }) => refuseCondition(failsAlways(spec.when), spec.when),
  fixtures: [
    flags("a bare word", cronWorkflow({ when: "'{{cronworkflow.name}}' != old-job" }), "spec.when: '{{"),
    passes("a quoted one", cronWorkflow({ when: "'{{cronworkflow.name}}' != 'old-job'" })),
  ],
});

/** In expr, a step's or a parameter's name after a dot, with a hyphen that makes it a subtraction. */
export const HYPHENATED = String.raw`((steps|tasks)\.\w+-|(inputs|outputs|workflow)\.(parameters|artifacts)\.\w+-[a-zA-Z])`;

const EXPR_SKIPPED = String.raw`('[^'\\]*'|"[^"\\]*"|[^'"{}\x60])*`;
const HYPHEN_IN_EXPR = String.raw`${EXPR_SKIPPED}(^|[^'"{}\x60.\w])(\w+(\.\w+|\['[^']*'\])\.)?${HYPHENATED}`;

const returning = (valueFrom: object): object =>
  withTemplate({
    steps: [[{ name: "count-rows", template: "run" }]],
    outputs: { parameters: [{ name: "a", valueFrom }] },
  });

const expressionHyphenFails: RunRule = {
  id: "expression-hyphen-fails",
  description: "A `when` or an output's expression reads a name with a hyphen in brackets, or the hyphen subtracts.",
  source: "util/template/expression_template.go",
  // The warning is expression-hyphen.
  check: (spec, run) =>
    spec.templates.each((template) => {
      const { parameters, artifacts } = template.outputs;
      const tags = callsOf(template)
        .filter((call) => has(call.when))
        .flatMap((call) => call.when.findAll(/{{ *=[^{}]*}}/).map((tag) => tag.after("=")))
        .onlyIf(run.surely(() => not(branches(template))));
      return tags
        .concat(
          parameters
            .filter(({ valueFrom }) => not(has(valueFrom.default)))
            .map(({ valueFrom }) => valueFrom.expression),
          artifacts.map(({ fromExpression }) => fromExpression),
        )
        .each((expression) =>
          forbid(
            allOf(expression.matches(`^${HYPHEN_IN_EXPR}`), not(expression.contains("let ")), run.reaches(template)),
            msg`${expression.find(`${HYPHENATED}[-\\w]*`)} reads as a subtraction; put the name in brackets, as in steps['a-b']`,
          ),
        );
    }),
  fixtures: [
    flags("a step", stepWhen("{{=steps.count-rows.status != '0'}}"), "steps[a].when: steps.count-rows reads as a"),
    flags("an input", stepWhen("{{= 'a' == inputs.parameters.page-size }}"), "inputs.parameters.page-size"),
    flags("an output", stepWhen("{{= steps['a'].outputs.parameters.row-count > 1 }}"), "outputs.parameters.row-count"),
    flags("an output's expression", returning({ expression: "steps.count-rows.status" }), "valueFrom.expression"),
    flags(
      "an output artifact's",
      withTemplate({
        dag: { tasks: [{ name: "a-b", template: "run" }] },
        outputs: { artifacts: [{ name: "a", fromExpression: "true ? tasks.a-b.outputs.artifacts.c : nil" }] },
      }),
      "fromExpression: tasks.a-b",
    ),
    ...[
      "{{= steps['count-rows'].status != 'steps.a-b' }}",
      "{{= fromJSON('{}').steps.count-1 > 0 }}",
      "{{= let steps = fromJSON('[]'); steps.count-1 > 0 }}",
    ].map((condition) => passes(condition, stepWhen(condition))),
    passes("an output with a default", returning({ expression: "steps.count-rows.status", default: "a" })),
    passes(
      "a task that may be left out",
      withTasks({ name: "a-b" }, { name: "c", depends: "a-b.Failed", when: "{{= tasks.a-b.status == 'a' }}" }),
    ),
  ],
};

const inner = (anchored: string): string => anchored.slice(1, -1);
const [KEY, VALUE] = [inner(LABEL_KEY), inner(LABEL_VALUE)];
const REQUIREMENT = String.raw`(!\s*${KEY}|${KEY}(\s*([=!]?=\s*${VALUE}|[<>]\s*\d+)|\s+(not)?in\s*\([-\w.,\s]*\))?)`;

const isSelector = (condition: Str): Bool =>
  anyOf(
    condition.plus(",").matches(String.raw`^(\s*${REQUIREMENT}\s*,)+$|^\s*,$`),
    allOf(hasTag(condition), not(condition.matches(`^(${TAG}|[^{])*(['"&|#[]|[<>]=)`))),
  );

const waiting = (resource: object, fields: object = {}): object =>
  withTemplate({ resource: { action: "get", flags: ["job", "a"], ...resource }, ...fields });

const resourceCondition: RunRule = {
  id: "resource-condition",
  description: "A resource's `successCondition` and `failureCondition` are label selectors, and `delete` has neither.",
  source: "workflow/executor/resource.go: WaitResource",
  check: (_, run) =>
    run.templates.each((template) => {
      const { action, successCondition, failureCondition } = template.resource;
      return when(
        allOf(has(template.resource), run.reports(run.reaches(template))),
        listOf(successCondition, failureCondition).each((condition) =>
          whereUsed(
            condition,
            check(
              isSelector(condition),
              msg`${condition} is no label selector; write it like status.phase == Done, status.failed > 3, without quotes`,
            ),
          ),
        ),
        forbid(
          allOf(
            action.eq("delete"),
            anyOf(successCondition.plus(failureCondition).matches("^[^{]"), isSet(template.outputs.parameters)),
          ),
          "delete takes no successCondition, failureCondition or output parameters",
        ),
      );
    }),
  fixtures: [
    ...[
      'status.phase == "Done"',
      "status.succeeded >= 1",
      "status.ready > 0.5",
      "status.a == b && status.c == d",
      "status.conditions[0].type == Ready",
      "status.conditions.#(type==Ready).status == True",
      "status.message == all done",
      "status.phase == Done,",
      "status.phase == '{{workflow.name}}'",
    ].map((condition) =>
      flags(condition, waiting({ successCondition: condition }), `successCondition: ${condition} is no label selector`),
    ),
    flags("a failure", waiting({ failureCondition: "status.phase in Failed" }), "resource.failureCondition"),
    flags("a deletion", waiting({ action: "delete", failureCondition: "a" }), "action: delete takes no"),
    flags(
      "a deletion's output",
      waiting({ action: "delete" }, { outputs: { parameters: [{ name: "a", valueFrom: { jsonPath: "{.a}" } }] } }),
      "delete takes no",
    ),
    ...[
      "",
      "status.succeeded > 0,status.phase!=Failed\n",
      "status.phase in (Done, Skipped), !status.error, status.conditions.0.type, a=",
      "status.phase == {{= workflow.name == 'a' ? 'b' : 'c' }}",
    ].map((successCondition) => passes(JSON.stringify(successCondition), waiting({ successCondition }))),
    passes("a plain deletion", waiting({ action: "delete" })),
  ],
};

const memoized = (key: string, cache: object = { configMap: { name: "cache" } }): object =>
  withTemplate({ container, memoize: { key, maxAge: "1h", cache } });

const memoizeKey: RunRule = {
  id: "memoize-key",
  description: "A memoization key is made of letters, digits and hyphens, and its cache names a ConfigMap.",
  source: "workflow/controller/cache/configmap_cache.go: load",
  check: (spec, run) =>
    run.templates.each((template) => {
      const { key, cache } = template.memoize;
      return when(
        allOf(not(has(spec.templateDefaults.memoize)), run.reports(run.reaches(template))),
        whereUsed(
          template.memoize,
          forbid(
            key.matches(`^(-|$|(${TAG}|[^{])*[^-a-zA-Z0-9{])`),
            msg`"${key}" is no cache key; use letters, digits and "-", and no "-" first`,
          ),
          check(isSet(cache.configMap.name), "is required"),
        ),
      );
    }),
  fixtures: [
    ...["a_b", "a.b", "-a", "", "{{workflow.name}}/{{workflow.uid}}"].map((key) =>
      flags(`"${key}"`, memoized(key), `memoize.key: "${key}" is no cache key`),
    ),
    flags("no ConfigMap", memoized("a", {}), "cache.configMap.name: is required"),
    ...["Rows-1", "{{workflow.name}}-a", "{{= toJson({a: 1}) | len() }}"].map((key) => passes(key, memoized(key))),
    passes("templateDefaults", edit(memoized("a", {}), { "spec.templateDefaults.memoize.cache.configMap.name": "a" })),
  ],
};

export const conditionRules = [whenSyntax, resourceCondition, memoizeKey];

export const expressionHyphenDenial = denied(expressionHyphenFails);
