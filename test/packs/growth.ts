import fc from "fast-check";
import { BINDING_BUDGET, MATCH_CONDITIONS_BUDGET } from "../../src/admission/index.ts";
import { COST_LIMIT } from "../../src/cel/index.ts";

/** The highest share of any of the server's cost limits. */
export const shareOfLimits = (spending) =>
  Math.max(
    0,
    ...spending.flatMap(({ matchConditions, total, dearest }) => [
      matchConditions / MATCH_CONDITIONS_BUDGET,
      total / BINDING_BUDGET,
      dearest.cost / COST_LIMIT,
    ]),
  );

type Path = (string | number)[];

function pathsIn(value, path: Path = []): Path[] {
  if (typeof value !== "object" || value === null) return typeof value === "string" ? [path] : [];
  const keys = Array.isArray(value) ? [...value.keys()] : Object.keys(value);
  return [path, ...keys.flatMap((key) => pathsIn(value[key], [...path, key]))];
}

const UNIQUE_FIELDS = ["name", "mountPath", "path"];

/** A copy that can stand beside the original. */
function twin(value, number: number) {
  if (Array.isArray(value)) return value.map((item) => twin(item, number));
  if (typeof value !== "object" || value === null) return value;
  const renamed = UNIQUE_FIELDS.filter((key) => typeof value[key] === "string").map((key) => [
    key,
    `${value[key]}x${number}`,
  ]);
  return { ...value, ...Object.fromEntries(renamed) };
}

function larger(value, times: number) {
  const numbers = Array.from({ length: times }, (_, number) => number);
  if (typeof value === "string") return numbers.map(() => value).join(value.includes("{{") ? " " : "");
  if (Array.isArray(value))
    return value.length === 0 ? value : [...value, ...numbers.map((number) => twin(value.at(-1), number))];
  const [key] = Object.keys(value);
  return key === undefined
    ? value
    : { ...value, ...Object.fromEntries(numbers.map((number) => [`${key}x${number}`, value[key]])) };
}

function changedAt(value, [key, ...rest]: Path, change) {
  if (key === undefined) return change(value);
  return Array.isArray(value)
    ? value.with(key as number, changedAt(value[key], rest, change))
    : { ...value, [key]: changedAt(value[key], rest, change) };
}

/** Past the size for the essential rules, nothing runs. */
const LARGEST_REQUEST = 600_000;
const isNamedByUser = (path: Path) =>
  /^(labels|annotations|matchLabels|nodeSelector|hooks|config|limits|requests)$/.test(String(path.at(-1)));

/** The object with up to four of its lists, maps and strings made longer. Growing several at once finds products. */
export function grown(object): fc.Arbitrary<any> {
  const at = (path: Path) => path.reduce((value, key) => value[key], object);
  const paths = pathsIn(object.spec, ["spec"]);
  const lists = paths.filter(
    (path) => Array.isArray(at(path)) || (typeof at(path) === "object" && isNamedByUser(path)),
  );
  const texts = paths.filter(
    (path) => typeof at(path) === "string" && (at(path).includes("{{") || !UNIQUE_FIELDS.includes(String(path.at(-1)))),
  );
  const places = [...lists, ...lists, ...lists, ...texts];
  if (places.length === 0) return fc.constant(object);
  const step = fc.record({
    path: fc.constantFrom(...places),
    times: fc.constantFrom(3, 7, 15, 30, 55, 95, 145, 145, 900, 2200),
  });
  return fc.array(step, { minLength: 1, maxLength: 4 }).map((steps) =>
    steps
      .sort((a, b) => b.path.length - a.path.length)
      .reduce((current, { path, times }) => {
        const size = JSON.stringify(path.reduce((value, key) => value[key], current)).length;
        const fits = JSON.stringify(current).length + size * times <= LARGEST_REQUEST;
        return fits ? changedAt(current, path, (value) => larger(value, times)) : current;
      }, object),
  );
}
