// Syncing GitHub's OpenAPI description (from `@octokit/openapi`, MIT), and starting with five of its tools.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { compare, ENV, ndjson, REMIT, ROOT, run, SCRATCH, scratchFile } from "./harness/measure.mjs";
import { atMost, figure, report, times } from "./harness/report.mjs";

const VERSION = "24.0.0";
const folder = join(ROOT, ".cache/octokit");
const description = join(folder, "node_modules/@octokit/openapi/generated/api.github.com.json");
if (!existsSync(description)) {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "package.json"), "{}");
  execFileSync("npm", ["install", `@octokit/openapi@${VERSION}`], { cwd: folder, stdio: "pipe" });
}

const OPERATIONS = ["issues/create", "issues/list-for-repo", "pulls/get", "repos/get", "users/get-by-username"];
const policy = scratchFile("policy.json", {
  version: 1,
  classes: { read: { decision: "allow" } },
  sources: { github: { openapi: description } },
  tools: Object.fromEntries(OPERATIONS.map((as) => [as.replace("/", "_"), { class: "read", source: "github", as }])),
  grants: [{ to: "anyone", sources: ["github"] }],
});
const lock = join(SCRATCH, "policy.lock.json");
const peak = join(SCRATCH, "peak");
const notePeak = scratchFile(
  "note-peak.cjs",
  `process.on("exit", () => require("fs").writeFileSync(${JSON.stringify(peak)}, String(process.resourceUsage().maxRSS)));`,
);

const { sync } = await compare({
  sync() {
    rmSync(lock, { force: true });
    run([REMIT[0], "--require", notePeak, REMIT[1], "sync", "--policy", policy]);
  },
});
const mebibytes = (path) => figure(statSync(path).size / 2 ** 20);
report("Syncing GitHub's OpenAPI description", [
  {
    "Description MiB": mebibytes(description),
    Tools: Object.keys(JSON.parse(readFileSync(lock, "utf8")).sources.github.tools).length,
    "Lock MiB": mebibytes(lock),
    Seconds: figure(sync.wall / 1000),
    "Peak resident MiB": figure(Number(readFileSync(peak, "utf8")) / 1024),
  },
]);

const input = ndjson([{ tool: "issues_create", arguments: { owner: "o", repo: "r", title: "A bug" } }]);
const start = (...args) => execFileSync(process.execPath, args, { input, env: ENV, encoding: "utf8" });
const { bare, decide } = await compare(
  {
    bare: () => execFileSync(process.execPath, ["-e", "0"], { env: ENV }),
    decide: () => assert.match(start(REMIT[1], "decide", "--policy", policy), /"decision":"allow"/),
  },
  { repeats: 41 },
);
report("Start to first decision, with five of those tools", [
  {
    Milliseconds: figure(decide.wall),
    "Against Node": times(decide.wall / bare.wall),
    "By CPU time": times(decide.cpu / bare.cpu),
    ...atMost(decide.wall / bare.wall, 2.5),
  },
]);
