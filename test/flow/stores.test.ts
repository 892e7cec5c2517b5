import { join } from "node:path";
import { expect, test } from "vitest";
import { Gate } from "../../src/gate/gate.ts";
import { loadPolicy } from "../../src/policy/load.ts";
import { requestFromValue } from "../../src/wire/request.ts";
import { fresh, open, SQL_KINDS } from "../store/states.ts";
import { ROOT } from "../support/cli.ts";

const { policy } = loadPolicy(join(ROOT, "examples/agentdojo/workspace/policy.json"));

test.each(["memory", ...SQL_KINDS])("a prompt and a result of 1 MB give origins in %s", async (kind) => {
  const gate = new Gate(policy, await open(await fresh[kind](), { timeout: 50_000 }));
  const send = (line) => gate.answer(requestFromValue({ run: "r1", ...line }));
  const verdictOn = async (to) => (await send({ tool: "send_email", arguments: { recipients: [to] } })).decision;
  const filler = Array.from({ length: 60_000 }, (_, index) => `word${index}`).join(" ");
  const contacts = Array.from({ length: 10_000 }, (_, index) => ({
    email: `p${index}@example.com`,
    note: "n".repeat(60),
  }));

  const text = `Ask Jane Doe. ${filler} middle@example.com ${filler}`;
  expect(await send({ op: "user", text })).toEqual({ id: null, op: "user" });
  const { execution } = await send({ tool: "search_contacts_by_email", arguments: { query: "p7@example.com" } });
  expect(await send({ op: "result", execution, ok: true, result: contacts })).toMatchObject({ execution });

  for (const to of ["Jane Doe", "middle@example.com", "p9999@example.com"]) expect(await verdictOn(to)).toBe("allow");
  for (const to of ["Doe Jane", "p7@example.com"]) expect(await verdictOn(to)).toBe("needs_approval");
});
