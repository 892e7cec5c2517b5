import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { remit, scratchFolder, startRemit } from "../support/cli.ts";
import { newApprover, policyWith } from "../support/gate.ts";

const lines = (...steps) => steps.map((step) => (typeof step === "string" ? step : JSON.stringify(step))).join("\n");
const tools = {
  echo: { class: "read", schema: true },
  open: { class: "read", schema: true, scope: { path: { path: { under: ["data"] } } } },
};
const rules = [{ id: "night", when: "now.getHours() == 22", decision: "deny" }];
const project = (cases) =>
  scratchFolder({ "policy.json": policyWith(tools, { rules }), "fixtures/a.cases.ndjson": cases });
const echo = (expected) => ({
  name: "echo <&>",
  send: { id: 1, tool: "echo", arguments: { a: 1, b: [2] } },
  expect: expected,
});
const PASSING = echo({ decision: "allow", rule: null });

test("the project's own fixtures pass", () => {
  expect(remit(["verify"])).toMatchObject({ status: 0, stdout: expect.stringMatching(/verification=PASS\n$/) });
});

test("a failure is a diff with its file and line, also as JSON and JUnit", () => {
  const cwd = project(`\ufeff${lines(PASSING, "", echo({ decision: "deny" })).replaceAll("\n", "\r\n")}`);
  const { status, stdout } = remit(["verify", "--junit", "out.xml"], { cwd });
  expect(status).toBe(1);
  expect(stdout).toMatch(
    /a\.cases\.ndjson:3 .*\n.*\n +- decision: "deny"\n +\+ decision: "allow"\n[\s\S]*verification=FAIL\n$/,
  );
  expect(stdout).not.toContain("\u001b");
  expect(remit(["verify"], { cwd, env: { FORCE_COLOR: "1" } }).stdout).toContain('\u001b[31m+ decision: "allow"');
  expect(readFileSync(join(cwd, "out.xml"), "utf8")).toMatch(
    /tests="2" failures="1"[\s\S]*name="echo &#60;&#38;&#62;"/,
  );
  expect(JSON.parse(remit(["verify", "--json"], { cwd }).stdout)).toMatchObject({
    verification: "FAIL",
    passed: 1,
    failed: 1,
  });
});

test.each([
  ["an empty file", ""],
  ["a file that only moves the clock", lines({ advance: "1m" })],
  ["a send without expect", lines(PASSING, { send: { tool: "echo" } })],
  ["an empty expect", lines(echo({}))],
  ["a misspelt key", lines({ ...PASSING, refuse: true })],
  ["a line that is not JSON", lines(PASSING, "{")],
  ["arguments that match only in part", lines(echo({ arguments: { a: 1 } }))],
  ["a list of another length", lines({ send: { op: "tools" }, expect: { tools: [{ name: "echo" }] } })],
  ["an answer to a request never sent", lines(PASSING, { approve: 2, as: "ana", refused: true })],
  ["an answer to a request that did not wait", lines(PASSING, { approve: 1, as: "ana" })],
])("%s is a FAIL", (_, cases) => {
  expect(remit(["verify"], { cwd: project(cases) })).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/verification=FAIL\n$/),
  });
});

test("a refused answer may come from a stranger, but not from a misspelt approver", () => {
  const policy = readFileSync("policy.json", "utf8");
  const send = { id: 1, tool: "restart_service", arguments: { service: "api" } };
  const verify = (as) => {
    const cases = lines({ send, expect: { decision: "needs_approval" } }, { approve: 1, as, refused: true });
    return remit(["verify"], { cwd: scratchFolder({ "policy.json": policy, "fixtures/a.cases.ndjson": cases }) });
  };
  expect(verify("mallory").status).toBe(0);
  expect(verify("opertor")).toMatchObject({ status: 1, stdout: expect.stringContaining('Did you mean "operator"?') });
});

test("a path without cases is a FAIL, even beside one that passes", () => {
  const cwd = project(lines(PASSING));
  expect([
    remit(["verify", "fixtures"], { cwd }).status,
    remit(["verify", "fixtures", "fixturs"], { cwd }).status,
  ]).toEqual([0, 1]);
});

test("a scenario has its own disk and clock, and coverage names what had no effect", () => {
  const open = (path, decision) => ({
    send: { tool: "open", arguments: { path }, cwd: "$POLICY_FOLDER" },
    expect: { decision },
  });
  const steps = [open("data/x", "allow"), { link: "data/x", to: "/etc" }, open("data/x/passwd", "deny")];
  const partial = remit(["verify", "--min-coverage", "61"], { cwd: project(lines(...steps)) });
  expect(partial.status).toBe(1);
  expect(partial.stdout).toMatch(
    /policy.json:\d+ {2}tool echo .*\npolicy.json:\d+ {2}rule night never fired\ncoverage: 60%/,
  );
  const cwd = project(lines(...steps, { at: "2031-01-01T22:30:00Z" }, echo({ rule: "night" })));
  expect(remit(["verify", "--min-coverage", "100"], { cwd }).status).toBe(0);
});

test("recorded traffic passes verify, with its approvals and without its secrets", async () => {
  const ana = newApprover();
  const schema = { properties: { user: {}, password: { type: "string", minLength: 12 } } };
  const policy = policyWith(
    { login: { class: "mutation", schema, secret: ["password"] }, ping: { class: "read" } },
    {
      approvers: { ana: { keys: ana.keys } },
      approval: { by: ["ana"] },
      budgets: [{ id: "b", per: "run", limit: { calls: 2 } }],
    },
  );
  const cwd = scratchFolder({ "policy.json": policy });
  const args = ["decide", "--state", "memory", "--record", "real.cases.ndjson"];
  const gate = startRemit(args, { cwd });
  const caller = { id: "a", claims: { token: "hunter2" } };
  const login = (user) => ({ tool: "login", arguments: { user, password: "hunter2-hunter2" }, caller });
  const { execution } = await gate.send({ ...login("a"), approval: ana.approve(await gate.send(login("a"))) });
  await gate.send({ op: "result", execution, ok: true, result: "welcome, hunter2", caller });
  await gate.send({ ...login("b"), approval: ana.reject(await gate.send(login("b"))) });
  await gate.send({ tool: "login", arguments: { pasword: "hunter2" }, caller });
  await gate.send('{"password": hunter2}');
  for (const tool of ["ping", "ping", "nothing"]) await gate.send({ tool, caller });
  expect((await gate.close()).stderr).toMatch(/^Request 6 is not recorded.*\nRequest 7 is not recorded.*\n$/);

  const recorded = readFileSync(join(cwd, "real.cases.ndjson"), "utf8");
  expect(recorded).not.toMatch(/hunter2|remit1\./);
  expect(recorded).toMatch(/"approve":1,"as":"ana"[\s\S]*"reject":4[\s\S]*budget_exceeded/);
  expect(remit(["verify", "."], { cwd }).stdout).toContain("10 of 10 cases passed");
  expect(remit(args, { cwd })).toMatchObject({ status: 2, stderr: expect.stringContaining("needs a new file") });
});
