import type { JsonObject, Json } from "../json.ts";
import type { Kind, ObjectShape, Shape } from "../schema/shape.ts";
import { root } from "../terms/build.ts";
import { samplesOf } from "./codec.ts";
import { INNER, innerOf, isValue } from "./expr.ts";
import { flags, passes, type Fixture } from "./fixture.ts";
import { List, sequenceOf } from "./list.ts";
import { locate } from "./locate.ts";
import { ROOT_PATH, type Step } from "./path.ts";
import { IDENTIFIER, type Rule, type ShapeFault } from "./rule.ts";
import type { Severity } from "../severity.ts";
import { Site } from "./site.ts";
import { kindKey, kindsOf, targetsOf, type On, type Target } from "./target.ts";
import { refuse, withTrace } from "./trace.ts";

/** Changes to one of the rules that `shapeRules` makes. `false` leaves the rule out. */
export type ShapeRuleOptions =
  | false
  | {
      readonly id?: string;
      readonly severity?: Severity;
      readonly description?: string;
      readonly fixtures?: readonly Fixture[];
    };

export interface ShapeOptions {
  readonly unknownField?: ShapeRuleOptions;
  readonly fieldTypes?: ShapeRuleOptions;
  /** Made only for a shape that is pinned to a version and has lost fields by it. */
  readonly removedField?: ShapeRuleOptions;
}

const RULES = [
  {
    fault: "type",
    key: "fieldTypes",
    id: "field-types",
    description: "Every field has a type that the controller can decode.",
  },
  {
    fault: "unknown",
    key: "unknownField",
    id: "unknown-field",
    description: "Every field is known to the controller, which would ignore a misspelt one.",
  },
  {
    fault: "retired",
    key: "removedField",
    id: "removed-field",
    description: "No field belongs to another version only.",
  },
] as const;

interface Subtree {
  readonly kind: Kind;
  readonly path: readonly Step[];
  readonly shape: Shape;
}

/**
 * The rules `field-types` and `unknown-field` for whole kinds, or for parts of them. Their fixtures are generated.
 * Of a whole kind, all is checked but `metadata`, which the server checks, and `status`.
 *
 * @example
 * rules: [...shapeRules(Workflow)]
 * rules: [...shapeRules(at(Kibana, (kibana) => kibana.spec.podTemplate.as(PodTemplateSpec)), { unknownField: { severity: "warn" } })]
 */
export function shapeRules(on: On<unknown>, options: ShapeOptions = {}): Rule[] {
  const site = new Site();
  const targets = targetsOf(on);
  const subtrees = withTrace({ rule: "", purpose: "screen" }, () => targets.flatMap(subtreesOf));
  const kinds = kindsOf(targets);
  const shapes = kinds.map((kind) =>
    subtrees
      .filter((subtree) => kindKey(subtree.kind) === kindKey(kind))
      .reduce<Shape>((all, { path, shape }) => graft(all, path, shape), { kind: "any" }),
  );
  return RULES.flatMap(({ fault, key, ...defaults }): Rule[] => {
    const own = options[key] ?? {};
    const generated = generatedFixtures(subtrees, fault);
    if (own === false || generated.length === 0) return [];
    const { id = defaults.id, severity = "deny", description = defaults.description, fixtures = [] } = own;
    if (!IDENTIFIER.test(id)) refuse(`${JSON.stringify(id)} is no rule id`, "Use lower-case words joined by hyphens.");
    return [
      { type: "shape", fault, id, severity, description, kinds, shapes, site, fixtures: [...fixtures, ...generated] },
    ];
  });
}

const NOT_CHECKED = ["apiVersion", "kind", "metadata", "status"];

