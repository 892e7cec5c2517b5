// The shipped cases, run in this process. The suite runs them through the command.
import { readdirSync } from "node:fs";
import { expect, inject, test } from "vitest";
import { verifyCases } from "../../src/review/cases/verify.ts";

const paths = inject("caseFolders")
  .flatMap((folder) => readdirSync(`fixtures/${folder}`).map((name) => `fixtures/${folder}/${name}`))
  .filter((path) => path.endsWith(".cases.ndjson"));

test.each(paths)("the cases in %s", async (path) => {
  const { files } = await verifyCases([path], { file: "policy.json", isNamed: false });
  expect(files.flatMap(({ cases }) => cases).filter(({ failure }) => failure)).toEqual([]);
});
