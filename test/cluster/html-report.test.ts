import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { formatHtml } from "../../src/report/html.ts";
import { chromium, openBrowser } from "./browser.ts";

const MARKUP = '<b id="made">bold</b> & {{server}}';
const result = (name: string, rule: string, severity: string, message: string): any => ({
  kind: "Widget",
  namespace: "web",
  name,
  matched: true,
  verdict: severity,
  findings: [{ policy: "p", rule, severity, path: `spec.${"long".repeat(60)}`, message }],
});
const report = {
  results: [
    ...Array.from({ length: 300 }, (_, index) => result(`w${index}`, "common", "warn", "is odd")),
    result("one", "rare", "deny", MARKUP),
  ],
  explanations: new Map([
    ["common", "`spec.a` is even."],
    ["rare", `No ${MARKUP}.`],
  ]),
};

describe.skipIf(!chromium)("the HTML report in Chromium", () => {
  let folder: string;
  let page: Awaited<ReturnType<typeof openBrowser>>;
  const shown = (): Promise<string> => page.evaluate("document.body.innerText");
  const resize = (width: number) =>
    page.send("Emulation.setDeviceMetricsOverride", { width, height: 800, deviceScaleFactor: 1, mobile: false });
  const eventually = (check: () => unknown) => vi.waitFor(check, { timeout: 120_000, interval: 50 });

  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), "html-report-"));
    writeFileSync(join(folder, "report.html"), formatHtml(report));
    page = await openBrowser(join(folder, "profile"));
    await resize(1200);
    await page.send("Page.navigate", { url: pathToFileURL(join(folder, "report.html")).href });
    await eventually(async () =>
      expect(await page.evaluate("document.title + document.readyState")).toBe("vapsmith auditcomplete"),
    );
  });
  afterAll(async () => {
    await page?.close();
    rmSync(folder, { recursive: true, maxRetries: 5 });
  });

  test("the first screen has the table by rule, and no finding", async () => {
    const rows = "[...document.querySelector('table').rows].slice(1).map((row) => row.innerText)";
    expect(await page.evaluate(rows)).toEqual([
      `DENY rare\tNo ${MARKUP}.\t1\t1`,
      "WARN common\tspec.a is even.\t300\t1",
    ]);
    expect(await page.evaluate("document.querySelector('main').getBoundingClientRect().bottom")).toBeLessThan(800);
    expect(await shown()).not.toContain("web/");
  });

  test("a click on a rule unfolds its findings alone, where users' text is text", async () => {
    const { x, y } = await page.evaluate("document.querySelector('table a').getBoundingClientRect().toJSON()");
    for (const type of ["mousePressed", "mouseReleased"]) {
      await page.send("Input.dispatchMouseEvent", { type, x: x + 5, y: y + 5, button: "left", clickCount: 1 });
    }
    await eventually(async () => expect(await shown()).toContain("Widget web/one"));
    expect(await shown()).toContain(`long\n${MARKUP}`);
    expect(await shown()).not.toContain("is odd");
    expect(await page.evaluate("document.querySelectorAll('#made').length")).toBe(0);
  });

  test("it fits a phone", async () => {
    await resize(375);
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(375);
  });
});
