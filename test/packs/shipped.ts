import { fileURLToPath } from "node:url";
import { projectOf } from "../../src/commands/project/project.ts";
import config from "../../vapsmith.config.ts";

/** The packs that dist-manifests is built from. */
export const shipped = projectOf(config, fileURLToPath(new URL("../../vapsmith.config.ts", import.meta.url)));
