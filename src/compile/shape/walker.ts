import type { Rule, ShapeFault, ShapeRule } from "../../builder/rule.ts";
import { data, snippet } from "../../cel/snippet.ts";
import type { MapNode, Node } from "../../cel/tree.ts";
import { groupBy } from "../../group-by.ts";
import type { Kind, Shape } from "../../schema/shape.ts";
import { OBJECTS, forEachSide, ofThisSide, type Variables } from "../emit/variables.ts";
import type { Found } from "../findings/collect.ts";
import { describeFaults } from "./describe.ts";
import { limitedShapes } from "./limit.ts";
import { Tables } from "./tables.ts";
import { fitsShape, shapeFaults } from "./walk.ts";

/** Maps nested deeper than this are denied by an enforcing pack, and admitted unchecked by an advisory one. */
export const MOST_LEVELS = 16;
/** A screen leaves deeper objects to the slower way. */
const LEVELS_IN_SCREEN = 11;
const LIMITED_LEVELS = 10;

/** Rules from one call of `shapeRules` share their shapes, and one walk. */
export function walkersOf(rules: readonly Rule[]): Walker[] {
  const shapeRules = rules.filter((rule) => rule.type === "shape");
  return [...groupBy(shapeRules, ({ shapes }) => shapes).values()].map((own) => new Walker(own));
}

/** Checks objects against the shapes of some shape rules, which were declared together. */
export class Walker {
  private readonly tables = new Tables();
  readonly roots: readonly { readonly kind: Kind; readonly shape: Shape; readonly id: number }[];
  private readonly ids: Partial<Record<ShapeFault, string>>;
  /** The fields of the object that are checked. */
  readonly fields: readonly string[];

  constructor(
    readonly rules: readonly [ShapeRule, ...ShapeRule[]],
    shapes: readonly Shape[] = rules[0].shapes,
  ) {
    this.roots = rules[0].kinds.map((kind, index) => {
      const shape = shapes[index] ?? { kind: "any" };
      return { kind, shape, id: this.tables.idOf(shape) };
    });
    this.ids = Object.fromEntries(rules.map(({ fault, id }) => [fault, id]));
    this.fields = [...new Set(shapes.flatMap((shape) => (shape.kind === "object" ? [...shape.fields.keys()] : [])))];
  }

  /** A smaller walker, which looks into no field but those of these names. */
  limitedTo(names: ReadonlySet<string>): Walker {
    return new Walker(this.rules, limitedShapes(this.rules[0].shapes, names));
  }

  /** Every fault that the walk can find belongs to one of the rules. */
  get reportsAll(): boolean {
    const { type, unknown, retired } = this.ids;
    return type !== undefined && unknown !== undefined && (this.tables.phrases.length === 0 || retired !== undefined);
  }

  /** True only if the new object has no fault, and no null where its shape has a type. */
  get surelyFits(): Node {
    const walk = fitsShape(this.tables, this.levels(LEVELS_IN_SCREEN), true);
    return this.withTables(true, snippet`[${this.checkedPart(snippet`dyn(object)`)}].all(v0, ${walk})`);
  }

  /** True if each of the objects passes `test`, which is told whether `subject` has no fault of whatever kind. */
  fits(objects: Node, test: (fits: Node) => Node): Node {
    const walk = fitsShape(this.tables, this.levels(LIMITED_LEVELS), false);
    const fits = snippet`[${this.checkedPart(snippet`subject`)}].all(v0, ${walk})`;
    return this.withTables(false, snippet`${objects}.all(subject, ${test(fits)})`);
  }

  declare(variables: Variables, refusesDeeper: boolean): Found {
    const rows = variables.add("shapeRows", this.tables.node);
    const walk = shapeFaults(this.tables, this.levels(MOST_LEVELS), refusesDeeper);
    const lines = variables.add(
      "shapeFaultLines",
      snippet`[${rows}].map(rows, [${this.tables.allowedTypes(false)}].map(allowed, [${this.rootId}].map(t0,
        ${OBJECTS}.map(subject, ${this.checkedPart(snippet`subject`)}).map(v0, ${walk}))[0])[0])[0]`,
    );
    const described = describeFaults(ofThisSide(lines), this.ids, this.tables.phrases, rows);
    return { node: variables.add("shapeFaults", forEachSide(described)), depth: 1, most: Infinity };
  }

  private levels(most: number): number {
    return this.tables.depthFrom(
      this.roots.map(({ id }) => id),
      most,
    );
  }

  private withTables(isStrict: boolean, walk: Node): Node {
    return snippet`[${this.tables.node}].all(rows, [${this.tables.allowedTypes(isStrict)}].all(allowed, [${this.rootId}].all(t0, ${walk})))`;
  }

  private checkedPart(object: Node): Node {
    const entryOf = (name: string): MapNode["entries"][number] => ({
      key: data(name),
      value: snippet`${name} in ${object} ? optional.of(${object}[${name}]) : optional.none()`,
      optional: true,
    });
    return { kind: "map", entries: this.fields.map(entryOf) };
  }

  private get rootId(): Node {
    const table = data(Object.fromEntries(this.roots.map(({ kind, id }) => [kind.kind, id])));
    return snippet`${table}[?string(dyn(object).kind)].orValue(0)`;
  }
}
