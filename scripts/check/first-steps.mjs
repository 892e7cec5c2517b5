import assert from "node:assert/strict";
import { copyFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { linesOf, scratchFolder, succeed } from "./steps.mjs";

/** What a new user does first, with `remit` as the given command. None of it may write a warning. */
export function takeFirstSteps(remit, environment) {
  const cwd = scratchFolder();
  const env = { HOME: cwd, ...environment };
  const run = (args, input) => {
    const { stdout, stderr } = succeed([...remit, ...args], { cwd, env, input });
    if (args[0] !== "init") assert.equal(stderr, "");
    return linesOf(stdout);
  };

  run(["init"]);
  assert.equal(run(["verify"]).at(-1), "verification=PASS");
  copyFileSync("policy.json", join(cwd, "policy.json"));
  const [reply] = run(["decide", "--state", "state.db"], readFileSync("fixtures/requests.ndjson"));
  assert.equal(JSON.parse(reply).decision, "allow");
  assert.ok(existsSync(join(cwd, "state.db")));
}
