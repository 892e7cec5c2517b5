// What any release wrote must open whole, and decide the same. Mend the code, never a sample.
import { afterAll, describe, expect, test } from "vitest";
import { anyPostgres, hasPostgres, runSql } from "../../scripts/throwaway-postgres.mjs";
import { openSamples, VERSIONS } from "./samples.ts";

const postgres = hasPostgres ? await anyPostgres() : undefined;
afterAll(() => postgres?.stop());

describe.each(VERSIONS)("the samples of %s", (version) => {
  test.for(["SQLite", "PostgreSQL"])("the %s state goes on where it stopped", async (kind, { skip }) => {
    const { read, run, decide, next } = openSamples(version);
    skip(kind === "PostgreSQL" && !postgres, "PostgreSQL is not installed");
    const where = kind === "SQLite" ? "state.db" : await postgres.freshState();
    if (kind === "PostgreSQL") await runSql(where, read("postgres.sql"));
    const state = `--state ${where}`;

    const [{ send: waiting, expect: asked }] = next;
    expect(JSON.parse(run(`approvals --json ${state}`).stdout)).toMatchObject([asked.approval]);
    expect(run(`audit --json ${state}`).stdout).toContain(read("audit.ndjson"));
    const steps = next.slice(0, -1);
    const sent = steps.map((step) => step.send);
    expect(decide(state, sent)).toMatchObject(steps.map((step) => step.expect));

    expect(run(`approve ${asked.approval.id} --key test-only.key --yes ${state}`).status).toBe(0);
    expect(decide(state, [waiting, next.at(-1).send])).toMatchObject([{ code: "approved" }, next.at(-1).expect]);
    expect(run(`audit verify ${state}`).status).toBe(0);
  });

  test("the audit file verifies, and its chain goes on", () => {
    const { read, run, decide, next } = openSamples(version);
    const before = read("audit.ndjson");
    decide("--state memory --audit audit.ndjson", [next[0].send]);
    const { records } = JSON.parse(run("audit verify audit.ndjson --json").stdout);
    expect([records, run("audit verify audit.ndjson").status]).toEqual([before.split("\n").length, 0]);
    expect(read("audit.ndjson")).toContain(before);
  });

  test("the cases pass under the policy, and the lock is still that of its source", () => {
    const { run } = openSamples(version);
    expect(run("verify .").stdout).toMatch(/verification=PASS\n$/);
    expect(run("sync --check")).toMatchObject({ status: 0 });
  });
});
