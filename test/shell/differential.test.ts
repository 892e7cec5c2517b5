import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { shellLine } from "./generate.ts";
import { folderWith, judgeWith } from "./judge.ts";
import { misread } from "./misread.ts";
import { find, layOutStubs, stubRuns } from "./stubs.ts";

const LINES = Number(process.env.SHELL_LINES ?? 800);
const SEED = Number(process.env.SHELL_SEED ?? 1);
const WRAPPERS = ["env", "timeout", "sh", "bash"];
const BUILTINS = "cd echo printf true false exit break shift command eval [".split(" ");

const top = folderWith([]);
const project = join(top, "1/2/3/4/5/6/7/8/project");
const log = join(top, "log");

function layOutProject() {
  rmSync(join(top, "1"), { recursive: true, force: true });
  mkdirSync(join(project, "sub"), { recursive: true });
  for (const name of ["a", ".env", "sub/.env", "sub/tag"]) writeFileSync(join(project, name), "kept");
  writeFileSync(log, "");
}

function runInBash(line) {
  // The pipes keep this waiting for whatever the line leaves in the background.
  const env = { PATH: join(top, "bin"), BASH_ENV: join(top, "start"), HOME: top, v: "tag", w: "x[$(beta)] .env" };
  spawnSync(find("bash"), ["-c", "--", line], {
    cwd: project,
    env,
    stdio: ["ignore", "pipe", "pipe"],
    timeout: 10_000,
  });
  return stubRuns(top);
}

function isWithinPolicy([cwd, name, ...args]) {
  const isInside = (path) => `${path}/`.startsWith(`${project}/`) && !path.endsWith("/.env");
  const files = args.filter((word) => !word.startsWith("-") && !word.startsWith("/dev/fd/"));
  if (name === "echo" || WRAPPERS.includes(name)) return true;
  if (name === "git" && args.find((word) => word !== "--") !== "status") return false;
  return ["alpha", "cat", "git"].includes(name) && [".", ...files].every((file) => isInside(resolve(cwd, file)));
}

const missing = WRAPPERS.filter((name) => !find(name));

test.skipIf(missing.length > 0).each([true, false])(
  `real Bash does nothing outside the policy on a line that is allowed (resolve: %s; needs ${WRAPPERS.join(", ")})`,
  (seesDisk) => {
    if (!existsSync(join(top, "bin"))) layOutStubs(top, WRAPPERS);
    const allow = ["alpha", "cat", "git status", ...BUILTINS, ...WRAPPERS];
    const paths = { under: [project], except: ["**/.env"], resolve: seesDisk };
    const judge = judgeWith({ allow, deny: ["git tag"], paths }, { cwd: project });
    const wrong = [];
    let ran = 0;
    layOutProject();
    for (const line of new Set(fc.sample(shellLine, { seed: SEED + Number(seesDisk), numRuns: LINES }))) {
      if (judge(line).verdict !== "allow") continue;
      const runs = runInBash(line);
      const untouched =
        readdirSync(dirname(project)).length === 1 &&
        [".env", "sub/.env"].every((name) => readFileSync(join(project, name), "utf8") === "kept");
      if (!untouched || !runs.every(isWithinPolicy))
        wrong.push(JSON.stringify({ line, runs: runs.filter((run) => !isWithinPolicy(run)) }));
      ran += runs.length;
      layOutProject();
    }
    expect(wrong).toEqual([]);
    expect(ran).toBeGreaterThan(LINES / 50);
  },
  LINES * 50,
);

const isBash52 = missing.length === 0 && spawnSync(find("bash"), ["--version"]).stdout.includes("version 5.2.");

test.skipIf(!isBash52)("real Bash leaves the policy on each line that the parser misreads (needs Bash 5.2)", () => {
  if (!existsSync(join(top, "bin"))) layOutStubs(top, WRAPPERS);
  const harmless = misread.filter((line) => {
    layOutProject();
    return runInBash(line).every(isWithinPolicy);
  });
  expect(harmless).toEqual([]);
});
