import { expect, test } from "vitest";
import { before, policyOf, project, SHELL } from "../hooks/events.ts";
import { serve } from "../service/server.ts";
import { MIB } from "./edges.ts";

test("the service takes a body of 4 MiB and a batch of 1,000", async () => {
  const { send } = await serve();
  const statusOf = async (body) => (await send("/v1/decide", body)).status;
  const batch = (length) => Array(length).fill({ tool: "look" });
  expect([await statusOf(batch(1000)), await statusOf(batch(1001))]).toEqual([200, 413]);
  expect(await statusOf('{"tool":"look"}'.padEnd(4 * MIB))).toBe(200);
  // The server may close the connection before the client has sent it all.
  expect([413, "closed"]).toContain(await statusOf('{"tool":"look"}'.padEnd(4 * MIB + 1)).catch(() => "closed"));
});

test("a hook takes an event of 32 MiB", () => {
  const { folder, send } = project(policyOf({ "coding.shell": {} }));
  const event = JSON.stringify(before("claude", SHELL.claude, { command: "ls" }, folder));
  const effects = [32 * MIB, 32 * MIB + 1].map((size) => send("claude", event.padEnd(size)).effect);
  expect(effects).toEqual(["pass", "block"]);
});
