import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { BlockList } from "node:net";
import { endianness } from "node:os";
import { join } from "node:path";

const LISTENING = "0A";
const loopback = new BlockList();
loopback.addSubnet("127.0.0.0", 8);
loopback.addAddress("::1", "ipv6");

export interface Socket {
  readonly doing: "listens on" | "connects to";
  readonly address: string;
  readonly port: number;
}

/** The TCP sockets of a process, from its folder in Linux's `/proc`. */
export function socketsOf(folder: string): Socket[] {
  const descriptors = unlessGone(() => readdirSync(join(folder, "fd"))) ?? [];
  const held = new Set(descriptors.map((name) => unlessGone(() => readlinkSync(join(folder, "fd", name)))));
  const rows = ["tcp", "tcp6"].flatMap(
    (table) => unlessGone(() => readFileSync(join(folder, "net", table), "utf8").split("\n")) ?? [],
  );
  return rows.flatMap((row): Socket[] => {
    const [, local, remote, state, , , , , , inode] = row.trim().split(/\s+/);
    if (!held.has(`socket:[${inode}]`)) return [];
    const [hex, port] = (state === LISTENING ? local : remote).split(":");
    const doing = state === LISTENING ? "listens on" : "connects to";
    return [{ doing, address: addressOf(hex), port: parseInt(port, 16) }];
  });
}

export function assertLoopbackOnly(program: string, folder: string): void {
  for (const { doing, address, port } of socketsOf(folder)) {
    if (loopback.check(address, address.includes(":") ? "ipv6" : "ipv4")) continue;
    throw new Error(
      `${program} ${doing} ${address}, port ${port}, which is not loopback, so it was stopped.\n` +
        "docs/controllers.md says how it must be built.",
    );
  }
}

/** The kernel prints an address as 32-bit words in the machine's byte order. */
function addressOf(hex: string): string {
  const bytes = Buffer.from(hex, "hex");
  if (endianness() === "LE") bytes.swap32();
  return bytes.length === 4 ? bytes.join(".") : bytes.toString("hex").replace(/.{4}(?!$)/g, "$&:");
}

function unlessGone<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (["ENOENT", "ESRCH"].includes((error as NodeJS.ErrnoException).code ?? "")) return undefined;
    throw error;
  }
}
