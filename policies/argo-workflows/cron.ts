import {
  allOf,
  anyOf,
  check,
  choose,
  dictOf,
  flags,
  forbid,
  isSet,
  listOf,
  msg,
  passes,
  rule,
  when,
  type Bool,
  type Check,
  type Int,
  type List,
  type Str,
} from "vapsmith";
import { cronWorkflow } from "./samples.ts";
import type { CronWorkflowSpec } from "./shapes.generated.ts";
import { isTimeZone } from "./time-zones.ts";
import { CronWorkflow, oneOf } from "./workflow.ts";

const scheduled = (...schedules: string[]): object => cronWorkflow({ schedules });

const schedulesOf = (spec: CronWorkflowSpec): List<Str> => spec.schedules.concat(listOf(spec.schedule).filter(isSet));

const hasZone = (schedule: Str): Bool => schedule.matches(/^(CRON_)?TZ=/);
const withoutZone = (schedule: Str): Str => choose(hasZone(schedule), schedule.after(" ").trim(), schedule);

const cronNameLength = rule({
  id: "cron-name-length",
  description: "A CronWorkflow's name has at most 52 characters, or it is stored and never runs.",
  source: "workflow/validate/validate.go: CronWorkflow",
  on: CronWorkflow,
  essential: true,
  check: ({ metadata: { name } }) => check(name.size().lte(52), msg`has ${name.size()} characters; shorten it to 52`),
  fixtures: [
    flags("53 characters", cronWorkflow({}, "a".repeat(53)), "metadata.name: has 53 characters"),
    passes("52 characters", cronWorkflow({}, "a".repeat(52))),
  ],
});

const cronScheduleRequired = rule({
  id: "cron-schedule-required",
  description: "A CronWorkflow has a schedule, or it never runs.",
  source: "workflow/validate/validate.go: CronWorkflow",
  on: CronWorkflow,
  check: ({ spec }) => check(anyOf(isSet(spec.schedules), isSet(spec.schedule)), "needs at least one schedule"),
  fixtures: [
    flags("an empty list", scheduled(), "spec.schedules: needs at least one schedule"),
    passes("a list", scheduled("0 * * * *")),
    passes("the single schedule of 3.7", cronWorkflow({ schedules: [], schedule: "0 * * * *" })),
  ],
});

const cronScheduleExclusive = rule({
  id: "cron-schedule-exclusive",
  description: "A CronWorkflow does not have both `schedule` and `schedules`.",
  source: "workflow/validate/validate.go: ValidateCronWorkflow (3.7)",
  on: CronWorkflow,
  check: ({ spec }) =>
    forbid(allOf(isSet(spec.schedule), isSet(spec.schedules)), "cannot stand beside schedules; move it into that list"),
  fixtures: [
    flags("both", cronWorkflow({ schedule: "0 0 * * *" }), "spec.schedule: cannot stand beside schedules"),
    passes("an empty schedule", cronWorkflow({ schedule: "" })),
    passes("an empty list", cronWorkflow({ schedule: "0 0 * * *", schedules: [] })),
  ],
});

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const DAYS = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"];
const DESCRIPTORS = ["@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly"];

const FIELDS = [
  { name: "minute", limits: "0-59", numbers: "[1-5]?[0-9]", names: [] },
  { name: "hour", limits: "0-23", numbers: "1?[0-9]|2[0-3]", names: [] },
  { name: "day of the month", limits: "1-31", numbers: "[12]?[1-9]|[123]0|31", names: [] },
  { name: "month", limits: "1-12", numbers: "[1-9]|1[0-2]", names: MONTHS },
  { name: "day of the week", limits: "0-6, from Sunday", numbers: "[0-6]", names: DAYS },
];

/** What lies between the white space of Go's `strings.Fields`. */
const FIELD = String.raw`[^\s\v\x85\pZ]+`;

function checkFields(schedule: Str, fields: List<Str>): Check[] {
  return FIELDS.map(({ name, limits, numbers, names }, position) => {
    const field = fields.at(position);
    const value = `(${[`[+]?0*(${numbers})`, ...names].join("|")})`;
    // The parser ignores what follows a wildcard and a hyphen.
    const item = `([*?](-[^,/]*)?|${value}(-${value})?)(/[+]?0*[1-9][0-9]*)?`;
    return check(
      field.plus(",").matches(`(?i)^((${item})?,)*$`),
      msg`"${field}" in "${schedule}" is no ${name} (${limits})`,
      schedule,
    );
  });
}

