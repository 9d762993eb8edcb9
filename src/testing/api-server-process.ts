import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync, readFileSync } from "node:fs";
import { createServer, type AddressInfo } from "node:net";
import { basename, join } from "node:path";

export interface Daemon {
  readonly pid?: number;
  hasExited(): boolean;
  /** The end of what it printed. */
  lastWords(): string;
  stop(): Promise<void>;
}

/** Waits for its standard input to close, which happens however this process ends, and then cleans up. */
const WATCHDOG = 'read -r _; kill -9 "$1"; sleep 1; rm -rf "$2"';

/** Starts a program in `folder`. If this process ends first, even by SIGKILL, the program and the folder go too. */
export function startDaemon(program: string, flags: readonly string[], folder: string, env = process.env): Daemon {
  const logFile = join(folder, `${basename(program)}.log`);
  const log = openSync(logFile, "a");
  const child = spawn(program, flags, { cwd: folder, env, stdio: ["ignore", log, log] });
  closeSync(log);
  // Detached, so that the Ctrl-C which ends this process does not end the watchdog too.
  const watchdog =
    child.pid === undefined
      ? undefined
      : spawn("/bin/sh", ["-c", WATCHDOG, "watchdog", String(child.pid), folder], {
          detached: true,
          stdio: ["pipe", "ignore", "ignore"],
        });

  let failure = "";
  let hasExited = false;
  const exited = once(child, "exit")
    .catch((error: Error) => (failure = error.message))
    .finally(() => {
      hasExited = true;
      watchdog?.kill("SIGKILL");
    });
  return {
    pid: child.pid,
    hasExited: () => hasExited,
    lastWords: () => failure || readFileSync(logFile, "utf8").trim().split("\n").slice(-3).join("\n"),
    async stop() {
      child.kill("SIGKILL");
      await exited;
    },
  };
}

/** Distinct loopback ports that were free a moment ago. */
export async function freePorts(count: number): Promise<number[]> {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}
