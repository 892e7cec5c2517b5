import { chromium } from "playwright-core";
import { expect, test } from "vitest";
import { executablePath } from "../support/chromium.ts";
import { remit, scratchFolder } from "../support/cli.ts";
import { edited, SUPPORT } from "./policies.ts";

const MARKUP = '<img src=x onerror="document.title=1"> | [a](b) \u001b[2J';
const cwd = scratchFolder({
  "policy.json": edited(SUPPORT, (p) => Object.assign(p.tools.get_order, { description: MARKUP })),
});
const describe = (...args) => remit(["describe", ...args], { cwd }).stdout;

test("says in words what binds each tool, and what is never one", () => {
  const text = describe();
  for (const words of [
    "A caller with no identity\n  Gets fetch_page.",
    "role lead, with surface panel",
    "tenant is set from caller.tenant",
    "path must be a path under /srv/docs or /srv/wiki, except .env and **/*.pem",
    "Approval is by 2 of oncall, never the caller, within 10m",
    "at most a cost of 2000 per tenant in any 1d",
    "Never a tool, for anyone: wire_money.",
  ]) {
    expect(text).toContain(words);
  }
  expect(text).not.toContain("\u001b");
});

test("shows callers side by side, with the lists that the gate gives them", () => {
  const callers = ['{"roles":["support"]}', '{"id":"a","tenant":"t","roles":["lead"],"surface":"panel"}'];
  const flags = callers.flatMap((caller) => ["--caller", caller]);
  const listed = callers.map((caller) =>
    JSON.parse(remit(["tools", "--json", "--caller", caller], { cwd }).stdout).map(({ name }) => name),
  );
  expect(JSON.parse(describe("--json", ...flags)).callers.map(({ tools }) => tools)).toEqual(listed);
  expect(describe(...flags)).toMatch(/refund_order +no +approval\n/);
});

test("keeps markup as text in Markdown", () => {
  expect(describe("--markdown")).toContain('&lt;img src=x onerror="document.title=1"&gt; \\| \\[a\\](b)');
});

test.skipIf(!executablePath)(
  "the page shows its matrix, keeps markup as text and loads nothing (needs Chromium)",
  async () => {
    const browser = await chromium.launch({ executablePath });
    try {
      const page = await browser.newPage();
      const events: string[] = [];
      page
        .on("request", (request) => events.push(request.url()))
        .on("console", (message) => events.push(message.text()));
      await page.setContent(describe("--html"));
      const row = page.locator(".grid tr", { hasText: "refund_order" }).locator("td");
      expect(await row.allTextContents()).toEqual(["–", "–", "–", "approval"]);
      expect(await row.last().evaluate((cell) => getComputedStyle(cell).backgroundColor)).toBe("rgb(253, 240, 200)");
      expect(await page.locator("main").textContent()).toContain('<img src=x onerror="document.title=1">');
      expect(await page.locator("img, script").count()).toBe(0);
      expect(events).toEqual([]);
    } finally {
      await browser.close();
    }
  },
);
