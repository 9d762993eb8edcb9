export interface Keyed {
  readonly key: string;
}

export interface Monomial<F> {
  readonly coefficient: number;
  readonly factors: readonly F[];
}

/** A sum of products of unknown sizes, none of them negative. */
export class Polynomial<F extends Keyed> {
  private readonly byKey = new Map<string, Monomial<F>>();

  constructor(monomials: Iterable<Monomial<F>> = []) {
    for (const { coefficient, factors } of monomials) {
      if (coefficient === 0) continue;
      const sorted = factors.length > 1 ? [...factors].sort((a, b) => (a.key < b.key ? -1 : 1)) : factors;
      const key = sorted.length === 1 ? (sorted[0]?.key ?? "") : sorted.map((factor) => factor.key).join("*");
      this.byKey.set(key, { coefficient: coefficient + (this.byKey.get(key)?.coefficient ?? 0), factors: sorted });
    }
  }

  static of<F extends Keyed>(coefficient: number, ...factors: readonly F[]): Polynomial<F> {
    return new Polynomial([{ coefficient, factors }]);
  }

  static sum<F extends Keyed>(parts: readonly Polynomial<F>[]): Polynomial<F> {
    const filled = parts.filter(({ byKey }) => byKey.size > 0);
    return (filled.length === 1 ? filled[0] : undefined) ?? new Polynomial(filled.flatMap((part) => part.monomials));
  }

  static product<F extends Keyed>(parts: readonly Polynomial<F>[]): Polynomial<F> {
    return parts.reduce((product, part) => product.times(part), Polynomial.of<F>(1));
  }

  get monomials(): Monomial<F>[] {
    return [...this.byKey.values()];
  }

  /** Its value, if it has no unknowns. */
  get constant(): number | undefined {
    const constant = this.byKey.get("");
    return this.byKey.size > (constant ? 1 : 0) ? undefined : (constant?.coefficient ?? 0);
  }

  plus(other: Polynomial<F> | number): Polynomial<F> {
    return Polynomial.sum([this, typeof other === "number" ? Polynomial.of(other) : other]);
  }

  times(other: Polynomial<F> | number): Polynomial<F> {
    const [own, factor] = [this.constant, typeof other === "number" ? other : other.constant];
    if (factor === 1) return this;
    if (own === 1 && typeof other !== "number") return other;
    const others = typeof other === "number" ? [{ coefficient: other, factors: [] }] : other.monomials;
    return new Polynomial(
      this.monomials.flatMap((a) =>
        others.map((b) => ({ coefficient: a.coefficient * b.coefficient, factors: [...a.factors, ...b.factors] })),
      ),
    );
  }

  /** This is `quotient` times the factor, plus `rest`. */
  dividedBy({ key }: F): { quotient: Polynomial<F>; rest: Polynomial<F> } {
    const [quotient, rest]: [Monomial<F>[], Monomial<F>[]] = [[], []];
    for (const { coefficient, factors } of this.monomials) {
      const position = factors.findIndex((factor) => factor.key === key);
      (position < 0 ? rest : quotient).push({ coefficient, factors: factors.filter((_, index) => index !== position) });
    }
    return { quotient: new Polynomial(quotient), rest: new Polynomial(rest) };
  }

  /** At least as large as either. */
  max(other: Polynomial<F>): Polynomial<F> {
    const larger = new Map(this.byKey);
    for (const [key, monomial] of other.byKey) {
      if (monomial.coefficient > (larger.get(key)?.coefficient ?? 0)) larger.set(key, monomial);
    }
    return new Polynomial(larger.values());
  }

  evaluate(valueOf: (factor: F) => number): number {
    return this.monomials.reduce(
      (sum, { coefficient, factors }) =>
        sum + factors.reduce((product, factor) => product * valueOf(factor), coefficient),
      0,
    );
  }
}
