import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const require = createRequire(import.meta.url);

/** The text of a file under `templates/`. */
export function readTemplate(name: string): string {
  const file = join(dirname(require.resolve("vapsmith/package.json")), "templates", name);
  return readFileSync(file, "utf8").replaceAll("\r\n", "\n");
}

/** Fills in a Handlebars template for a file that is not HTML. The values are not escaped. */
export function renderTemplate(name: string, values: object): string {
  // Loaded here, since running fixtures renders nothing.
  const handlebars = require("handlebars") as typeof import("handlebars");
  return handlebars.compile(readTemplate(`${name}.hbs`), { strict: true, noEscape: true })(values);
}
