import { expressionsOf } from "./emit/bytes.ts";
import type { CompiledPolicy } from "./policy.ts";

/** Fitted to the shipped packs on Kubernetes 1.34. The server's type checker takes quadratic time in one expression. */
const SECONDS = { perKilobyte: 0.006, perSquareKilobyte: 0.00075 };

/** Past this, `build` warns. */
export const LONG_COMPILE_SECONDS = 5;

/** About how much CPU a starting API server spends on these policies, while it refuses every write. */
export function compileSecondsOf(policies: readonly CompiledPolicy[]): number {
  return policies
    .flatMap(({ resource }) => expressionsOf(resource))
    .map(({ length }) => length / 1000)
    .reduce((sum, size) => sum + size * (SECONDS.perKilobyte + size * SECONDS.perSquareKilobyte), 0);
}
