import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { createGate, generateKey, signApproval, UserError } from "../../src/index.ts";
import { ROOT, scratchEnv, scratchFolder } from "../support/cli.ts";
import { call, desk, keys, policy } from "./desk.ts";

const budgets = [{ id: "one", per: "all", limit: { calls: 1 } }];

test("takes a policy as a path, a URL or an object", async () => {
  const path = join(scratchFolder({ "policy.json": policy }), "policy.json");
  for (const given of [path, pathToFileURL(path), policy]) {
    expect((await (await createGate({ policy: given })).decide(call("status"))).decision).toBe("allow");
  }
});

test.each([
  [undefined, "needs a policy"],
  [{ policy: "missing.json" }, "missing.json"],
  [{ policy: { ...policy, grant: [] } }, "grants"],
  [{ policy: { ...policy, budgets } }, 'state: "memory"'],
  [{ policy, audti: "log.ndjson" }, 'Did you mean "audit"?'],
  [{ policy, signKey: "missing.pem" }, "missing.pem"],
])("names the mistake (case %#)", async (options, message) => {
  const error = await createGate(options).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UserError);
  expect(error.message).toContain(message);
});

test("decide takes every op", async () => {
  const { gate } = await desk();
  const { execution } = await gate.decide(call("note"));
  const ops = [
    { op: "tools" },
    { op: "user", text: "Hi" },
    { op: "result", execution, ok: true, result: 1 },
    { op: "turn", cost: 2 },
    { op: "end" },
  ];
  expect(await Promise.all(ops.map((op) => gate.decide({ ...op, run: "r1" })))).toMatchObject([
    { tools: gate.tools() },
    { op: "user" },
    { result: 1 },
    { decision: "allow" },
    { totals: { calls: 1, turns: 1, cost: 2 } },
  ]);
});

test("preview spends and records nothing, and ask records only what waits", async () => {
  const { gate, log } = await desk({ budgets });
  for (const look of [gate.preview, gate.ask]) expect(await look(call("note"))).not.toHaveProperty("execution");
  await gate.preview(call("stop"));
  expect(log()).toEqual([]);
  const { approval } = await gate.ask(call("stop"));
  await gate.submit(approval, signApproval(approval, keys.ana.privateKey));
  expect((await gate.ask(call("stop"))).code).toBe("approved");
  expect((await gate.decide(call("stop"))).code).toBe("approved");
  expect((await gate.preview(call("note"))).code).toBe("budget_exceeded");
});

test("changing what the gate gave back changes nothing in it", async () => {
  const { gate } = await desk();
  const listed = structuredClone(gate.tools({}, "anthropic"));
  gate.tools({}, "anthropic")[0].input_schema.properties.service.type = "number";
  expect(gate.tools({}, "anthropic")).toEqual(listed);

  const first = await gate.decide(call("wipe"));
  const before = structuredClone(first);
  first.approval.requires.pop();
  first.approval.arguments.service = "other";
  expect(await gate.decide(call("wipe"))).toEqual(before);
});

test("a token travels in the request, and a stranger's counts nowhere", async () => {
  const { gate } = await desk();
  const { approval } = await gate.decide(call("stop"));
  await expect(gate.submit(approval, signApproval(approval, generateKey().privateKey))).rejects.toThrow(UserError);
  expect(() => signApproval(approval, keys.ana.publicKey)).toThrow("private key");
  const request = call("stop", { approval: signApproval(approval, keys.ana.privateKey) });
  expect([(await gate.decide(request)).code, (await gate.decide(request)).code]).toEqual([
    "approved",
    "approval_invalid",
  ]);
});

test("the built package is one library for ESM and CommonJS, and loads no server or driver", () => {
  const script = `
    import { createRequire } from "node:module";
    import { createGate } from "remit-gate";
    const require = createRequire(process.cwd() + "/");
    const heavy = process.moduleLoadList.filter((name) => /^NativeModule (http|tls|child_process|sqlite)$/.test(name));
    const files = Object.keys(require.cache).filter((file) => /node_modules|cli\\.cjs|pg|sqlite/.test(file.slice(process.cwd().length)));
    const adapters = await Promise.all(["ai", "openai-agents", "langchain"].map(async (name) =>
      [await import("remit-gate/" + name), require("remit-gate/" + name)].map((made) => Object.keys(made).sort()[0])));
    console.log(JSON.stringify([createGate === require("remit-gate").createGate, heavy, files, adapters.flat()]));`;
  const output = execFileSync(process.execPath, ["--input-type=module", "-e", script], {
    cwd: ROOT,
    env: scratchEnv(),
  });
  expect(JSON.parse(output)).toEqual([
    true,
    [],
    [],
    [...Array(4).fill("remitTools"), ...Array(2).fill("remitMiddleware")],
  ]);
});
