import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { remit, scratchFolder, startRemit } from "../support/cli.ts";
import { newApprover, policyWith } from "../support/gate.ts";

const call = { tool: "restart" };
const [old, fresh] = [newApprover(), newApprover()];
const withKeys = (ana, ben = []) =>
  JSON.stringify(
    policyWith(
      { restart: { class: "mutation" } },
      { approvers: { ana: { keys: ana }, ben: { keys: ben } }, approval: { by: ["ana", "ben"] } },
    ),
  );

async function runningGate(...args) {
  const cwd = scratchFolder({ "policy.json": withKeys(old.keys) });
  const gate = startRemit(["decide", ...args], { cwd });
  onTestFinished(() => gate.kill());
  const file = join(cwd, "policy.json");
  return { ...gate, file, asked: await gate.send(call), save: (text) => writeFileSync(file, text) };
}

test("a running gate drops a removed key and takes a new one", async () => {
  const { send, asked, save } = await runningGate();
  save(`\ufeff// replaced\r\n${withKeys(fresh.keys)}`);
  expect((await send({ ...call, approval: old.approve(asked) })).code).toBe("approval_invalid");
  expect((await send({ ...call, approval: fresh.approve(asked) })).code).toBe("approved");
});

test("a stored signature stops counting with its key", async () => {
  const { send, asked, save } = await runningGate("--state", "remit.db");
  expect((await send({ ...call, approval: old.reject(asked) })).code).toBe("approval_rejected");
  save(withKeys([]));
  expect((await send(call)).code).toBe("approval_required");
});

test("no signature counts while the file is unfit, and none is lost", async () => {
  const { send, asked, save, file } = await runningGate();
  const signed = { ...call, approval: old.approve(asked) };
  for (const spoil of [() => save(""), () => save("{"), () => save(withKeys(old.keys, old.keys)), () => rmSync(file)]) {
    spoil();
    expect((await send(signed)).code).toBe("state_unavailable");
    expect((await send(call)).code).toBe("approval_required");
  }
  save(withKeys(old.keys));
  expect((await send(signed)).code).toBe("approved");
});

test("the state folder, with the service token, is outside a path scope of any command", () => {
  const scope = { path: { path: { under: ["."] } } };
  const cwd = scratchFolder({ "policy.json": policyWith({ read: { class: "read", schema: true, scope } }) });
  mkdirSync(join(cwd, "state/remit"), { recursive: true });
  const paths = ["state/remit/token", "state/remit/webhook-secret", "state/other"];
  const input = paths.map((path) => JSON.stringify({ tool: "read", arguments: { path }, cwd })).join("\n");
  const { stdout } = remit(["decide"], { cwd, input, env: { HOME: cwd } });
  expect(stdout.match(/(?<="code":")\w+/g)).toEqual(["out_of_scope", "out_of_scope", "allowed"]);
});
