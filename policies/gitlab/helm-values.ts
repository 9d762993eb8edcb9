import { choose, has, isSet, not, type Bool, type Int, type Unknown } from "vapsmith";

// A string is true to Helm whatever it says, "false" included. These tests hold only where that cannot matter.
// The operator fills in the chart's defaults twice, which turns a null back into the default.

/** A switch that is off by default has been turned on. */
export const isOn = (setting: Unknown): Bool => setting.eq(true);

/** A switch that is off by default is off. */
export const staysOff = (setting: Unknown): Bool => not(isSet(setting));

/** A switch that is on by default has been turned off. */
export const isOff = (setting: Unknown): Bool => setting.eq(false);

/** A switch that is on by default is on. */
export const staysOn = (setting: Unknown): Bool => not(has(setting)).or(setting.eq(true));

/** As Helm's `int`, which also takes digits in quotes and drops a fraction. */
export const wholeNumber = (setting: Unknown, chartDefault: number): Int =>
  choose(has(setting), setting.asText().before(".").toInt(), chartDefault);

/** As Helm's `default` before `int`, where 0 and "" count as unset too. */
export const wholeNumberOr = (setting: Unknown, fallback: Int | number): Int =>
  choose(isSet(setting), setting.asText().before(".").toInt(), fallback);
