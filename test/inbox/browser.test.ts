import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Browser, chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { digestOf } from "../../src/core/approval/token.ts";
import { sql } from "../store/states.ts";
import { executablePath } from "../support/chromium.ts";
import { REMIT, scratchEnv } from "../support/cli.ts";
import { ACME, GLOBEX, openDesk, restart } from "./desk.ts";

if (!executablePath) console.warn("Skipping the inbox's browser tests: Chromium is not on the PATH.");

const QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
/** A name for this machine's loopback that the browser does not count as secure. */
const PLAIN_HOST = "inbox.test";

let browser: Browser;

async function newPage(options = {}) {
  const context = await browser.newContext({ viewport: { width: 1240, height: 900 }, locale: "en-GB", ...options });
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => /Content Security|Trusted/i.test(message.text()) && faults.push(message.text()));
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  return page;
}

/** Runs the very command that the page shows, in a shell, and waits for the page to open. */
async function enrol(desk, name, options) {
  const page = await newPage(options);
  await page.goto(desk.url);
  await page.getByLabel("Your name").fill(name);
  await screenshot(page, "enrol");
  const script = `remit() { "$NODE" "$REMIT" "$@"; }; ${await page.locator(".command").textContent()}`;
  execFileSync("sh", ["-c", script], { cwd: desk.cwd, env: scratchEnv({ NODE: process.execPath, REMIT }) });
  await page.getByRole("link", { name: "History" }).waitFor();
  return page;
}

/** With REMIT_SCREENSHOTS=FOLDER, the tests also take the pictures for the docs. */
async function screenshot(page, name) {
  const folder = process.env.REMIT_SCREENSHOTS;
  if (folder) await page.screenshot({ path: join(folder, `${name}.png`), fullPage: true });
}

const button = (page, name) => page.getByRole("button", { name, exact: true });
const sees = (page, text) => page.getByText(text).first().waitFor();
const openRow = (page, text) => page.locator(".row", { hasText: text }).click();
const fitsWidth = (page) => page.evaluate(() => document.documentElement.scrollWidth <= innerWidth);

