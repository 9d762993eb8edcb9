// Writes what vapsmith knows of the built-in kinds, from a throwaway server: npx tsx tools/generate-kinds.ts
import { writeFileSync } from "node:fs";
import { startApiServer } from "../src/testing/api-server.ts";
import { importBuiltInKinds, SHAPES_FILE } from "./built-in-kinds.ts";

const server = await startApiServer();
try {
  writeFileSync(SHAPES_FILE, await importBuiltInKinds(server.kubeconfig));
} finally {
  await server.stop();
}
