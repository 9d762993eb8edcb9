import { check, choose, forbid, has, isSet, listOf, not } from "vapsmith";
import type { Bool, Check, Condition, Int, List, Message, Str, Unknown } from "vapsmith";
import { ON_BY_DEFAULT, SETTINGS, type Setting, type Switch } from "./settings.ts";
import type { GitLab } from "./shapes.generated.ts";

/** A minor release of the chart, such as "7.11". */
export type Release = `${number}.${number}`;

/** The parts of the values that most rules read. */
const SECTIONS = ["global", "gitlab"];

/** A setting, or the item of a loop over settings. */
type Path = Setting | Str;

/**
 * The chart of a GitLab object, with its values as the chart's templates see them. A null counts as absent, because
 * the operator fills in the defaults twice: the first time drops the key, and the second restores the default.
 */
export class Chart {
  constructor(private readonly object: GitLab) {}

  // The label puts a release's candidates on its side of the line.
  since(release: Release): Bool {
    return this.object.spec.chart.version.toVersion().gte(`${release}.0-0`);
  }

  before(release: Release): Bool {
    return not(this.since(release));
  }

  /** Any value, with its path. Reading it takes far more room in a policy than the tests below. */
  at(path: string | Str): Unknown {
    if (typeof path !== "string") return this.values().get(path);
    const [first = "", ...rest] = path.split(".");
    return SECTIONS.includes(first)
      ? this.values()
          .get(first)
          .shared(first)
          .get(...rest)
      : this.values().get(first, ...rest);
  }

  has(path: Path): Bool {
    return this.pathsWhere("writtenSettings", (state) => state.neq("absent")).contains(path);
  }

  /** It is not empty, 0 or false: what a template's `if` tests. */
  isSet(path: Path): Bool {
    return this.pathsWhere("filledSettings", (state) => state.in(["true", "text", "filled"])).contains(path);
  }

  isText(path: Path): Bool {
    return this.pathsWhere("textSettings", (state) => state.eq("text")).contains(path);
  }

  /** It is written, and is the boolean true. */
  isTrue(path: Path): Bool {
    return this.pathsWhere("trueSettings", (state) => state.eq("true")).contains(path);
  }

  /** By its value or its default. A string is neither on nor off, since Helm takes "false" for true. */
  isOn(path: Switch): Bool {
    if (!isOnByDefault(path)) return this.isTrue(path);
    return this.pathsWhere("trueOrAbsentSettings", (state) => state.in(["true", "absent"])).contains(path);
  }

  isOff(path: Switch): Bool {
    if (!isOnByDefault(path)) return not(this.isSet(path));
    return this.pathsWhere("falseSettings", (state) => state.eq("false")).contains(path);
  }

  /** Reports each of the settings that is not set. */
  require(paths: Setting | readonly Setting[], message: Message | string): Check {
    return forEach(paths, (path) => check(this.isSet(path), message, this.at(path)));
  }

  /** Reports each of the settings that is there, whatever it holds. */
  refuse(paths: Setting | readonly Setting[], message: Message | string): Check {
    return forEach(paths, (path) => this.forbid(path, this.has(path), message));
  }

  /** Reports the setting if the condition holds. */
  forbid(path: string | Str, condition: Condition, message: Message | string): Check {
    return forbid(condition, message, this.at(path));
  }

  private values(): Unknown {
    return this.object.spec.chart.values.shared("chartValues");
  }

  private pathsWhere(name: string, test: (state: Str) => Bool): List<Str> {
    return this.values()
      .entriesAt(SETTINGS)
      .map(({ key, value }) => ({ key, state: stateOf(value) }))
      .shared("settings")
      .filter(({ state }) => test(state))
      .map(({ key }) => key)
      .shared(name);
  }
}

function stateOf(value: Unknown): Str {
  const filled = choose(value.eq(true), "true", choose(value.isString(), "text", "filled"));
  const unset = choose(value.eq(false), "false", choose(has(value), "empty", "absent"));
  return choose(isSet(value), filled, unset);
}

const isOnByDefault = (path: Switch): boolean => ON_BY_DEFAULT.some((other) => other === path);

const forEach = (paths: Setting | readonly Setting[], checkOf: (path: Path) => Check): Check =>
  typeof paths === "string" ? checkOf(paths) : listOf(...paths).each(checkOf);

// Helm also takes digits in quotes for a number. These two give such a value the benefit of the doubt.

/** A number that must not be too large. */
export const amount = (value: Unknown, fallback: Int | number): Int => choose(has(value), value.asInt(), fallback);

/** A number that must not be too small. Most templates take 0 for unset, so it is never too small either. */
export const limit = (value: Unknown, fallback: Int | number): Int =>
  choose(has(value), choose(value.asInt().eq(0), UNLIMITED, value.asInt()), fallback);

const UNLIMITED = 2 ** 31;
