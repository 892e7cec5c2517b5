// Tries a copy of dist/remit outside the checkout, with no Node on the PATH.
import assert from "node:assert/strict";
import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { takeFirstSteps } from "./check/first-steps.mjs";
import { linesOf, scratchFolder, step, succeed } from "./check/steps.mjs";

const folder = scratchFolder();
const binary = join(folder, "remit");
copyFileSync("dist/remit", binary);
const env = { PATH: folder, HOME: folder };
const remit = (...args) => succeed([binary, ...args], { env }).stdout;

await step("init, verify and decide with SQLite", () => takeFirstSteps([binary], env));

await step("the project's cases pass", () => assert.equal(linesOf(remit("verify")).at(-1), "verification=PASS"));

await step("each command has its help", () => {
  const listing = remit("--help").split("Commands:\n")[1].split("\n\n")[0];
  const commands = listing.match(/(?<=^ {2})[a-z]+/gm).filter((name) => name !== "help");
  for (const command of commands) assert.match(remit(command, "--help"), new RegExp(`Usage: remit ${command}`));
  return commands.join(", ");
});

await step("NODE_OPTIONS loads no code", () => {
  const preload = join(folder, "preload.cjs");
  writeFileSync(preload, "process.exit(9)");
  succeed([binary, "--version"], { env: { ...env, NODE_OPTIONS: `--require ${preload}` } });
});

await step("it carries its notices", () => assert.match(remit("--notices"), /commander[\s\S]*Node\.js is licensed/));
