// Builds the Dockerfile and runs the image hardened: with Docker where it has an engine, or else podman and bwrap.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { peakUnderLoad } from "../bench/harness/memory.mjs";
import { buildWithDocker, buildWithPodman, hasDocker } from "./check/engines.mjs";
import { linesOf, step, succeed } from "./check/steps.mjs";

const LOAD_LINES = 200_000;
const requests = readFileSync("fixtures/requests.ndjson", "utf8");
const requestCount = linesOf(requests).length;

const withDocker = hasDocker();
console.log(`Building the image with ${withDocker ? "Docker" : "podman, to run under bwrap"}`);
const { command, config, root } = withDocker ? buildWithDocker() : buildWithPodman();
const durable = command(["decide", "--state", "/state/remit.db"], { withState: true });

await step("its user is not root", () => assert.equal(config.User, "65532:65532"));

await step("each request gets a decision", () => {
  const { stdout, stderr } = succeed(command([]), { input: requests });
  const decisions = linesOf(stdout).map((line) => JSON.parse(line).decision);
  assert.equal(decisions.length, requestCount);
  assert.deepEqual(new Set(decisions), new Set(["allow", "needs_approval", "deny"]));
  assert.equal(stderr, "");
});

await step("verify passes", () => {
  assert.equal(linesOf(succeed(command(["verify"])).stdout).at(-1), "verification=PASS");
});

await step("state outlives the container", () => {
  const waiting = () =>
    linesOf(succeed(durable, { input: requests }).stdout).flatMap((line) => JSON.parse(line).approval?.id ?? []);
  const first = waiting();
  assert.notDeepEqual(first, []);
  assert.deepEqual(waiting(), first);
});

async function fitsIn(mostMebibytes, remit, chunks) {
  const { lines, mebibytes, threads } = await peakUnderLoad(remit, chunks);
  assert.equal(lines, chunks.flatMap(linesOf).length);
  if (withDocker) return "enforced by Docker";
  assert.ok(mebibytes > 0 && mebibytes <= mostMebibytes && threads <= 16, `${mebibytes} MiB, ${threads} threads`);
  return `${mebibytes.toFixed(1)} MiB of anonymous memory, ${threads} threads`;
}

await step("a long stream with a stalling reader fits the limits", () =>
  fitsIn(40, command([]), [requests.repeat(Math.ceil(LOAD_LINES / requestCount))]),
);

await step("so do lines of 4 MiB that wait for approval in SQLite", () => {
  const service = "a line of “text” ".repeat(199_000);
  const line = (_, at) => `${JSON.stringify({ tool: "restart_service", arguments: { service: at + service } })}\n`;
  return fitsIn(64, durable, Array.from({ length: 10 }, line));
});

if (root) {
  await step("it holds no program but remit", () => {
    const files = readdirSync(root, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    const paths = files.map(({ parentPath, name }) => join(parentPath, name).slice(root.length));
    assert.deepEqual(
      paths.filter((path) => !/^\/app\/|\.so\.\d+$|\/copyright$/.test(path)),
      [],
    );
  });
}
