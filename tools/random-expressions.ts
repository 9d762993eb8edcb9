import { ANY_TYPES, ATOMS, FIELD_VALUES, FORMS, KEY_TYPES, TEXTS } from "./grammar.ts";

type Scope = Readonly<Record<string, string>>;

/** Seeded random expressions and objects. Most are well typed; some are so only statically, and some not at all. */
export class RandomExpressions {
  constructor(
    private state: number,
    private readonly minor: number,
  ) {}

  /** The JSON text of a spec with one field for each type. */
  spec(): string {
    const fields = [
      ...Object.entries(FIELD_VALUES).map(([name, values]) => `"${name}":${this.favour(values)}`),
      ...Object.entries(TEXTS).map(([name, texts]) => `"${name}":${JSON.stringify(this.favour(texts))}`),
    ];
    return `{${fields.join()},"nothing":null}`;
  }

  expression(): string {
    const text = this.ofType(
      this.pick([...ANY_TYPES, "bool", "bool", "bool"]),
      this.pick([1, 2, 2, 3, 3, 4, 4, 5, 6]),
      {},
    );
    if (!this.chance(0.02)) return text;
    // A slip of the keyboard.
    const characters = [...text];
    return characters.toSpliced(Math.floor(this.next() * characters.length), 1).join("") || text;
  }

  private operand(type: string, depth: number, scope: Scope): string {
    if (this.chance(0.005)) return `(${this.ofType(this.pick(ANY_TYPES), depth, scope)})`;
    if (this.chance(0.015)) return `dyn(${this.ofType(this.pick(ANY_TYPES), depth, scope)})`;
    if (this.chance(0.025)) return `object.spec.${this.pick(["missing", "nothing", ...Object.keys(FIELD_VALUES)])}`;
    const text = this.ofType(type, depth, scope);
    if (this.chance(0.06)) return `dyn(${text})`;
    return /^[\w.]+$|^"[^"]*"$/.test(text) ? text : `(${text})`;
  }

  private ofType(type: string, depth: number, scope: Scope): string {
    const locals = Object.keys(scope).filter((name) => scope[name] === type);
    if (locals.length > 0 && this.chance(depth > 0 ? 0.25 : 0.8)) return this.pick(locals);
    const atom = depth <= 0 || (type in TEXTS && type !== "string") ? this.atom(type) : undefined;
    if (atom !== undefined) return atom;

    const [, container, content = this.pick(ANY_TYPES)] = /^(list|map|optional)_(.*)/.exec(type) ?? [];
    const generic = container === undefined ? [] : (FORMS[`${container}_T`] ?? []);
    const forms = [...generic, ...(FORMS[type] ?? [])].filter(
      (form) => (Number(/^(\d\d):/.exec(form)?.[1]) || 0) <= this.minor,
    );
    if (depth <= 0) return this.fill(forms[0] ?? "null", content, depth, scope);
    return this.chance(0.15)
      ? this.fill(this.pick(FORMS.T ?? []), type, depth, scope)
      : this.fill(this.pick(forms), content, depth, scope);
  }

  private atom(type: string): string | undefined {
    const literals = [...(ATOMS[type] ?? []), ...(TEXTS[type] ?? []).map((text) => JSON.stringify(text))];
    const isField = type in FIELD_VALUES || type in TEXTS;
    if (isField && this.chance(0.35)) return `object.spec.${type}`;
    return literals.length > 1 || (literals.length > 0 && this.chance(0.3)) ? this.favour(literals) : undefined;
  }

  private fill(form: string, type: string, depth: number, scope: Scope): string {
    const key = this.pick(KEY_TYPES);
    return form.replace(/^\d\d:/, "").replace(/<([a-zA-Z]\w*(?: \w=\w+)*)>/g, (_hole, inside: string) => {
      const [wanted = "", ...bound] = inside
        .replace(/(?<![a-z])T\b/g, type)
        .replace(/\bK\b/, key)
        .split(" ");
      if (wanted === "ordered") return this.fill(this.pick(FORMS.ordered ?? []), type, depth, scope);
      const inner = { ...scope, ...(Object.fromEntries(bound.map((pair) => pair.split("="))) as Scope) };
      return this.operand(wanted, depth - (this.chance(0.3) ? 2 : 1), inner);
    });
  }

  private pick<T>(choices: readonly T[]): T {
    return choices[Math.floor(this.next() * choices.length)] as T;
  }

  /** Prefers the first choices, which are the sound ones. An error hides the rest of an expression. */
  private favour<T>(choices: readonly T[]): T {
    return choices[Math.floor(this.next() ** 1.6 * choices.length)] as T;
  }

  private chance(probability: number): boolean {
    return this.next() < probability;
  }

  /** A counter passed through an integer hash. */
  private next(): number {
    this.state = (this.state + 0x9e3779b9) | 0;
    let bits = Math.imul(this.state ^ (this.state >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return ((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32;
  }
}
