import { edit, passes, rule, when } from "vapsmith";
import type { Bool, Checks, Fixture, Rule, Severity, Unknown } from "vapsmith";
import { GitLab } from "./shapes.generated.ts";

/** A minor release of the chart, such as "7.11". */
type Release = `${number}.${number}`;

/** What a rule on the chart's values reads. */
export interface Chart {
  readonly values: Unknown;
  /** `values.global` */
  readonly global: Unknown;
  /** `values.global.appConfig` */
  readonly app: Unknown;
  /** `values.gitlab`, which holds the subcharts. */
  readonly gitlab: Unknown;
  /** `values.registry` */
  readonly registry: Unknown;
  readonly since: (release: Release) => Bool;
  readonly before: (release: Release) => Bool;
}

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

/** A rule on `spec.chart.values` that applies only to the releases of the chart that it is known for. */
export function chartRule({ since = OLDEST_KNOWN, before, check, fixtures, ...definition }: ChartRule): Rule {
  const outside = [`${releaseBefore(since)}.9`, ...(before === undefined ? [] : [`${before}.0`])];
  return rule({
    ...definition,
    description: `${definition.description} ${rangeOf(since, before)}`,
    source: `GitLab chart, ${definition.source}`,
    on: GitLab,
    check: (object) => {
      const chart = chartOf(object);
      return when(chart.since(since), when(before === undefined || chart.before(before), check(chart)));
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

function chartOf({ spec: { chart } }: GitLab): Chart {
  const { values } = chart;
  return {
    values,
    global: values.get("global"),
    app: values.get("global", "appConfig"),
    gitlab: values.get("gitlab"),
    registry: values.get("registry"),
    // The label puts a release's candidates on its side of the line.
    since: (release) => chart.version.toVersion().gte(`${release}.0-0`),
    before: (release) => chart.version.toVersion().lt(`${release}.0-0`),
  };
}

function releaseBefore(release: Release): string {
  const [major = 0, minor = 0] = release.split(".").map(Number);
  const lastMinor = { 5: 12, 6: 10 }[major] ?? 11;
  return minor > 0 ? `${major}.${minor - 1}` : `${major - 1}.${lastMinor}`;
}

const rangeOf = (since: Release, before: Release | undefined): string =>
  before === undefined ? `From chart ${since}.` : `Charts ${since} to ${releaseBefore(before)}.`;