const cronScheduleSyntax = rule({
  id: "cron-schedule-syntax",
  description: "A schedule is five cron fields or a descriptor such as `@daily`.",
  source: "github.com/robfig/cron/v3 parser.go: ParseStandard",
  on: CronWorkflow,
  check: ({ spec }) =>
    schedulesOf(spec)
      .map(withoutZone)
      .shared("schedules")
      .each((schedule) => {
        const fields = schedule.findAll(FIELD);
        const isInterval = allOf(schedule.startsWith("@every "), schedule.after(" ").isDuration());
        const hasFiveFields = allOf(fields.size().eq(5), schedule.startsWith("@").not());
        return [
          when(hasFiveFields, checkFields(schedule, fields)),
          check(
            anyOf(hasFiveFields, schedule.in(DESCRIPTORS), isInterval),
            msg`"${schedule}" is neither five fields (minute, hour, day, month, weekday) nor a descriptor such as @daily or @every 1h`,
          ),
        ];
      }),
  fixtures: [
    ...["", "* * * *", "0 0 * * * *", "@reboot", "@every 1d", "@every", "@each 1h", "@a b c d e"].map((schedule) =>
      flags(`"${schedule}"`, scheduled(schedule), `"${schedule}" is neither five fields`),
    ),
    flags("values past the limits", scheduled("60 24 32 13 7"), [
      '"60" in "60 24 32 13 7" is no minute (0-59)',
      "is no hour",
      "is no day of the month",
      "is no month",
      "is no day of the week",
    ]),
    flags("values below the limits", scheduled("0 0 0 0 0"), ["is no day of the month", "is no month"]),
    flags("a step of 0", scheduled("*/0 * * * *"), "is no minute"),
    flags("another cron's extension", scheduled("0 0 L * *"), "is no day of the month"),
    flags("a long name", scheduled("0 0 * * monday"), "is no day of the week"),
    flags("a fault after a zone", scheduled("TZ=UTC 61 * * * *"), "is no minute"),
    flags("the single schedule of 3.7", cronWorkflow({ schedules: [], schedule: "daily" }), 'spec.schedule: "daily"'),
    passes("the limits", scheduled("0 0 1 1 0", "59 23 31 12 6", "0 19 10,20,29,30 10 ?")),
    passes("lists, ranges, steps and names", scheduled("*/15 9-17/2 1,15 JAN-Jun mon-fri", "5/100 * * * *")),
    passes("what the parser overlooks", scheduled(" 00  +007\t1,,2, *-3\u00a0* ")),
    passes("descriptors", scheduled(...DESCRIPTORS, "@every 1h30m")),
    passes("a zone", scheduled("CRON_TZ=Asia/Tokyo 0 6 * * *", "TZ=UTC  @daily")),
    passes("an empty single schedule", cronWorkflow({ schedule: "" })),
  ],
});

const NUMBERS = dictOf(
  Object.fromEntries([
    ...MONTHS.map((month, index) => [month, index + 1] as const),
    ...DAYS.map((day, index) => [day, index] as const),
  ]),
);
const isValue = (word: Str): Bool => anyOf(word.isInteger(), NUMBERS.has(word));
const numberOf = (word: Str): Int => choose(word.isInteger(), word.toInt(), NUMBERS.get(word));

