import { check, flags, msg, passes, rule } from "vapsmith";
import { cronWorkflow } from "./samples.ts";
import { CronWorkflow } from "./workflow.ts";

const cronNameLength = rule({
  id: "cron-name-length",
  description: "A CronWorkflow's name has at most 52 characters, or it is stored and never runs.",
  source: "workflow/validate/validate.go",
  on: CronWorkflow,
  check: ({ metadata: { name } }) => check(name.size().lte(52), msg`has ${name.size()} characters; shorten it to 52`),
  fixtures: [
    flags("53 characters", cronWorkflow({}, "a".repeat(53)), "metadata.name: has 53 characters"),
    passes("52 characters", cronWorkflow({}, "a".repeat(52))),
  ],
});

export const cronRules = [cronNameLength];