function subtreesOf({ kinds, select }: Target<unknown>): Subtree[] {
  return kinds.flatMap((kind) => {
    let value = select(locate(root("object"), kind.shape, ROOT_PATH) as never);
    while (value instanceof List && value[INNER].location === undefined)
      [value] = samplesOf([sequenceOf(value as List<unknown>)]);
    const { location, path: way } = isValue(value) ? innerOf(value) : {};
    const path = way?.steps;
    if (location === undefined || path === undefined || path.some(({ to }) => to === "place")) {
      return refuse("shapeRules() needs a field, or a field of each item of a list", "Give one target for each place.");
    }
    if (path.length > 0) return [{ kind, path, shape: location.shape }];
    const fields = [...kind.shape.fields].filter(([name]) => !NOT_CHECKED.includes(name));
    return fields.map(([name, shape]) => ({ kind, path: [{ to: "field", name }] as const, shape }));
  });
}

/** `base` with `shape` at the end of the path. Objects on the way stay open to any other field. */
function graft(base: Shape, [segment, ...rest]: readonly Step[], shape: Shape): Shape {
  const any: Shape = { kind: "any" };
  if (segment === undefined) return shape;
  if (segment.to === "item")
    return { kind: "list", items: graft(base.kind === "list" ? base.items : any, rest, shape) };
  if (segment.to !== "field")
    return { kind: "map", values: graft(base.kind === "map" ? base.values : any, rest, shape) };
  const parent: ObjectShape =
    base.kind === "object" ? base : { kind: "object", name: "", fields: new Map(), open: true };
  return {
    ...parent,
    fields: new Map(parent.fields).set(segment.name, graft(parent.fields.get(segment.name) ?? any, rest, shape)),
  };
}

function generatedFixtures(subtrees: readonly Subtree[], fault: ShapeFault): Fixture[] {
  return subtrees.flatMap(({ kind, path, shape }) => {
    const seeded = seed(shape, fault, new Set());
    if (seeded === undefined) return [];
    const { group, version } = kind;
    const objectWith = (value: Json): JsonObject => ({
      apiVersion: group === "" ? version : `${group}/${version}`,
      kind: kind.kind,
      metadata: { name: "sample" },
      ...(path.reduceRight<Json>(
        (inner, segment) =>
          segment.to === "item" ? [inner] : { [segment.to === "field" ? segment.name : "key"]: inner },
        value,
      ) as JsonObject),
    });
    const place = `${kind.kind} ${path.map((segment) => (segment.to === "field" ? `.${segment.name}` : "[]")).join("")}`;
    return [
      flags(`${seeded.name} in ${place}`, objectWith(seeded.faulty), seeded.finding),
      passes(
        `nothing in ${place}`,
        objectWith(shape.kind === "list" ? [] : shape.kind === "object" || shape.kind === "map" ? {} : null),
        { despite: "any" },
      ),
    ];
  });
}

/** A small value with one fault of the kind, if the shape allows for one. */
function seed(
  shape: Shape,
  fault: ShapeFault,
  seen: Set<Shape>,
): { name: string; faulty: Json; finding: string } | undefined {
  if (seen.has(shape) || shape.kind === "any") return undefined;
  seen.add(shape);
  if (fault === "type")
    return { name: "a wrong type", faulty: shape.kind === "list" ? "text" : ["text"], finding: ": expected " };
  const within = (inner: Shape, wrap: (value: Json) => Json): ReturnType<typeof seed> => {
    const seeded = seed(inner, fault, seen);
    return seeded && { ...seeded, faulty: wrap(seeded.faulty) };
  };
  if (shape.kind === "list") return within(shape.items, (value) => [value]);
  if (shape.kind === "map") return within(shape.values, (key) => ({ key }));
  if (shape.kind !== "object") return undefined;
  const [name] = fault === "retired" ? (shape.retired?.keys() ?? []) : shape.open ? [] : ["noSuchField"];
  if (name !== undefined)
    return { name: `the field ${name}`, faulty: { [name]: "text" }, finding: `${name}: unknown field` };
  for (const [key, field] of shape.fields) {
    const seeded = within(field, (value) => ({ [key]: value }));
    if (seeded !== undefined) return seeded;
  }
  return undefined;
}
