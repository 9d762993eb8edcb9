import { data, listOf, snippet } from "../../cel/snippet.ts";
import type { Node } from "../../cel/tree.ts";
import type { ShapeFault, ShapeRule } from "../../builder/rule.ts";
import type { Kind, Shape } from "../../schema/shape.ts";
import { forEachSide, ofThisSide, OBJECTS, type Variables } from "../variables.ts";
import { describeFaults, hintFor } from "./describe.ts";
import { limitedShapes } from "./limit.ts";
import { splitOf, type Split } from "./split.ts";
import { Tables, isObjectId } from "./tables.ts";
import { fitsShape, shapeFaults } from "./walk.ts";

/** Maps nested deeper than this are admitted unchecked. */
export const MOST_LEVELS = 16;

/** A share of the walk that fits one variable. */
export interface WalkerPart {
  /** The most that it costs, for both sides. */
  readonly cost: Node;
  /** The lines of faults for one side. */
  readonly faults: Node;
}

/** Bounds on what a walk costs; a test holds them against the cost meter. A string in a map's field is the cheap case. */
export const WALK_COST = { perValueInGate: 80, perValue: 130, perString: 20 };

const LIMITED_LEVELS = 10;
const CHUNK = 64;
const CHUNKED_PARTS = 3;
/** Objects with less text than this are walked in one piece. */
const SMALL_TEXT = 20_000;

function costOfWalking(values: Node): Node {
  const { perValue, perString } = WALK_COST;
  // Only a key's closing quote can follow a letter and precede a colon, as the quotes within a string are escaped.
  return snippet`['%s'.format([${values}])].map(text,
    double(100 + ${perValue} * size(text.findAll('{"|\\[|, ')) - ${perValue - perString} * size(text.findAll('\\w":"'))))[0]`;
}

/** Checks objects against the shapes of some shape rules, which were declared together. */
export class Walker {
  private readonly tables = new Tables();
  private readonly roots: { kind: Kind; id: number; split?: Split & { restId: number; parentId: number } }[];
  private readonly levels: number;
  private readonly ids: Partial<Record<ShapeFault, string>>;
  /** The fields of the object that are checked. */
  readonly fields: readonly string[];

  constructor(
    readonly rules: readonly [ShapeRule, ...ShapeRule[]],
    shapes: readonly Shape[] = rules[0].shapes,
    mostLevels = MOST_LEVELS,
  ) {
    const [{ kinds }] = rules;
    const shapeOf = (index: number): Shape => shapes[index] ?? { kind: "any" };
    this.roots = kinds.map((kind, index) => {
      const split = shapes === rules[0].shapes ? splitOf(shapeOf(index)) : undefined;
      const ids = split && { ...split, restId: this.tables.idOf(split.rest), parentId: this.tables.idOf(split.parent) };
      return { kind, id: this.tables.idOf(shapeOf(index)), split: ids };
    });
    this.levels = this.tables.depthFrom(
      this.roots.map(({ id }) => id),
      mostLevels,
    );
    this.ids = Object.fromEntries(rules.map(({ fault, id }) => [fault, id]));
    this.fields = [...new Set(shapes.flatMap((shape) => (shape.kind === "object" ? [...shape.fields.keys()] : [])))];
  }

  /** A smaller walker, which looks into no field but those of these names. */
  limitedTo(names: ReadonlySet<string>): Walker {
    return new Walker(this.rules, limitedShapes(this.rules[0].shapes, names), LIMITED_LEVELS);
  }

  /** Every fault that the walk can find belongs to one of the rules. */
  get reportsAll(): boolean {
    return (
      this.ids.type !== undefined &&
      this.ids.unknown !== undefined &&
      (this.tables.phrases.length === 0 || this.ids.retired !== undefined)
    );
  }

  /** True only if the new object has no fault. Where one field holds all that is checked, the walk starts in that field. */
  get surelyFits(): Node {
    const [name, ...others] = this.fields;
    const ids = this.roots.map(({ id }) => this.tables.idOfField(id, name ?? ""));
    if (name === undefined || others.length > 0 || !ids.every(isObjectId)) return this.fits(snippet`[dyn(object)]`);
    const start = snippet`[dyn(object)[?${name}].orValue(dyn(null))].all(v0, type(v0) == map && ${fitsShape(this.tables, this.levels - 1)})`;
    return this.withTables(
      this.byKind(({ id }) => this.tables.idOfField(id, name), 0),
      start,
    );
  }

  private withTables(id: Node, walk: Node): Node {
    return snippet`[${this.tables.allowedTypes}].all(allowed, [${this.tables.node}].all(rows, [${id}].all(t0, ${walk})))`;
  }

  /** True if each of the objects has no fault, of whatever kind. */
  fits(objects: Node, combine: (fits: Node) => Node = (fits) => fits): Node {
    const fits = snippet`[${this.checkedPart(snippet`subject`)}].all(v0, ${fitsShape(this.tables, this.levels)})`;
    return this.withTables(
      this.byKind(({ id }) => id, 0),
      snippet`${objects}.all(subject, ${combine(fits)})`,
    );
  }

