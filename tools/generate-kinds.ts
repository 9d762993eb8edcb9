// Writes what vapsmith knows of the built-in kinds, from a throwaway server of the newest version, which must be on
// PATH: npx tsx tools/generate-kinds.ts
import { writeFileSync } from "node:fs";
import { NEWEST_KUBERNETES } from "../src/cel/index.ts";
import { importBuiltInKinds, SHAPES_FILE } from "./built-in-kinds.ts";
import { startDecodingServer } from "./decoding-server.ts";
import { GO_TYPES_FILE, writeGoTypes } from "./go-types.ts";

const decoding = await startDecodingServer(NEWEST_KUBERNETES);
try {
  writeFileSync(SHAPES_FILE, await importBuiltInKinds(decoding.server.kubeconfig));
  writeFileSync(GO_TYPES_FILE, await writeGoTypes(decoding));
} finally {
  await decoding.stop();
}
