import { guardOperands } from "./guard-operands.ts";

interface Plugin {
  readonly name: string;
  readonly enforce: "pre";
  transform(source: string, id: string): { code: string; map: null } | undefined;
}

/**
 * Has vitest refuse JavaScript's operators on a rule's values, as `vapsmith build` does.
 *
 * @example export default defineConfig({ plugins: [vapsmith()] });
 */
export function vapsmith(): Plugin {
  return {
    name: "vapsmith",
    enforce: "pre",
    transform: (source, id) =>
      /\.m?ts$/.test(id) && !id.includes("/node_modules/") ? { code: guardOperands(source, id), map: null } : undefined,
  };
}
