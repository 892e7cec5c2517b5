// The timer that ends a hook while it waits for PostgreSQL, on a clock that the test moves.
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { canStartPostgres, startPostgres } from "../../scripts/throwaway-postgres.mjs";
import { before, effectOf, policyOf, project, SHELL } from "../hooks/events.ts";
import { scratchFolder, startRemit } from "../support/cli.ts";
import { SECOND, withResolvers } from "./edges.ts";

/**
 * A way to the database that holds back the first transaction. That one makes the tables, and the store sets no
 * limit on it, so only the hook's own timer can end the wait.
 */
async function holdingBack(state) {
  const url = new URL(state);
  const database = { host: url.hostname, port: Number(url.port) };
  const [held, released] = [withResolvers(), withResolvers()];
  const relay = createServer((near) => {
    const far = connect(database);
    far.on("error", () => {}).pipe(near);
    near.on("error", () => {}).on("close", () => far.destroy());
    near.on("data", async (bytes) => {
      if (bytes.includes("BEGIN")) {
        held.resolve();
        await released.promise;
      }
      far.write(bytes);
    });
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void relay.close());
  url.port = relay.address().port;
  return { state: url.href, held: held.promise, release: released.resolve };
}

/** The process's timers stand still until it gets a signal. Then `time` passes, and it says so if it is still there. */
function timersMovedBy(time) {
  const clock = `
    const { timers } = require("node:test").mock;
    timers.enable({ apis: ["setTimeout"] });
    process.uptime = () => 0;
    process.on("SIGUSR2", () => {
      timers.tick(${time});
      process.stderr.write("still waiting");
    });`;
  return { NODE_OPTIONS: `--no-warnings --require "${join(scratchFolder({ "clock.cjs": clock }), "clock.cjs")}"` };
}

// The single binary takes no NODE_OPTIONS.
test.runIf(canStartPostgres && !process.env.TEST_BINARY)("a hook waits 8 seconds for PostgreSQL", async () => {
  const server = await startPostgres();
  onTestFinished(() => server.stop());
  const { folder } = project(policyOf({ "coding.shell": {} }));

  async function answeredAfter(time) {
    const { state, held, release } = await holdingBack(await server.freshState());
    const args = ["hook", "claude", "--policy", join(folder, "policy.json"), "--state", state];
    const { child, ended, close } = startRemit(args, { env: timersMovedBy(time) });
    onTestFinished(() => void child.kill());
    const output = text(child.stdout);
    child.stdin.write(JSON.stringify(before("claude", SHELL.claude, { command: "ls" }, folder)));
    await Promise.race([held, close()]);
    child.kill("SIGUSR2");
    await Promise.race([once(child.stderr, "data"), ended]);
    release();
    const { status, stderr } = await ended;
    return [effectOf("claude", { status, stdout: await output, stderr }), stderr];
  }

  expect(await answeredAfter(8 * SECOND - 1)).toEqual(["pass", "still waiting"]);
  expect(await answeredAfter(8 * SECOND)).toEqual(["block", expect.stringContaining("no answer within 8000 ms")]);
});
