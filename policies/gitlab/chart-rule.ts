import { edit, passes, rule, unless } from "vapsmith";
import type { Checks, Fixture, Rule, Severity } from "vapsmith";
import { Chart, type Release } from "./chart.ts";
import { GitLab } from "./shapes.generated.ts";

interface ChartRule {
  readonly id: string;
  readonly description: string;
  readonly severity?: Severity;
  /** The file in the chart that makes the check. */
  readonly source: string;
  /** The first release that is known to make the check. */
  readonly since?: Release;
  /** The first release that is no longer known to make it. */
  readonly before?: Release;
  readonly check: (chart: Chart) => Checks;
  /** The first one flags. It is repeated for the releases on either side of the range, where it has to pass. */
  readonly fixtures: readonly [Fixture, ...Fixture[]];
}

const OLDEST_KNOWN: Release = "5.0";
/** From here on only parts of the chart are known, so checks and defaults that may have changed end here. */
export const FIRST_UNREAD: Release = "9.11";

/** A rule on `spec.chart.values` that applies only to the releases of the chart that it is known for. */
export function chartRule({ since = OLDEST_KNOWN, before, check, fixtures, ...definition }: ChartRule): Rule {
  const outside = [`${releaseBefore(since)}.9`, ...(before === undefined ? [] : [`${before}.0`])];
  return rule({
    ...definition,
    description: `${definition.description} ${rangeOf(since, before)}`,
    source: `GitLab chart, ${definition.source}`,
    on: GitLab,
    check: (object) => {
      const chart = new Chart(object);
      return unless(chart.before(since).or(before !== undefined && chart.since(before)), check(chart));
    },
    fixtures: [
      ...fixtures,
      ...outside.map((version) =>
        passes(
          `${fixtures[0].name}, in chart ${version}`,
          edit(fixtures[0].object, { "spec.chart.version": version }),
          {
            despite: "any",
          },
        ),
      ),
    ],
  });
}

function releaseBefore(release: Release): string {
  const [major = 0, minor = 0] = release.split(".").map(Number);
  const lastMinor = { 5: 12, 6: 10 }[major] ?? 11;
  return minor > 0 ? `${major}.${minor - 1}` : `${major - 1}.${lastMinor}`;
}

const rangeOf = (since: Release, before: Release | undefined): string =>
  before === undefined ? `From chart ${since}.` : `Charts ${since} to ${releaseBefore(before)}.`;
