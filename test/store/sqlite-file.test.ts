import { copyFileSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { remit, scratchFolder, startRemit } from "../support/cli.ts";

test.each([
  ["deleted", (path) => rmSync(path)],
  ["replaced", (path) => [copyFileSync(path, `${path}.copy`), renameSync(`${path}.copy`, path)]],
])("a gate whose SQLite file is %s denies from then on", async (_, change) => {
  const path = join(scratchFolder(), "state.db");
  const gate = startRemit(["--state", path]);
  expect((await gate.send({ tool: "read_status" })).code).toBe("allowed");
  change(path);
  expect((await gate.send({ tool: "read_status" })).code).toBe("state_unavailable");
  expect((await gate.close()).stderr).toContain("deleted or replaced");
});

test("a process that decides once leaves no journal for the next to read", () => {
  const path = join(scratchFolder(), "state.db");
  for (const _ of [1, 2])
    expect(remit(["--state", path], { input: '{"tool":"read_status"}' }).stdout).toContain("allowed");
  expect(statSync(`${path}-wal`, { throwIfNoEntry: false })?.size ?? 0).toBe(0);
});
