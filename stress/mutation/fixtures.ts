// The shipped cases, run in this process. The suite runs them through the command.
import { expect, test } from "vitest";
import { verifyCases } from "../../src/review/cases/verify.ts";

const FOLDERS = ["approvals", "budgets", "callers", "flow", "host-confirmed", "results", "scopes"];

test.each(FOLDERS)("the cases in fixtures/%s", async (folder) => {
  const { files } = await verifyCases([`fixtures/${folder}`], { file: "policy.json", isNamed: false });
  expect(files.flatMap(({ cases }) => cases).filter(({ failure }) => failure)).toEqual([]);
});
