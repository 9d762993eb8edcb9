import { chmodSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { newestServer } from "../../../src/testing/api-server-binaries.ts";
import { folderOf } from "../folder.ts";

afterEach(() => vi.unstubAllEnvs());

test.each([
  { oldest: "1.30", newest: "1.37", atHand: "1.31", chosen: "1.34" },
  { oldest: "1.30", newest: "1.37", atHand: "1.36", chosen: "1.36" },
  { oldest: "1.30", newest: "1.35", atHand: "1.36", chosen: "1.34" },
  { oldest: "1.30", newest: "1.32", atHand: "1.36", chosen: "1.32" },
  { oldest: "1.35", newest: "1.37", atHand: "1.34", chosen: "1.35" },
])("for $oldest to $newest with $atHand at hand, the server is $chosen", async ({ oldest, newest, atHand, chosen }) => {
  const folder = folderOf({ etcd: "", "kube-apiserver": `#!/bin/sh\necho Kubernetes v${atHand}.2\n` });
  chmodSync(join(folder, "kube-apiserver"), 0o755);
  vi.stubEnv("KUBEBUILDER_ASSETS", folder);
  vi.stubEnv("PATH", "");
  expect(await newestServer(oldest, newest)).toBe(chosen);
});
