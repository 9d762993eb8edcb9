import { allOf, check, choose, edit, flags, forbid, isSet, msg, passes, rule, siteList, text, when } from "vapsmith";
import type { Bool, Fixture, Rule, Str } from "vapsmith";
import { instance } from "./samples.ts";
import { GitLab } from "./shapes.generated.ts";

export const chartVersions = siteList(
  "chartVersions",
  "The chart versions that the installed operator bundles, as in its CHART_VERSIONS file. Empty admits any.",
);

/** The operator is younger than this major version of the chart. */
const LOWEST_MAJOR = 4;

const EARLY_STOPS = ["5.10", "6.11", "7.3", "7.7", "7.11", "8.3", "8.5", "8.8", "8.11"];
/** From chart 9, every major version stops at these minors. */
const SCHEDULED_MINORS = [2, 5, 8, 11];

/** The operator records a version in the status once it has rolled it out. */
const runningVersion = (old: GitLab): Str => old.status.get("version").asString().orElse(old.spec.chart.version);

/** A version that could never have run is no starting point, so mending it is no upgrade. */
const changesVersion = ({ spec }: GitLab, old: GitLab): Bool =>
  allOf(
    spec.chart.version.neq(old.spec.chart.version),
    isSet(spec.chart.version),
    runningVersion(old).toVersion().major().gte(LOWEST_MAJOR),
  );

function nextStop(running: Str): Str {
  const version = running.toVersion();
  const inThisMajor = SCHEDULED_MINORS.reduceRight(
    (later: Str, minor) => choose(version.minor().lt(minor), text`${version.major().asText()}.${String(minor)}`, later),
    text`${version.major().plus(1).asText()}.2`,
  );
  return EARLY_STOPS.reduceRight((later, stop) => choose(version.lt(`${stop}.0-0`), stop, later), inThisMajor);
}

const skipsStop = (wanted: Str, running: Str): Bool =>
  wanted.toVersion().gt(nextStop(running).plus(".99999").toVersion());

const chart = (version: string | undefined): object => edit(instance({}, version), { "spec.chart.version": version });
const stored = (version: string | undefined, running?: string): { old: object } => ({
  old: edit(chart(version), { status: running && { version: running, conditions: [] } }),
});
const upgrade = ([from, to]: readonly [string, string]): Fixture => passes(`${from} to ${to}`, chart(to), stored(from));
const bundled = { siteLists: { chartVersions: ["8.3.0", "8.2.2", "8.1.4"] } };