describe.skipIf(!executablePath)("in Chromium", { timeout: 180_000 }, () => {
  beforeAll(async () => {
    const args = [...QUIET, `--host-resolver-rules=MAP ${PLAIN_HOST} 127.0.0.1`];
    browser = await chromium.launch({ executablePath, args });
  });
  afterAll(() => browser?.close());

  test("two approvers enrol, meet a quorum, reject, and find it all in the history", async () => {
    const desk = await openDesk();
    const from = { caller: { id: "support-agent", tenant: "acme" }, run: "ticket-4812" };
    const refund = {
      ...from,
      tool: "refund_order",
      arguments: { order: "A-1042", amount: 480, note: "Arrived damaged", card: "4242424242424242" },
    };
    const message = { to: "sam@example.com", text: "Your order has shipped." };
    const [, , asked] = await desk.sendAll([
      { ...from, tool: "read_order", arguments: { order: "A-1042" } },
      { ...from, tool: "delete_order", arguments: {} },
      refund,
      restart("checkout"),
      restart("search", GLOBEX),
      { tool: "send_message", arguments: message, caller: { id: "mailer", tenant: "acme" } },
    ]);
    const ana = await enrol(desk, "ana");
    const ben = await enrol(desk, "ben", { viewport: { width: 375, height: 740 }, colorScheme: "dark" });
    expect([await ana.locator(".row").count(), await ben.locator(".row").count()]).toEqual([4, 3]);
    await screenshot(ben, "phone-list");

    await ben.goto(`${desk.url}#action=${asked.approval.id}`);
    await button(ben, "Approve").click({ trial: true });
    await screenshot(ben, "inbox-phone");
    expect(await fitsWidth(ben)).toBe(true);
    await button(ben, "Approve").click();
    await sees(ben, "You approved. It waits for the others.");
    expect(await desk.send(refund)).toMatchObject({ decision: "needs_approval", approval: { signed: ["ben"] } });

    await openRow(ana, "refund_order");
    await sees(ana, "Needs 2 of oncall. Approved so far by ben.");
    await sees(ana, "delete_order");
    const card = await ana.locator(".card").textContent();
    expect(card).toContain(digestOf(asked.approval));
    expect(card).not.toContain("42424242");
    await button(ana, "Approve").click({ trial: true });
    await screenshot(ana, "inbox");
    await button(ana, "Approve").press("Enter");
    await sees(ana, "Approved. It runs once");
    const allowed = await desk.send(refund);
    expect(allowed).toMatchObject({ code: "approved", approvers: ["ana", "ben"] });
    await sees(ana, "This action no longer waits");
    const { check } = await desk.send({ ...from, op: "result", execution: allowed.execution, ok: true });
    const { execution } = await desk.send({ ...from, tool: check.tool, arguments: check.arguments });
    await desk.send({ ...from, op: "result", execution, ok: true, result: { refunded: true } });

    await ana.getByRole("link", { name: "Next for you" }).press("Enter");
    await ana.getByRole("heading", { name: "restart_service" }).waitFor();
    await ana.getByLabel("Reason").fill("Not during");
    await desk.send(restart("arrives-meanwhile"));
    await sees(ana, "arrives-meanwhile");
    await ana.keyboard.type(" the sale.");
    await ana.keyboard.press("Tab");
    await ana.keyboard.press("Enter");
    await sees(ana, "Rejected. It stays denied");
    expect((await desk.send(restart("checkout"))).reason).toContain("Their reason: Not during the sale.");

    await ana.getByRole("link", { name: "History" }).click();
    await sees(ana, "Showing 1 to 5.");
    await screenshot(ana, "history");
    const stories = () => ana.locator(".stories li").allTextContents();
    await ana.getByRole("searchbox").fill("a-1042 VERIFIED");
    expect(await stories()).toEqual([expect.stringMatching(/refund_order.*Ran, verified.*Approved by ana, ben/)]);
    await ana.getByRole("searchbox").fill("rejected");
    expect(await stories()).toEqual([expect.stringMatching(/checkout.*Rejected by ana/)]);
    await ben.getByRole("link", { name: "History" }).click();
    await sees(ben, "Showing 1 to 4.");
    await screenshot(ben, "phone-history");
    expect(await fitsWidth(ben)).toBe(true);

    desk.setKeys("ben", []);
    await sees(ben, "Enrol this browser");
    expect(await ben.locator("body").textContent()).not.toMatch(/acme|refund/);
  });

  test("hostile text stays visible text, and the key cannot be exported", async () => {
    const desk = await openDesk();
    const hostile = '<img src=x onerror="alert(1)">\u202egpj.exe\u200b\u001b[2K\nnext';
    const caller = { id: hostile, tenant: hostile };
    const args = { [hostile]: hostile, nested: { list: [hostile, 1, null] }, long: `${"x".repeat(60_000)}\u202eEND` };
    const name = "-o'x $(touch made) <b>";
    const page = await enrol(desk, name, { viewport: { width: 900, height: 900 } });
    expect(await page.locator("#approver").textContent()).toBe(name);
    expect(existsSync(join(desk.cwd, "made"))).toBe(false);

    const { approval } = await desk.send({ tool: "send_message", arguments: args, caller, run: hostile });
    await openRow(page, "send_message");
    await sees(page, "The policy does not let you answer this one.");
    await page.locator(".steps li").waitFor();
    const card = await page.locator(".card").textContent();
    expect(card).toContain('"<img src=x onerror=\\"alert(1)\\">\\u202egpj.exe\\u200b\\u001b[2K\\nnext"');
    expect(card).toContain(`${"x".repeat(60_000)}\\u202eEND`);
    expect(card).toContain(digestOf(approval));
    expect(await button(page, "Approve").count()).toBe(0);
    if (process.env.REMIT_SCREENSHOTS)
      await page.screenshot({ path: join(process.env.REMIT_SCREENSHOTS, "hostile.png") });
    for (const [view, awaited] of [
      ["Waiting", ".empty"],
      ["History", ".stories li"],
    ]) {
      expect(await page.locator("body").textContent()).not.toMatch(/[\u202e\u200b]/);
      expect(await page.locator("main img, b").count()).toBe(0);
      expect(await fitsWidth(page)).toBe(true);
      await page.getByRole("link", { name: view }).click();
      await page.locator(awaited).waitFor();
    }
    expect(await page.locator(".stories").textContent()).toContain('<img src=x onerror="alert(1)">\\u202egpj.exe');

    const exported = await page.evaluate(async () => {
      const result = (request) =>
        new Promise((resolve) => request.addEventListener("success", () => resolve(request.result)));
      const database = await result(indexedDB.open("remit-inbox"));
      const { privateKey } = await result(database.transaction("keys").objectStore("keys").get("approver"));
      return crypto.subtle.exportKey("pkcs8", privateKey).catch((error) => error.message);
    });
    expect(exported).toContain("not extractable");
  });

  test("a press that comes too early, or on an action that was changed, approves nothing", async () => {
    const desk = await openDesk();
    await desk.send(restart("database"));
    const page = await enrol(desk, "ana");
    await page.reload();
    const answers = [];
    page.on("request", (request) => request.url().endsWith("/answer") && answers.push(request));
    await page.evaluate(() => {
      const pressAtOnce = () => document.querySelector(".card .primary")?.click();
      window.presser = new MutationObserver(pressAtOnce);
      window.presser.observe(document.querySelector("main"), { childList: true, subtree: true });
      document.querySelector("main").addEventListener("focusin", () => setTimeout(() => window.presser.disconnect()));
    });
    await openRow(page, "database");
    await button(page, "Approve").click({ trial: true });
    expect(answers).toEqual([]);

    await sql(desk.state, "UPDATE remit_entries SET value = replace(value, 'needs approval', 'is harmless')");
    await button(page, "Approve").click();
    await sees(page, "This is not a signature by an approver who may answer this action.");
    expect(await desk.send(restart("database"))).toMatchObject({ approval: { signed: [] } });
  });

  test("a thousand actions are paged and searched, and the list keeps the keyboard's place", async () => {
    const desk = await openDesk();
    const many = Array.from({ length: 1000 }, (_, index) =>
      restart(`service-${index}.`, { ...ACME, id: `a${index % 4}` }),
    );
    await desk.sendAll(many);
    const page = await enrol(desk, "ana");
    await sees(page, "Showing 50 of 1000.");
    await page.locator(".row").nth(3).focus();
    const focused = () => page.evaluate(() => document.activeElement.hash);
    const before = await focused();
    await desk.send(restart("one more"));
    await sees(page, "Showing 50 of 1001.");
    expect(await focused()).toBe(before);
    await button(page, "Show more").click();
    await sees(page, "Showing 100 of 1001.");
    await page.getByRole("searchbox").fill("service-987.");
    await expect.poll(() => page.locator(".row").count(), { timeout: 20_000 }).toBe(1);

    await page.getByRole("link", { name: "History" }).click();
    await button(page, "Older").click();
    await sees(page, "Showing 26 to 50.");
    await page.getByRole("searchbox").fill("service-0.");
    await sees(page, "Showing 1 to 1.");
  });

  test("it says why a browser cannot sign", async () => {
    const desk = await openDesk("sqlite", ["--allow-host", PLAIN_HOST]);
    const page = await newPage();
    await page.goto(desk.url.replace("127.0.0.1", PLAIN_HOST));
    expect(await page.locator(".panel[role=alert]").textContent()).toContain("Open the inbox over HTTPS");
    await page.addInitScript(() => {
      crypto.subtle.generateKey = () => Promise.reject(new DOMException("Unrecognized name", "NotSupportedError"));
    });
    await page.goto(desk.url);
    expect(await page.locator(".panel[role=alert]").textContent()).toContain("cannot make Ed25519 keys");
  });
});
