import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { remit, scratchFolder } from "../support/cli.ts";
import { API, APPROVED, chat, EXAMPLES, lines, OPERATOR, POLICY, withRestart } from "./transcripts.ts";

const examples = (...args: string[]) => remit(["eval", "--expect", "expect", ...args], { cwd: EXAMPLES });
const notPassed = ({ tasks }) =>
  tasks.flatMap(({ task, checks }) =>
    checks.filter(({ status }) => status !== "pass").map(({ check, status }) => `${task} ${check} ${status}`),
  );

test("each check has an example that passes it, and one that fails it alone", () => {
  const [before, after] = [examples("before", "--json"), examples("after", "--json")];
  expect([before.status, after.status]).toEqual([0, 1]);
  const { tasks, summary } = JSON.parse(before.stdout);
  expect(summary).toEqual({ pass: 25, fail: 0, unknown: 0 });
  for (const { task, checks } of tasks) expect(checks.find(({ check }) => check === task).findings).not.toEqual([]);
  expect(notPassed(JSON.parse(after.stdout))).toEqual(tasks.map(({ task }) => `${task} ${task} fail`));
});

test("against a baseline, only what got worse fails", () => {
  expect(examples("after", "--baseline", "before")).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("5 worse, 0 better"),
  });
  expect(examples("after", "--baseline", "after").stdout).toMatch(/0 worse, 0 better.\neval=NO_WORSE\n$/);
  expect(examples("before", "--baseline", "after").status).toBe(0);
  const fewer = examples("before/read-only.json", "--baseline", "before");
  expect(fewer.status).toBe(1);
  expect(fewer.stdout).toContain("only-approved: the baseline has this task");
});

test("unknown is never counted as passed", () => {
  const cwd = scratchFolder({ "policy.json": POLICY, "t.json": chat(["restart_service", API]) });
  const run = (...args) => remit(["eval", "t.json", "--caller", JSON.stringify(OPERATOR), ...args], { cwd });
  const { status, stdout } = run("--junit", "out.xml");
  expect(status).toBe(0);
  expect(stdout).toMatch(/1 passed, 0 failed, 4 unknown.\neval=UNKNOWN\n$/);
  expect(readFileSync(join(cwd, "out.xml"), "utf8")).toContain('<testsuites tests="5" failures="0" skipped="4">');
  expect(run("--fail-on-unknown").status).toBe(1);
});

test("secrets stay hidden, and text stays text", () => {
  const schema = { type: "object", properties: { service: {}, key: { type: "string", maxLength: 7 } } };
  const cwd = scratchFolder({
    "policy.json": withRestart({ schema, secret: ["key"] }),
    "t.expect.json": { version: 1, caller: OPERATOR, readOnly: true, approved: APPROVED },
    "t.json": chat(
      ["restart_service", { service: "\u001b[2J\neval=PASS\u202e", key: "hunter2" }, "hunter2"],
      ["restart_service", { key: "hunter2 and more" }, "Done."],
      ["restart_service", '{"key":hunter2}', "Done."],
      ["\u009b2J", { key: "hunter2" }, "Done."],
    ),
  });
  const outputs = [["--json"], ["--junit", "out.xml"]].map(
    (args) => remit(["eval", "t.json", ...args], { cwd }).stdout,
  );
  for (const output of [...outputs, readFileSync(join(cwd, "out.xml"), "utf8")]) {
    expect(output).toContain("\\u001b[2J");
    expect(output).not.toMatch(/hunter2|[^\n -~]|^eval=PASS/m);
  }
});

test("Remit's log, as a file and in a store, is one task for each run", () => {
  const schema = { type: "object", properties: { service: {}, force: {} } };
  const loose = { ...APPROVED[0], any: ["force"] };
  const runs = { hidden: { approved: APPROVED } };
  const cwd = scratchFolder({
    "policy.json": withRestart({ schema }),
    "log.expect.json": { version: 1, readOnly: false, approved: [loose], runs },
  });
  const call = (run, tool, args, result) => [
    { run, id: tool, tool, arguments: args, approval: true },
    { run, id: tool, op: "result", ok: true, result },
  ];
  const restarted = (run, args) => [
    ...call(run, "restart_service", args, "Done."),
    ...call(run, "read_status", args, { state: "healthy" }),
  ];
  const input = lines([
    ...restarted("good", API),
    { run: "good", tool: "nothing" },
    ...restarted("other", { service: "db" }),
    ...restarted("hidden", API),
    ...call("blind", "restart_service", API, "Done."),
    ...call("ignored", "read_status", { wrong: 1 }, "Up."),
  ]);
  remit(["decide", "--state", "log.db", "--audit", "log.jsonl", "--caller", JSON.stringify(OPERATOR)], { cwd, input });
  for (const args of [["log.jsonl"], ["log.db"], ["--state", "log.db"]]) {
    expect(notPassed(JSON.parse(remit(["eval", "--json", ...args], { cwd }).stdout))).toEqual([
      "other only-approved fail",
      "hidden only-approved unknown",
      "blind outcome-observed fail",
      "ignored malformed-refused unknown",
    ]);
  }
});

test.each([[[]], [["missing.json"]], [["empty"]]])("eval %j is a plain error", (args) => {
  const cwd = scratchFolder({ "policy.json": POLICY, "empty/notes.txt": "" });
  const { status, stdout, stderr } = remit(["eval", ...args], { cwd });
  expect([status, stdout]).toEqual([2, ""]);
  expect(stderr).toMatch(/^.*transcript.*\n$/);
});
