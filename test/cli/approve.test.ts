import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { REMIT, remit, scratchEnv, scratchFolder, startRemit } from "../support/cli.ts";
import { policyWith } from "../support/gate.ts";

const restart = (service) => ({ tool: "restart_service", arguments: { service } });
const KEY = ["--key", "operator.key"];

function project(policy = readFileSync("policy.json", "utf8")) {
  const cwd = scratchFolder({ "policy.json": policy });
  const run = (args, input = "", env = { REMIT_STATE: "state.db" }) => remit(args, { cwd, input, env });
  const keygen = run(["keygen", "operator", "--out", "operator.key"]);
  const decide = (request) => JSON.parse(run(["decide"], JSON.stringify(request)).stdout);
  return { cwd, run, keygen, decide, read: (name) => readFileSync(join(cwd, name), "utf8") };
}

test("keygen changes only the list of keys, keeps the key private and overwrites none", () => {
  const before = `\ufeff// Ours\n${readFileSync("policy.json", "utf8")}`.replaceAll("\n", "\r\n");
  const { cwd, run, read } = project(before);
  expect(read("policy.json").replace(/"ed25519:[\w-]+"/, "")).toBe(before);
  expect(statSync(join(cwd, "operator.key")).mode & 0o777).toBe(0o600);
  const files = [read("operator.key"), read("policy.json")];
  expect(run(["keygen", "operator", "--out", "operator.key"]).status).toBe(2);
  expect([read("operator.key"), read("policy.json")]).toEqual(files);
  run(["keygen", "ana", "--group", "oncall", "--out", "ana.key"]);
  expect(read("policy.json")).toMatch(
    /\["oncall"\] },\r\n {4}"ana": {"keys":\["ed25519:[\w-]+"\],"groups":\["oncall"\]}\r\n {2}},/,
  );
});

test("keygen says when a name is new, and writes nothing for another letter case or an unexpanded ~", () => {
  const { cwd, run, read, keygen } = project();
  const before = read("policy.json");
  expect(run(["keygen", "Operator", "--out", "new.key"]).stderr).toContain('spells this approver "operator"');
  expect(run(["keygen", "operator", "--out=~/new.key"]).stderr).toContain("No shell expanded");
  expect([read("policy.json"), existsSync(join(cwd, "new.key")), existsSync(join(cwd, "~"))]).toEqual([
    before,
    false,
    false,
  ]);
  expect(keygen.stdout).not.toContain("is new");
  expect(run(["keygen", "ana", "--out", "ana.key"]).stdout).toMatch(/is new.*no group/s);
});

test("keygen enrols an approver whom the policy already expects, but not where a scope reaches the key", () => {
  const open = {
    class: "mutation",
    schema: true,
    scope: { p: { anyOf: [{ shell: { paths: { under: ["work"] } } }] } },
  };
  const { cwd, run, keygen } = project(JSON.stringify(policyWith({ open }, { approval: { by: ["operator"] } })));
  expect(keygen.status).toBe(0);
  symlinkSync("work", join(cwd, "elsewhere"));
  for (const out of ["work/k", "elsewhere/k"]) {
    expect(run(["keygen", "operator", "--out", out])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("reaches"),
    });
  }
  expect(existsSync(join(cwd, "work"))).toBe(false);
});

test("approvals does not claim that nothing waits in memory, and points to tokens", () => {
  const reply = project().run(["approvals", "--state", "memory"]);
  expect(reply).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining("tokens") });
});

test("through a store: list, approve, run once, and find it all in the log", () => {
  const { run, decide } = project();
  const { approval } = decide(restart("api\u202e\u001b[2J\n"));
  expect(approval.route).toBe("store");
  expect(JSON.parse(run(["approvals", "--json"]).stdout)).toEqual([{ ...approval, status: "waiting" }]);
  expect(run(["approve", approval.id, ...KEY])).toMatchObject({ status: 2, stderr: expect.stringContaining("--yes") });
  const { status, stderr } = run(["approve", approval.id, ...KEY, "--yes"]);
  expect([status, stderr]).toEqual([0, expect.stringContaining(String.raw`"api\u202e\u001b[2J\n"`)]);
  expect(run(["approvals"]).stdout).toContain("Nothing waits");
  expect([1, 2].map(() => decide(restart("api\u202e\u001b[2J\n")).code)).toEqual(["approved", "approval_required"]);
  expect(run(["approve", approval.id, ...KEY, "--yes"])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("state.db"),
  });
  expect(run(["audit", "--decision", "allow"]).stdout).toContain("operator");
});

test("a rejection's reason reaches the model, and a stranger or an exposed key signs nothing", () => {
  const { cwd, run, decide } = project();
  const { id } = decide(restart("api")).approval;
  run(["keygen", "--out", "stranger.key"]);
  expect(run(["approve", id, "--key", "stranger.key", "--yes"]).status).toBe(1);
  chmodSync(join(cwd, "stranger.key"), 0o644);
  expect(run(["approve", id, "--key", "stranger.key", "--yes"]).stderr).toContain("chmod 600");
  expect(run(["reject", id, ...KEY, "--reason", "Wait for the sale to end."]).status).toBe(0);
  expect(decide(restart("api"))).toMatchObject({ code: "approval_rejected", reason: expect.stringContaining("sale") });
});

test("as a token, with no disk: the signature covers what was shown", async () => {
  const { cwd, run } = project();
  const gate = startRemit([], { cwd });
  const asked = await gate.send(restart("db"));
  const sign = (decision) => run(["approve", ...KEY, "--yes"], JSON.stringify(decision), {}).stdout.trim();
  expect(asked.approval.route).toBe("token");
  const disguised = { approval: { ...asked.approval, arguments: { service: "api" } } };
  expect((await gate.send({ ...restart("db"), approval: sign(disguised) })).code).toBe("approval_invalid");
  expect((await gate.send({ ...restart("db"), approval: sign(asked) })).code).toBe("approved");
  await gate.close();
  expect(run(["approve", ...KEY, "--yes"], '{"decision":"allow"}')).toMatchObject({ status: 2, stdout: "" });
});

// util-linux's `script` gives the command a real terminal.
test.skipIf(spawnSync("script", ["--version"]).status !== 0)("on a terminal it walks through what waits", async () => {
  const { cwd, decide } = project();
  const services = ["a", "b", "c"];
  for (const service of services) decide(restart(service));
  const command = `"${process.execPath}" "${REMIT}" approve --key operator.key --state state.db`;
  const child = spawn("script", ["-qec", command, "/dev/null"], { cwd, env: scratchEnv() });
  const answers = ["y", "a", "r", "too risky", ""];
  child.stdout.on("data", (text) => /(uit\?|optional\):) $/.test(text) && child.stdin.write(`${answers.shift()}\n`));
  expect(await once(child, "close")).toEqual([0, null]);
  expect(services.map((service) => decide(restart(service)).code)).toEqual([
    "approved",
    "approval_rejected",
    "approval_required",
  ]);
});
