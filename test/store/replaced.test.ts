import { copyFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder, startRemit } from "../support/cli.ts";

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