const cronRangeOrder = rule({
  id: "cron-range-order",
  description: "No range of a schedule starts after it ends.",
  source: "github.com/robfig/cron/v3 parser.go: getRange",
  on: CronWorkflow,
  check: ({ spec }) =>
    schedulesOf(spec)
      .map(withoutZone)
      .shared("schedules")
      .flatMap((schedule) => schedule.lower().findAll(/\w+-\+?\w+/))
      .each((range) => {
        const [start, end] = [range.before("-"), range.after("-")];
        return forbid(
          allOf(numberOf(start).gt(numberOf(end)), isValue(end)),
          msg`the range ${range} starts after it ends; split it in two, such as 22-23,0-5 or sat,sun`,
        );
      }),
  fixtures: [
    flags("hours across midnight", scheduled("0 22-5 * * *"), "spec.schedules[0]: the range 22-5 starts after it ends"),
    flags("a week that ends on Sunday", scheduled("0 0 * * MON-SUN"), "the range mon-sun"),
    flags("a name and a number", scheduled("0 0 * 1,dec-11/2 *"), "the range dec-11"),
    passes("ranges in order", scheduled("9-10 5-5 * jan-1,feb-dec sun-sat")),
    passes("an end that is no value", scheduled("0 0 * * mon-fry"), { despite: ["cron-schedule-syntax"] }),
    passes("a hyphen in a zone", scheduled("TZ=Etc/GMT-0 0 0 * * *")),
  ],
});

const cronTimezone = rule({
  id: "cron-timezone",
  description: "A time zone is one of the IANA database.",
  source: "workflow/validate/validate.go: CronWorkflow",
  on: CronWorkflow,
  check: ({ spec }) =>
    listOf(spec.timezone)
      .concat(
        schedulesOf(spec)
          .filter(hasZone)
          .map((schedule) => schedule.before(" ").after("=")),
      )
      .each((zone) =>
        check(
          anyOf(zone.in(["", "UTC", "Local"]), isTimeZone(zone)),
          msg`no time zone named "${zone}"; use an IANA name, such as Europe/Paris`,
        ),
      ),
  fixtures: [
    ...[
      "Europe/Pariss",
      "europe/paris",
      "Asia/Paris",
      "PST",
      "UTC+2",
      "Etc/GMTT1",
      "Mars/",
      "Europe/Paris Podgorica",
      "Europe/posix/Paris",
    ].map((timezone) => flags(timezone, cronWorkflow({ timezone }), `spec.timezone: no time zone named "${timezone}"`)),
    flags("in a schedule", scheduled("CRON_TZ=Mars/Olympus 0 0 * * *"), 'no time zone named "Mars/Olympus"'),
    ...[
      "",
      "UTC",
      "Local",
      "Europe/Paris",
      "US/Pacific",
      "Asia/Calcutta",
      "Etc/GMT+1",
      "America/Indiana/Knox",
      "EST5EDT",
      "posix/Europe/Paris",
    ].map((timezone) => passes(`"${timezone}"`, cronWorkflow({ timezone }))),
    passes("in a schedule", scheduled("TZ=Asia/Kolkata 0 0 * * *", "a=b 0 * * *"), {
      despite: ["cron-schedule-syntax"],
    }),
  ],
});

const CONCURRENCY_POLICIES = ["Allow", "Forbid", "Replace"];

const cronConcurrencyPolicy = rule({
  id: "cron-concurrency-policy",
  description: "`concurrencyPolicy` is Allow, Forbid or Replace.",
  source: "workflow/validate/validate.go: CronWorkflow",
  on: CronWorkflow,
  check: ({ spec }) => oneOf(spec.concurrencyPolicy, CONCURRENCY_POLICIES),
  fixtures: [
    flags("lower case", cronWorkflow({ concurrencyPolicy: "forbid" }), '"forbid" is not one of Allow, Forbid, Replace'),
    ...["", ...CONCURRENCY_POLICIES].map((policy) =>
      passes(`"${policy}"`, cronWorkflow({ concurrencyPolicy: policy })),
    ),
  ],
});

const cronStartingDeadline = rule({
  id: "cron-starting-deadline",
  description: "`startingDeadlineSeconds` is not negative.",
  source: "workflow/validate/validate.go: CronWorkflow",
  on: CronWorkflow,
  check: ({ spec: { startingDeadlineSeconds: seconds } }) => check(seconds.gte(0), msg`${seconds} is negative`),
  fixtures: [
    flags("-1", cronWorkflow({ startingDeadlineSeconds: -1 }), "spec.startingDeadlineSeconds: -1 is negative"),
    passes("0", cronWorkflow({ startingDeadlineSeconds: 0 })),
  ],
});

export const cronRules = [
  cronNameLength,
  cronScheduleRequired,
  cronScheduleExclusive,
  cronScheduleSyntax,
  cronRangeOrder,
  cronTimezone,
  cronConcurrencyPolicy,
  cronStartingDeadline,
];
