import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { runSql } from "../../scripts/throwaway-postgres.mjs";

const mib = (bytes) => Math.round((bytes / 2 ** 20) * 10) / 10;

export function usage(pid) {
  const [, kib] = /RssAnon:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"));
  return { rss: mib(kib * 1024), files: readdirSync(`/proc/${pid}/fd`).length };
}

/** Memory after a full collection. V8 lets garbage pile up for longer than a soak lasts, which looks just like a leak. */
export async function collected(pid, folder, goOn) {
  const file = join(folder, `${pid}.heap`);
  writeFileSync(join(folder, `${pid}.wanted`), "");
  while (!existsSync(file)) await goOn();
  const [live, held] = JSON.parse(readFileSync(file, "utf8"));
  rmSync(file);
  // V8 gives pages back in the background.
  await sleep(500);
  const { rss } = usage(pid);
  return { heap: mib(live), rss, native: mib(rss * 2 ** 20 - held) };
}

/** With indexes, and SQLite's write-ahead log. */
export async function databaseMib(state, folder) {
  if (state === "memory") return 0;
  if (state.endsWith(".db"))
    return mib(statSync(join(folder, state)).size + statSync(join(folder, `${state}-wal`)).size);
  const tables = "pg_class WHERE relkind = 'r' AND relnamespace = current_schema()::regnamespace";
  const [{ bytes }] = await runSql(state, `SELECT sum(pg_total_relation_size(oid)) AS bytes FROM ${tables}`);
  return mib(bytes);
}
