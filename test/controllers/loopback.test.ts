import { once } from "node:events";
import { mkdirSync, symlinkSync } from "node:fs";
import { createServer, type AddressInfo } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { folderOf } from "../unit/folder.ts";
import { assertLoopbackOnly, socketsOf } from "./loopback.ts";

/** What /proc shows of a process with one socket, beside another process's that is open to all. */
function processWith(local: string, remote: string, state: string) {
  const rows = [
    `0: ${local}:17AC ${remote}:01BB ${state} 0:0 0:0 0 0 0 77`,
    "1: 00000000:0016 00000000:0000 0A 0:0 0:0 0 0 0 78",
  ];
  const folder = folderOf({ [local.length > 8 ? "net/tcp6" : "net/tcp"]: rows.join("\n") });
  mkdirSync(join(folder, "fd"));
  symlinkSync("socket:[77]", join(folder, "fd", "3"));
  return folder;
}

test("a real listener is seen", async () => {
  const server = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  expect(socketsOf(`/proc/${process.pid}`)).toContainEqual({ doing: "listens on", address: "127.0.0.1", port });
});

test.each(["0100007F", "00000000000000000000000001000000", "0000000000000000FFFF00000100007F"])(
  "%s is loopback",
  (address) => {
    const folder = processWith(address, "00000000", "0A");
    expect(socketsOf(folder)).toHaveLength(1);
    expect(() => assertLoopbackOnly("operator", folder)).not.toThrow();
  },
);

test.each([
  ["00000000", "00000000", "0A", "operator listens on 0.0.0.0, port 6060"],
  ["0".repeat(32), "0".repeat(32), "0A", "operator listens on 0000:0000:"],
  ["0100007F", "010200C0", "02", "operator connects to 192.0.2.1, port 443"],
])("%s to %s in state %s is refused", (local, remote, state, message) => {
  expect(() => assertLoopbackOnly("operator", processWith(local, remote, state))).toThrow(message);
});
