import { readFileSync, writeFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parseHeads } from "../../src/audit/head.ts";
import { pruneLog } from "../../src/audit/prune.ts";
import { extendChain, hashOfLine } from "../../src/audit/record.ts";
import { verifyLog } from "../../src/audit/verify.ts";
import { event, sql } from "../store/states.ts";
import { remit } from "../support/cli.ts";
import { LOG_KINDS, newLog, START } from "./logs.ts";

async function logOfSix(kind) {
  const log = await newLog(kind);
  await log.write(...[1, 2, 3, 4, 5, 6].map((id) => event({ id, decision: "deny" })));
  return log;
}

const faultIn = async (log, noted = []) => (await verifyLog(await log.source(), noted)).fault;
const prune = async (log, most) => pruneLog(await log.source(), { before: Infinity, most });

describe.each(LOG_KINDS)("checking a log in %s", (kind) => {
  it("passes an intact log, and names a changed record", async () => {
    const log = await logOfSix(kind);
    expect(log.audit("verify")).toMatchObject({ status: 0, stdout: expect.stringMatching(/^OK: 6 records.\nhead=6:/) });
    await log.replace(5, "deny", "allow");
    await log.replace(3, "deny", "allow");
    expect(log.audit("verify")).toMatchObject({ status: 1, stdout: expect.stringMatching(/^FAIL: record 3.*changed/) });
    expect(JSON.parse(log.audit("verify", "--json").stdout)).toMatchObject({ ok: false, fault: { seq: 3 } });
  });

  it.each([[[3]], [[1]], [[1, 2]]])("notices that records %j are gone", async (seqs) => {
    const log = await logOfSix(kind);
    await log.remove(...seqs);
    expect(await faultIn(log)).toMatchObject({ seq: seqs[0], problem: expect.stringContaining("missing") });
  });

  it("names a record that no longer parses", async () => {
    const log = await logOfSix(kind);
    await log.replace(4, '"v":1,', "");
    expect(await faultIn(log)).toMatchObject({ seq: 4 });
  });

  it("holds a noted head as the log grows, and catches a cut-off tail with it", async () => {
    const log = await logOfSix(kind);
    const head = log.audit("head").stdout.trim();
    await log.write(event());
    expect(log.audit("verify", "--head", head).status).toBe(0);
    await log.remove(6, 7);
    if (!log.file) {
      expect(await faultIn(log)).toMatchObject({ seq: 6 });
      await sql(
        log.state,
        "UPDATE remit_chains SET seq = 5, hash = (SELECT substr(record, length(record) - 65, 64) FROM remit_audit WHERE seq = 5) WHERE chain = 1",
      );
    }
    expect(await faultIn(log)).toBeUndefined();
    expect(await faultIn(log, parseHeads(head))).toMatchObject({ seq: 6, problem: expect.stringContaining("cut off") });
    expect(await faultIn(log, parseHeads(head.slice(2)))).toBeDefined();
  });

  it("holds after pruning and further writing, and still notices a record removed by hand", async () => {
    const log = await logOfSix(kind);
    expect(log.audit("prune", "--before", "2020-01-01T00:02Z").stdout).toBe("Pruned 2 records.\n");
    await log.write(event());
    expect(log.audit("prune", "--keep", "5").stdout).toBe("Pruned 1 record.\n");
    expect(await verifyLog(await log.source())).toMatchObject({ records: 6, pruned: 3, fault: undefined });
    await log.remove(4);
    expect(await faultIn(log)).toMatchObject({ seq: 4 });
    expect(log.audit("prune", "--keep", "1")).toMatchObject({ status: 1, stdout: "" });
  });

  it("holds when everything is pruned, up to a noted head but not past one", async () => {
    const log = await logOfSix(kind);
    const { heads } = await verifyLog(await log.source());
    await prune(log, 6);
    expect(await faultIn(log, heads)).toBeUndefined();
    await log.write(event());
    await prune(log, 2);
    expect(await faultIn(log)).toBeUndefined();
    expect(await faultIn(log, heads)).toMatchObject({ problem: expect.stringContaining("pruned") });
  });
});

describe("checking a file", () => {
  it("notices any one changed byte", async () => {
    const log = await logOfSix("file");
    const [intact, source] = [readFileSync(log.file), await log.source()];
    const change = fc.asyncProperty(fc.nat(intact.length - 2), fc.integer({ min: 1, max: 255 }), async (at, bits) => {
      writeFileSync(log.file, intact.with(at, intact[at] ^ bits));
      expect((await verifyLog(source)).fault).toBeDefined();
    });
    await fc.assert(change, { seed: 9, numRuns: 300 });
  });

  it("notices swapped, repeated and rehashed records", async () => {
    const log = await logOfSix("file");
    const lines = readFileSync(log.file, "utf8").split("\n");
    const changed = lines[2].replace("deny", "allow");
    const rehashed = changed.replace(JSON.parse(changed).hash, hashOfLine(changed));
    const edits = [lines.with(2, lines[3]).with(3, lines[2]), lines.toSpliced(2, 0, lines[2]), lines.with(2, rehashed)];
    const faults = [];
    for (const edit of edits) {
      writeFileSync(log.file, edit.join("\n"));
      faults.push(await faultIn(log));
    }
    expect(faults).toMatchObject([
      { seq: 3, line: 3 },
      { seq: 3, line: 4 },
      { seq: 4, line: 4 },
    ]);
  });

  it("reads a copy with a BOM, CRLF and blank lines", async () => {
    const log = await logOfSix("file");
    writeFileSync(log.file, `\ufeff${readFileSync(log.file, "utf8").replaceAll("\n", "\r\n\r\n")}`);
    await log.write(event());
    expect(await verifyLog(await log.source())).toMatchObject({ records: 7, fault: undefined });
  });

  it("takes a SQLite state for what it is", async () => {
    const log = await logOfSix("sqlite");
    expect(remit(["audit", "verify", log.state]).stdout).toMatch(/^OK: 6 records/);
  });
});

it("notices a well-formed record that no gate wrote", async () => {
  const log = await logOfSix("sqlite");
  const { heads } = await verifyLog(await log.source());
  await sql(
    log.state,
    `INSERT INTO remit_audit (seq, record) VALUES (7, '${extendChain(heads[0], [event()], START).lines}')`,
  );
  expect(await faultIn(log)).toMatchObject({ seq: 7 });
});
