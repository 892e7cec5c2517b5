import { describe, expect, it } from "vitest";
import { AuditReader } from "../../src/audit/reader.ts";
import { event, open } from "../store/states.ts";
import { remit, startRemit } from "../support/cli.ts";
import { LOG_KINDS, newLog, START } from "./logs.ts";

const ODD = "it's \"$$\\\0\u202e\ud800";
const EVENTS = [
  event({ run: "r1", tool: "restart", decision: "needs_approval", approval: "p1", target: { service: "api" } }),
  event({ type: "answer", run: "r1", tool: "restart", answer: "approve", approval: "p1", approvers: ["olga"] }),
  event({ run: "r1", tool: "restart", decision: "allow", approval: "p1", execution: "x1" }),
  event({ run: "ann", caller: { id: "r1", tenant: "t" }, tool: ODD, decision: "deny", code: "unknown_tool" }),
  event({ type: "result", run: "r1", tool: "status", execution: "x2", verifies: "x1", ok: true, outcome: "verified" }),
];

const seqsOf = ({ stdout }) => stdout.split("\n").flatMap((line) => (line ? JSON.parse(line).seq : []));

describe.each(LOG_KINDS)("reading a log in %s", (kind) => {
  async function filled() {
    const log = await newLog(kind);
    await log.write(...EVENTS);
    return log;
  }

  it("filters by each field, and not by the same text in another", async () => {
    const reader = new AuditReader(await (await filled()).source());
    const cases = [
      [{ run: "r1" }, [1, 2, 3, 5]],
      [{ caller: "r1" }, [4]],
      [{ tenant: "t" }, [4]],
      [{ tool: ODD }, [4]],
      [{ tool: "restart", decision: "allow" }, [3]],
      [{ code: "unknown_tool" }, [4]],
      [{ approval: "p1" }, [1, 2, 3]],
      [{ execution: "x1" }, [3, 5]],
      [{ since: START + 60_000, until: START + 120_000 }, [2, 3]],
      [{ run: "" }, []],
    ];
    for (const [filter, expected] of cases) {
      const seqs = [];
      for await (const { seq } of reader.records(filter)) seqs.push(seq);
      expect(seqs, JSON.stringify(filter)).toEqual(expected);
    }
  });

  it("reads back through more than one batch", async () => {
    const log = await newLog(kind);
    const events = Array.from({ length: 1300 }, (_, id) => event({ id, why: id === 700 ? "é".repeat(100_000) : "" }));
    await (await open(log.state, { auditFile: log.file })).transact((t) => events.map((one) => t.record(one)));
    const ids = [];
    for await (const lines of (await log.source()).newestFirst({}, undefined))
      ids.push(...lines.map(({ text }) => JSON.parse(text).id));
    expect(ids).toEqual(events.map(({ id }) => id).reverse());
    expect(seqsOf(log.audit("--json"))).toHaveLength(1300);
  });

  it("follows live, across a pruning, giving each record once", async () => {
    const log = await filled();
    const follower = startRemit(["audit", "--follow", "--json", "--limit", "1", ...log.args]);
    const next = async () => JSON.parse(await follower.nextLine());
    try {
      expect(await next()).toMatchObject({ seq: 5 });
      await log.write(event());
      expect(await next()).toMatchObject({ seq: 6 });
      log.audit("prune", "--keep", "2");
      await log.write(event());
      expect([await next(), await next()]).toMatchObject([{ seq: 7, type: "prune" }, { seq: 8 }]);
    } finally {
      await follower.kill();
    }
  });
});

describe("remit audit", () => {
  it("shows a run as a timeline, and keeps a model's text inert", async () => {
    const log = await newLog("file");
    await log.write(...EVENTS);
    expect(log.audit("--run", "r1").stdout.split("\n")).toEqual([
      "Run r1 of ann, 2020-01-01T00:00:00.000Z",
      '     +0ms  needs_approval  restart  {"service":"api"}  approval=p1',
      "      +1m  approve         restart  approval=p1  by=olga",
      "      +2m  allow           restart  execution=x1  approval=p1",
      "      +4m  result          status  execution=x2  ok=true  outcome=verified  verifies=x1",
      "1 needs_approval, 1 allow in 4m",
      "",
    ]);
    expect(log.audit("--decision", "deny").stdout).toMatch(/^[ -~]+unknown_tool\n$/);
    expect(seqsOf(log.audit("--json", "--caller", '{"id":"r1"}', "--since", "2020-01-01 01:01+01:00"))).toEqual([4]);
    expect(seqsOf(log.audit("--json", "--since", "1h"))).toEqual([]);
  });

  it.each([
    [["--since", "2021-02-30"], "Give a time"],
    [["--caller", "{oops"], "Write it like"],
    [["prune"], "--before or --keep"],
    [["prune", "--keep", "1", "--run", "r1"], "does not take --run"],
    [["verify", "--head", "12"], "is not a head"],
  ])("refuses %j", async (args, message) => {
    expect((await newLog("file")).audit(...args)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(message),
    });
  });

  it.each([
    [["--state", "memory"], "keeps no log"],
    [["verify"], "remit.db: there is no such file"],
    [["verify", "missing.log"], "no such file"],
  ])("says where it looked, for %j", (args, message) => {
    expect(remit(["audit", ...args])).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  });
});
