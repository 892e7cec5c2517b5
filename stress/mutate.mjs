// Mutation-tests src/core with Stryker, which it installs into .cache, one group of files after another.
// Usage: node stress/mutate.mjs [GROUP…]. Each group's report is .cache/mutation/GROUP.html.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { GROUPS } from "./mutation/groups.mjs";

const STRYKER = ".cache/stryker/node_modules/.bin/stryker";

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(GROUPS);
const unknown = names.find((name) => !Object.hasOwn(GROUPS, name));
if (unknown !== undefined) {
  console.error(`There is no group "${unknown}". The groups are ${Object.keys(GROUPS).join(", ")}.`);
  process.exit(2);
}
if (!existsSync(STRYKER)) {
  const args = ["install", "--prefix", ".cache/stryker", "--no-audit", "--no-fund", "@stryker-mutator/core@9"];
  execFileSync("npm", args, { stdio: "inherit" });
}
console.table(names.map(mutate));

function mutate(group) {
  const start = performance.now();
  const env = { ...process.env, MUTATION_GROUP: group };
  execFileSync(STRYKER, ["run", "stress/mutation/stryker.config.mjs"], { env, stdio: "inherit" });
  const { files } = JSON.parse(readFileSync(`.cache/mutation/${group}.json`, "utf8"));
  const mutants = Object.values(files).flatMap((file) => file.mutants);
  const count = (...statuses) => mutants.filter(({ status }) => statuses.includes(status)).length;
  return {
    group,
    mutants: mutants.length - count("Ignored"),
    killed: count("Killed", "Timeout"),
    survived: count("Survived", "NoCoverage"),
    errors: count("RuntimeError"),
    seconds: Math.round((performance.now() - start) / 1000),
  };
}