  declare(variables: Variables): {
    parts: WalkerPart[];
    describe: (lines: Node) => Node;
    hint?: (parts: Node) => Node;
    costOfSplitting: (values: Node, text: Node) => Node;
  } {
    const rows = variables.add("shapeRows", this.tables.node);
    const allowed = variables.add("allowedTypes", this.tables.allowedTypes);
    const parts = this.declareWork(variables).map(({ work, cost }) => ({
      cost,
      faults: snippet`[${rows}].map(rows, [${allowed}].map(allowed, ${ofThisSide(work)}.map(piece,
        [piece[0]].map(v0, [int(piece[1])].map(t0, ${shapeFaults(this.tables, this.levels)})[0])[0].replace('\n', '\n' + piece[2])).join())[0])[0]`,
    }));
    const { unknown } = this.ids;
    return {
      parts,
      describe: (lines) => describeFaults(lines, this.ids, this.tables.phrases),
      hint:
        unknown === undefined
          ? undefined
          : (fault) => snippet`${fault}[2] == ${unknown} ? ${hintFor(fault, rows)} : ''`,
      costOfSplitting: (values, text) =>
        snippet`1.6 * ${text} + 80.0 * [${values}, ${{ kind: "literal", type: "double", value: CHUNK * CHUNK }}].min()`,
    };
  }

  /** One variable can walk about 8,000 values, so a large object's main list is dealt out in chunks. */
  private declareWork(variables: Variables): { work: Node; cost: Node }[] {
    const declared = (value: Node): { work: Node; cost: Node } => {
      const work = variables.add("shapeWork", forEachSide(value));
      return { work, cost: costOfWalking(work) };
    };
    const piece = (map: Node, id: Node, path: Node): Node => snippet`[dyn(${map}), dyn(${id}), dyn(${path})]`;
    const subject = this.checkedPart(ofThisSide(OBJECTS));
    const whole = piece(
      subject,
      this.byKind(({ id }) => id, 0),
      data(""),
    );
    if (this.roots.some(({ split }) => split === undefined)) return [declared(listOf([whole]))];

    const path = variables.add(
      "mainListPath",
      this.byKind(({ split }) => split?.path ?? [], []),
    );
    const longestPath = Math.max(...this.roots.map(({ split }) => split?.path.length ?? 0));
    const descend = (parent: Node, step: number): Node =>
      step === longestPath
        ? parent
        : snippet`[${parent}].map(value, size(${path}) == ${step} ? value : type(value) != map ? null : ${descend(snippet`value[?${path}[${step}]].orValue(dyn(null))`, step + 1)})[0]`;
    const size = (value: Node): Node => snippet`size('%s'.format([${value}]))`;
    const list = variables.add(
      "mainList",
      forEachSide(snippet`[${descend(ofThisSide(OBJECTS), 0)}].map(value,
        type(value) == list && size(value) <= ${CHUNK * CHUNK} && ${size(snippet`value`)} > ${SMALL_TEXT} ? value : [])[0]`),
    );
    const largeItem = variables.add("largeItemSize", snippet`${list}.map(items, ${size(snippet`items`)} / 8)`);
    const isLarge = (item: Node): Node => snippet`${size(item)} > ${ofThisSide(largeItem)}`;
    const digits = variables.add("chunkPositions", data(Array.from({ length: CHUNK }, (_, index) => index)));
    const parentPath = this.byKind(
      ({ split }) =>
        (split?.path ?? [])
          .slice(0, -1)
          .map((name) => `.${name}`)
          .join(""),
      "",
    );
    const chunk = (items: Node): Node =>
      piece(
        snippet`{${path}[size(${path}) - 1]: ${items}}`,
        this.byKind(({ split }) => split?.parentId ?? 0, 0),
        parentPath,
      );
    const items = ofThisSide(list);
    const rest = piece(
      subject,
      this.byKind(({ split }) => split?.restId ?? 0, 0),
      data(""),
    );
    const first = snippet`size(${items}) == 0 ? [${whole}] : [${rest}, ${chunk(snippet`${items}.filter(item, ${isLarge(snippet`item`)})`)}]`;
    const chunks = Array.from({ length: CHUNKED_PARTS }, (_, part) => {
      const members = snippet`${digits}.map(j, i * ${CHUNK} + j < size(${items}), ${items}[i * ${CHUNK} + j]).filter(item, !(${isLarge(snippet`item`)}))`;
      return snippet`${digits}.map(i, i % ${CHUNKED_PARTS} == ${part} && i * ${CHUNK} < size(${items}), ${chunk(members)})`;
    });
    // The first share holds the whole object, but does not walk its main list.
    const own = declared(first);
    const commas = (value: Node): Node => snippet`size('%s'.format([${value}]).split(', '))`;
    const rests = variables.add("otherValues", snippet`${commas(forEachSide(subject))} - ${commas(list)} + 20`);
    const cost = snippet`${list}.all(items, size(items) == 0) ? ${own.cost} :
      ${costOfWalking(snippet`${own.work}.map(work, work[size(work) - 1])`)} + double(${3 * WALK_COST.perValue} * (${rests}))`;
    return [{ work: own.work, cost }, ...chunks.map(declared)];
  }

  checkedPart(object: Node): Node {
    return {
      kind: "map",
      entries: this.fields.map((name) => ({ key: data(name), value: snippet`${object}[?${name}].orValue(dyn(null))` })),
    };
  }

  private byKind<Value extends number | string | readonly string[]>(
    valueOf: (root: Walker["roots"][number]) => Value,
    otherwise: Value,
  ): Node {
    const table = data(Object.fromEntries(this.roots.map((root) => [root.kind.kind, valueOf(root)])));
    return snippet`${table}[?string(dyn(object).kind)].orValue(${data(otherwise)})`;
  }
}
