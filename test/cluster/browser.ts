import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { Readable, Writable } from "node:stream";

export const chromium = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)))
  .find((file) => existsSync(file));

const FLAGS = [
  "--headless",
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--remote-debugging-pipe",
  // It does not start as root otherwise.
  ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
];

/** A blank page in a headless Chromium, driven over the DevTools protocol on a pipe. */
export async function openBrowser(profile: string) {
  const child = spawn(chromium!, [...FLAGS, `--user-data-dir=${profile}`, "about:blank"], {
    stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"],
  });
  const closed = once(child, "close");
  const replies = new Map<number, (reply: any) => void>();
  let rest = "";
  (child.stdio[4] as Readable).setEncoding("utf8").on("data", (chunk) => {
    const messages = (rest + chunk).split("\0");
    rest = messages.pop()!;
    for (const reply of messages.map((text) => JSON.parse(text))) replies.get(reply.id)?.(reply);
  });
  async function call(method: string, params = {}, sessionId?: string): Promise<any> {
    const id = replies.size + 1;
    const reply = new Promise<any>((resolve) => replies.set(id, resolve));
    (child.stdio[3] as Writable).write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
    const { result, error } = await Promise.race([
      reply,
      closed.then(() => ({ error: { message: "Chromium ended" } })),
    ]);
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }
  const { targetId } = await call("Target.createTarget", { url: "about:blank" });
  const { sessionId } = await call("Target.attachToTarget", { targetId, flatten: true });
  const send = (method: string, params = {}) => call(method, params, sessionId);
  return {
    send,
    evaluate: async (expression: string) =>
      (await send("Runtime.evaluate", { expression, returnByValue: true })).result.value,
    close: () => Promise.allSettled([call("Browser.close"), closed]),
  };
}
