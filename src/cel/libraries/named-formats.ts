import { listOf, optionalOf, STRING, struct } from "../types.ts";
import { NONE, Optional, sizeOf } from "../values/collections.ts";
import { parseDate } from "../values/time.ts";
import { Box, type CelError, NO_OVERLOAD, type Value } from "../values/value.ts";
import { minorOf, NEWEST_KUBERNETES } from "../versions.ts";
import { global, type Library, matchCost, method } from "./library.ts";
import { requestUriProblem } from "./url.ts";

// Policies can return these complaints to their users, so they are worded as the server words them.

const FORMAT = struct("kubernetes.NamedFormat");

type Validate = (text: string) => string[];

class Format extends Box {
  readonly typeName: string = FORMAT.name;

  constructor(
    readonly name: string,
    /** The length of the pattern by which the server prices it. */
    readonly patternSize: number,
    readonly validate: Validate,
  ) {
    super();
  }

  equals(other: Value): boolean | CelError {
    return other instanceof Format ? other === this : NO_OVERLOAD;
  }

  toString(): string {
    return this.name;
  }
}

const unless = (isFine: boolean, complaint: string): string[] => (isFine ? [] : [complaint]);
const atMost = (limit: number, text: string, unit: string = "characters"): string[] =>
  unless(Buffer.byteLength(text) <= limit, `must be no more than ${limit} ${unit}`);

function rule(pattern: string, explanation: string, examples: string[]): Validate {
  const regExp = new RegExp(`^${pattern}$`);
  const shown = examples.map((example) => `'${example}', `).join(" or ");
  return (text) => unless(regExp.test(text), `${explanation} (e.g. ${shown}regex used for validation is '${pattern}')`);
}

const LABEL = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
const NAME = "([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]";
const ENDS = "and must start and end with an alphanumeric character";
const LOWER_CASE = "must consist of lower case alphanumeric characters";
const NAME_CHARACTERS = `consist of alphanumeric characters, '-', '_' or '.', ${ENDS}`;

const labelRule = rule(LABEL, `a lowercase RFC 1123 label ${LOWER_CASE} or '-', ${ENDS}`, ["my-name", "123-abc"]);
const subdomainRule = rule(
  `${LABEL}(\\.${LABEL})*`,
  `a lowercase RFC 1123 subdomain ${LOWER_CASE}, '-' or '.', ${ENDS}`,
  ["example.com"],
);
const oldLabelRule = rule(
  "[a-z]([-a-z0-9]*[a-z0-9])?",
  `a DNS-1035 label ${LOWER_CASE} or '-', start with an alphabetic character, and end with an alphanumeric character`,
  ["my-name", "abc-123"],
);
const nameRule = rule(NAME, `must ${NAME_CHARACTERS}`, ["MyName", "my.name", "123-abc"]);
const valueRule = rule(`(${NAME})?`, `a valid label must be an empty string or ${NAME_CHARACTERS}`, [
  "MyValue",
  "my_value",
  "12345",
]);

const subdomain: Validate = (text) => [...atMost(253, text), ...subdomainRule(text)];
const oldLabel: Validate = (text) => [...atMost(63, text), ...oldLabelRule(text)];
const label: Validate = (text) => [
  ...atMost(63, text),
  ...(subdomainRule(text).length === 0 ? unless(!text.includes("."), "must not contain dots") : labelRule(text)),
];

const labelUnit = (minor: number): string => (minor >= 35 ? "bytes" : "characters");

function qualifiedName(text: string, minor: number): string[] {
  const [name = "", prefix, extra] = text.split("/").reverse();
  if (extra !== undefined) {
    return [
      `a ${minor >= 35 ? "valid label key" : "qualified name"} ${nameRule("").join()} with an optional DNS subdomain prefix and '/' (e.g. 'example.com/MyName')`,
    ];
  }
  const prefixFaults = prefix
    ? [...atMost(253, prefix, labelUnit(minor)), ...subdomainRule(prefix)]
    : unless(prefix === undefined, "must be non-empty");
  const nameFaults = [
    ...unless(name !== "", "must be non-empty"),
    ...atMost(63, name, labelUnit(minor)),
    ...nameRule(name),
  ];
  return [...prefixFaults.map((fault) => `prefix part ${fault}`), ...nameFaults.map((fault) => `name part ${fault}`)];
}

/** A final dash is allowed, by replacing it and the character before it. */
const asPrefix =
  (validate: Validate): Validate =>
  (text) =>
    validate(text.length > 1 && text.endsWith("-") ? `${Buffer.from(text).subarray(0, -2).toString("latin1")}a` : text);

function isDateTime(text: string): boolean {
  const [date = "", time = ""] = text.toLowerCase().split("t");
  return (
    parseDate(date) !== undefined && /^(?:[01]\d|2[0-3])(?::[0-5]\d){2}(?:[^\n]\d+)?(?:z|[+-]\d\d:\d\d)$/u.test(time)
  );
}

const isUuid = (text: string): boolean => /^[\da-f]{8}(?:-?[\da-f]{4}){3}-?[\da-f]{12}$/i.test(text);
const isBase64 = (text: string): boolean => text.length % 4 === 0 && /^[A-Za-z\d+/]+={0,2}$/.test(text);

const formatsOf = (minor: number): Format[] => [
  new Format("dns1123Label", 30, label),
  new Format("dns1123Subdomain", 60, subdomain),
  new Format("dns1035Label", 30, oldLabel),
  new Format("qualifiedName", 60, (text) => qualifiedName(text, minor)),
  new Format("dns1123LabelPrefix", 30, asPrefix(label)),
  new Format("dns1123SubdomainPrefix", 60, asPrefix(subdomain)),
  new Format("dns1035LabelPrefix", 30, asPrefix(oldLabel)),
  new Format("labelValue", 40, (text) => [...atMost(63, text, labelUnit(minor)), ...valueRule(text)]),
  new Format("uri", 1103, (text) => [requestUriProblem(text, minor) ?? []].flat()),
  new Format("uuid", 70, (text) => unless(isUuid(text), "does not match the UUID format")),
  new Format("byte", 84, (text) => unless(isBase64(text), "invalid base64")),
  new Format("date", 71, (text) => unless(parseDate(text) !== undefined, "invalid date")),
  new Format("datetime", 71, (text) => unless(isDateTime(text), "invalid datetime")),
];

/** The test of a named format. CRDs share some of them. */
export function fitsFormat(name: string): (text: string) => boolean {
  const format = formatsOf(minorOf(NEWEST_KUBERNETES)).find((each) => each.name === name);
  return (text) => format?.validate(text).length === 0;
}

export const namedFormats: Library = {
  since: 32,
  overloads: (minor) => {
    const formats = formatsOf(minor);
    return [
      ...formats.map((format) => global(`format.${format.name}`, [], FORMAT, () => format)),
      global(
        "format.named",
        [STRING],
        optionalOf(FORMAT),
        (name: string) => new Optional(formats.find((format) => format.name === name)),
      ),
      method("validate", [FORMAT, STRING], optionalOf(listOf(STRING)), (format: Format, text: string) => {
        const faults = format.validate(text);
        return faults.length === 0 ? NONE : new Optional(faults);
      }),
    ];
  },
  strictCosts: {
    validate: (format, text) => (format instanceof Format ? matchCost(sizeOf(text), format.patternSize) : 1),
  },
};
