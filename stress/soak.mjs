// Sends paced, mixed traffic through `remit decide`, `serve` and `mcp`, on each store, all at once. Checks every reply,
// and watches memory, open files and the databases. Needs Linux.
// Usage: node stress/soak.mjs [MINUTES] [REQUESTS_PER_SECOND] [NAME…], where a name is a command or a store.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { canStartPostgres, startPostgres } from "../scripts/throwaway-postgres.mjs";
import { collected, databaseMib, usage } from "./soak/measure.mjs";
import { SURFACES } from "./soak/surfaces.mjs";
import { policy } from "./soak/traffic.mjs";

const [minutes = 20, perSecond = 50, ...names] = process.argv.slice(2);
const AT_ONCE = 16;
/** What the second half may add. The memory store remembers closed runs, and connections come and go. */
const TOLERATED = { heap: 2, native: 8, files: AT_ONCE };

const folder = mkdtempSync(join(tmpdir(), "remit-soak-"));
process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(130));
// A copy, so that the checkout may be rebuilt meanwhile.
cpSync(new URL("../dist", import.meta.url), join(folder, "dist"), { recursive: true });
symlinkSync(resolve(import.meta.dirname, "../node_modules"), join(folder, "node_modules"));
mkdirSync(join(folder, "work"));
writeFileSync(join(folder, "policy.json"), JSON.stringify(policy));
execFileSync(process.execPath, ["dist/remit.cjs", "sync", "--policy", "policy.json"], { cwd: folder });

const chosen = (all) => (all.some((name) => names.includes(name)) ? all.filter((name) => names.includes(name)) : all);
const stores = chosen(["memory", "sqlite", ...(canStartPostgres ? ["postgres"] : [])]);
if (!canStartPostgres) console.log("PostgreSQL is not installed, so it is left out.");
const postgres = stores.includes("postgres") && (await startPostgres());

const pairs = chosen(Object.keys(SURFACES)).flatMap((command) => stores.map((store) => [command, store]));
const reports = await Promise.all(pairs.map(([command, store]) => soak(command, store)));
console.log("In MiB. A pair is halfway, then at the end. Native is RssAnon less V8's heap, used or not.");
console.table(reports);
process.exit(reports.every((report) => report.flat && report.wrong === 0) ? 0 : 1);

async function soak(command, store) {
  const state = store === "postgres" ? await postgres.freshState() : store === "sqlite" ? `${command}.db` : "memory";
  const gate = await SURFACES[command](folder, ["--state", state, "--policy", "policy.json"]);
  const traffic = trafficTo(gate);
  const pacedRound = () => Promise.all([traffic.round(), sleep((1000 * AT_ONCE) / perSecond)]);
  const halves = [];
  let peak = 0;
  while (halves.length < 2) {
    let files = Infinity;
    for (const end = Date.now() + minutes * 30_000; Date.now() < end; ) {
      await pacedRound();
      const now = usage(gate.pid);
      peak = Math.max(peak, now.rss);
      // Connections come and go, so what counts is the fewest in the last tenth.
      if (end - Date.now() < minutes * 3000) files = Math.min(files, now.files);
    }
    const memory = await collected(gate.pid, folder, pacedRound);
    halves.push({ ...memory, files, database: await databaseMib(state, folder) });
    console.log(command, store, JSON.stringify({ ...traffic.totals, ...halves.at(-1) }));
  }
  await traffic.close();
  const [half, end] = halves;
  const flat = Object.entries(TOLERATED).every(([key, most]) => end[key] - half[key] <= most);
  const both = (key) => `${half[key]}, ${end[key]}`;
  const figures = {
    "live data": both("heap"),
    native: both("native"),
    RssAnon: both("rss"),
    peak,
    files: both("files"),
  };
  return { command, store, ...traffic.totals, ...figures, database: both("database"), flat };
}

/** Keeps several conversations going. A round sends the next request of each, and checks the replies. */
function trafficTo(gate) {
  const totals = { requests: 0, conversations: 0, wrong: 0 };
  const open = [];

  async function begin() {
    const conversation = await gate.begin(totals.conversations++);
    return { ...conversation, step: conversation.steps.next().value };
  }

  async function advance(conversation) {
    const [request, code] = conversation.step;
    const reply = await conversation.send(request);
    totals.requests++;
    if (reply.code !== code && ++totals.wrong <= 10) console.error("Wrong reply:", request, code, reply);
    const step = reply.code === code ? conversation.steps.next(reply).value : undefined;
    if (step) return { ...conversation, step };
    await conversation.end?.();
    return begin();
  }

  return {
    totals,
    async round() {
      // One more at a time, so that a round mixes different steps.
      if (open.length < AT_ONCE) open.push(await begin());
      open.splice(0, open.length, ...(await Promise.all(open.map(advance))));
    },
    async close() {
      await Promise.all(open.map((conversation) => conversation.end?.()));
      await gate.close();
    },
  };
}