export const versionRules: readonly Rule[] = [
  rule({
    id: "gl-version-required",
    description: "The chart version is set; the operator has no default.",
    source: "GitLab operator, api/v1beta1/gitlab_webhook.go",
    on: GitLab,
    check: ({ spec }) => check(isSet(spec.chart.version), "is required; set a chart version that the operator bundles"),
    fixtures: [
      flags("no version", chart(undefined), "spec.chart.version: is required"),
      flags("no chart", edit(instance(), { spec: {} }), "spec.chart.version: is required"),
      passes("a version", instance()),
    ],
  }),
  rule({
    id: "gl-version-floor",
    description: "The chart version is 4 or later; a lower number is usually the operator's own version.",
    source: "GitLab operator, CHART_VERSIONS",
    on: GitLab,
    check: ({
      spec: {
        chart: { version },
      },
    }) =>
      forbid(
        isSet(version).and(version.toVersion().major().lt(LOWEST_MAJOR)),
        msg`no operator bundles chart ${version}; give the chart's version, not the operator's`,
      ),
    fixtures: [
      flags("the operator's version", chart("1.3.1"), "spec.chart.version: no operator bundles chart 1.3.1"),
      flags("chart 3", chart("3.3.13"), "chart 3.3.13"),
      passes("chart 4", chart("4.0.0")),
      passes("no version", chart(undefined), { despite: ["gl-version-required"] }),
    ],
  }),
  rule({
    id: "gl-version-supported",
    description: "A new or changed chart version is one of the option `chartVersions`, if that is set.",
    source: "GitLab operator, api/v1beta1/gitlab_webhook.go",
    on: GitLab,
    check: ({
      spec: {
        chart: { version },
      },
    }) =>
      when(
        isSet(chartVersions).and(isSet(version)),
        check(
          version.in(chartVersions),
          msg`the operator does not bundle chart ${version}; use one of ${chartVersions}`,
        ),
      ),
    fixtures: [
      flags("another patch", chart("8.2.1"), "chart 8.2.1; use one of 8.3.0, 8.2.2, 8.1.4", bundled),
      flags("a change to another patch", chart("8.2.1"), "chart 8.2.1", { ...bundled, ...stored("8.2.0") }),
      passes("a bundled version", chart("8.2.2"), bundled),
      passes("no list", chart("8.2.1")),
      passes("no version", chart(undefined), { ...bundled, despite: ["gl-version-required"] }),
      passes("an edit after the operator moved on", instance({ "global.edition": "ce" }, "8.0.0"), {
        ...bundled,
        ...stored("8.0.0"),
      }),
    ],
  }),
  rule({
    id: "gl-upgrade-required-stop",
    description: "An upgrade halts at each required stop, whose database migrations later versions rely on.",
    source: "GitLab chart, templates/_runcheck.tpl",
    on: GitLab,
    check: (object, { old }) => {
      const [wanted, running] = [object.spec.chart.version, runningVersion(old)];
      return when(
        changesVersion(object, old),
        forbid(
          skipsStop(wanted, running),
          msg`going from ${running} to ${wanted} skips a required stop; upgrade to the latest ${nextStop(running)}.x first`,
        ),
      );
    },
    fixtures: [
      ...(
        [
          ["5.9.0", "6.0.0", "5.10"],
          ["5.10.0", "7.0.0", "6.11"],
          ["6.11.0", "7.4.0", "7.3"],
          ["7.3.0", "7.8.0", "7.7"],
          ["7.7.0", "8.0.0", "7.11"],
          ["7.11.0", "8.4.0", "8.3"],
          ["8.3.0", "8.6.0", "8.5"],
          ["8.5.0", "8.9.0", "8.8"],
          ["8.8.0", "9.0.0", "8.11"],
          ["8.11.0", "9.3.0", "9.2"],
          ["9.1.6", "9.3.0", "9.2"],
          ["9.2.0", "9.6.0", "9.5"],
          ["9.5.0", "9.9.0", "9.8"],
          ["9.8.0", "10.0.0", "9.11"],
          ["9.11.0", "10.3.0", "10.2"],
          ["12.4.0", "12.6.0", "12.5"],
        ] as const
      ).map(([from, to, stop]) => flags(`${from} to ${to}`, chart(to), `the latest ${stop}.x first`, stored(from))),
      flags("a stop that is not rolled out yet", chart("7.8.0"), "from 7.6.0 to 7.8.0", stored("7.7.0", "7.6.0")),
      flags("from the lowest major", chart("6.0.0"), "5.10.x", stored("4.12.0")),
      ...(
        [
          ["7.6.0", "7.7.9"],
          ["7.7.0", "7.7.3"],
          ["7.7.0", "7.11.0"],
          ["9.11.2", "10.2.0"],
          ["1.3.1", "8.3.0"],
        ] as const
      ).map(upgrade),
      passes("a first version", chart("8.3.0"), stored(undefined)),
      passes("an edit during an upgrade", instance({ "global.edition": "ce" }, "8.0.0"), stored("8.0.0", "7.6.0")),
    ],
  }),
  rule({
    id: "gl-upgrade-one-minor",
    description: "An upgrade moves by one minor version, as only that is free of downtime.",
    severity: "warn",
    source: "GitLab operator, doc/gitlab_upgrades.md",
    on: GitLab,
    check: (object, { old }) => {
      const [wanted, running] = [object.spec.chart.version, runningVersion(old)];
      const [to, from] = [wanted.toVersion(), running.toVersion()];
      const nextMinor = choose(to.major().eq(from.major()), from.minor().plus(1), 0);
      return when(
        changesVersion(object, old),
        forbid(
          allOf(to.gt(from), to.minor().gt(nextMinor), skipsStop(wanted, running).not()),
          msg`going from ${running} to ${wanted} crosses several minor versions, which needs downtime`,
        ),
      );
    },
    fixtures: [
      flags("two minors", chart("8.2.0"), "from 8.0.1 to 8.2.0", stored("8.0.1")),
      flags("past the first minor of a major", chart("8.1.0"), "from 7.11.0 to 8.1.0", stored("7.11.0")),
      ...(
        [
          ["8.1.0", "8.2.5"],
          ["7.11.0", "8.0.2"],
          ["8.0.0", "7.11.0"],
          ["3.0.0", "5.3.0"],
        ] as const
      ).map(upgrade),
      passes("past a stop", chart("7.9.0"), { ...stored("7.6.0"), despite: ["gl-upgrade-required-stop"] }),
      passes("an edit during an upgrade", instance({ "global.edition": "ce" }, "8.2.0"), stored("8.2.0", "8.0.0")),
    ],
  }),
  rule({
    id: "gl-downgrade",
    description: "The chart version is not below the running one, whose database migrations are not undone.",
    severity: "warn",
    source: "GitLab operator, controllers/gitlab_controller.go",
    on: GitLab,
    check: (object, { old }) => {
      const [wanted, running] = [object.spec.chart.version, runningVersion(old)];
      return when(
        changesVersion(object, old),
        forbid(
          wanted.toVersion().lt(running.toVersion()),
          msg`${wanted} is below the running ${running}; a downgrade needs a backup from that version`,
        ),
      );
    },
    fixtures: [
      flags("a lower minor", chart("8.2.0"), "8.2.0 is below the running 8.3.0", stored("8.3.0")),
      passes("back to the running version", chart("8.2.0"), stored("8.3.0", "8.2.0")),
      passes("an edit after a downgrade", instance({ "global.edition": "ce" }, "8.2.0"), stored("8.2.0", "8.3.0")),
      passes("a removed version", chart(undefined), { ...stored("8.3.0"), despite: ["gl-version-required"] }),
      upgrade(["8.2.0", "8.3.0"]),
    ],
  }),
];
