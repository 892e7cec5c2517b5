import { closeSync, openSync, truncateSync, writeSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { anyPostgres, hasPostgres, runSql } from "../../scripts/throwaway-postgres.mjs";
import { openSqlite } from "../../src/store/open.ts";
import { openSamples, VERSIONS } from "./samples.ts";

const postgres = hasPostgres ? await anyPostgres() : undefined;
afterAll(() => postgres?.stop());

const PAGE = 4096;
const DROP_TABLES = "DROP TABLE remit_entries; DROP TABLE remit_audit";

const running = (sql) => async (file) => {
  const database = await openSqlite(file, {});
  database.run(sql);
  await database.close();
};

function overwritePages(file) {
  const descriptor = openSync(file, "r+");
  writeSync(descriptor, Buffer.alloc(12 * PAGE, 0xab), 0, 12 * PAGE, 2 * PAGE);
  closeSync(descriptor);
}

function expectPlainRefusals({ run, next: [waiting] }, state) {
  const answer = `${waiting.expect.approval.id} --key test-only.key --yes`;
  for (const command of ["decide", "approvals", `approve ${answer}`, "audit", "audit verify"]) {
    const { status, stdout, stderr } = run(`${command} --state ${state}`, [waiting.send]);
    expect(stderr, command).not.toMatch(/unexpectedly|\n\s+at /);
    if (command === "decide" && status === 0) expect(stdout).toContain('"code":"state_unavailable"');
    else expect([1, 2], command).toContain(status);
    expect(stdout + stderr, command).toMatch(/the state|audit log|audit record/i);
  }
}

test.each([
  ["missing tables", running(DROP_TABLES)],
  ["rows that are not JSON", running("UPDATE remit_entries SET value = '{'; UPDATE remit_audit SET record = '{'")],
  ["pages that were overwritten", overwritePages],
  ["its end cut off", (file) => truncateSync(file, 3 * PAGE)],
])("a SQLite state with %s allows nothing, and each command says why", async (_, damage) => {
  const samples = openSamples(VERSIONS[0]);
  await damage(join(samples.cwd, "state.db"));
  expectPlainRefusals(samples, "state.db");
});

test.skipIf(!postgres)("so does a PostgreSQL state with missing tables", async () => {
  const samples = openSamples(VERSIONS[0]);
  const url = await postgres.freshState();
  await runSql(url, samples.read("postgres.sql") + DROP_TABLES);
  expectPlainRefusals(samples, url);
});
