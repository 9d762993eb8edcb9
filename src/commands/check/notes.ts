import { groupBy } from "../../group-by.ts";
import type { Unchecked } from "../../input/objects.ts";
import { bundledPolicies, type PolicySet } from "../../input/policy-set.ts";
import { listed } from "../../listed.ts";
import { NotRendered } from "../../input/run-tool.ts";
import type { InputError } from "../../errors.ts";
import { resolve } from "node:path";

const REASONS: Readonly<Record<Unchecked["why"], string>> = {
  template: "templates that belong to no chart (render them, and pipe them in)",
  unlisted: "files beside a kustomization that does not list them (name a file to check it alone)",
  component: "components that no kustomization here uses (check an overlay that does)",
  "empty chart": "charts that render nothing (give --values or --set)",
  test: "tests of policies, and the files that they use (name a file to check it)",
};

export function uncheckedNotes(unchecked: readonly Unchecked[]): string[] {
  return [...groupBy(unchecked, ({ why }) => why)].map(
    ([why, members]) => `not checked: ${REASONS[why]}: ${listed([...new Set(members.map((each) => each.unchecked))])}`,
  );
}

export function nothingMatchedNote({ paths = [] }: PolicySet): string {
  const bundled = bundledPolicies();
  if (paths.some((path) => resolve(path) === bundled)) {
    return `no policy matched any object. The policies are the bundled packs, in ${bundled}; name others with --policies`;
  }
  const flags = [...paths, bundled].map((path) => `--policies ${path}`).join(" ");
  return `no policy matched any object. The policies are those of ${paths.join(", ")}; to add the bundled packs, give ${flags}`;
}

/** One cause, such as a missing tool or a broken base, may stop many folders. It is told once. */
export function distinctErrors(errors: readonly InputError[]): InputError[] {
  const causes = groupBy(errors, (error) =>
    error instanceof NotRendered ? error.cause + error.remedy : error.message,
  );
  return [...causes.values()].map(([first, ...others]) =>
    first instanceof NotRendered && others.length > 0
      ? new NotRendered([first, ...others].map(({ place }) => place).join(", "), first.cause, first.remedy)
      : first,
  );
}
