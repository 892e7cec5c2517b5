import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { HOST, NODE_VERSION, pinnedNode } from "./node.mjs";

/** Only flags under which Node's own code cache still fits. The others are set in `surfaces/small-heap.ts`. */
const NODE_FLAGS = [
  // A small young generation halves the memory of a long stream.
  "--max-semi-space-size=4",
  // A hook then ends before its first collection.
  "--min-semi-space-size=4",
  "--v8-pool-size=1",
  // Otherwise any process of the same user could open a debugger on the gate.
  "--disable-sigusr1",
  "--no-warnings",
];

/** Remit's licence, the bundled packages' and Node's. */
export function binaryNotices() {
  const parts = ["LICENSE", "dist/NOTICES.txt", pinnedNode().licence].map((path) => readFileSync(path, "utf8"));
  return parts.join(`\n${"=".repeat(80)}\n`);
}

/** Puts the bundles of dist/ into a copy of the pinned Node. */
export function buildBinary(platform, output) {
  const stage = mkdtempSync(join(tmpdir(), "remit-binary-"));
  const node = (...args) =>
    execFileSync(pinnedNode().executable, args, { cwd: stage, stdio: ["ignore", "ignore", "inherit"] });
  const bundles = readdirSync("dist").filter((name) => /^(cli|lib)\b/.test(name));
  for (const name of [...bundles, "binary.cjs", "warm-up.cjs"]) cpSync(join("dist", name), join(stage, name));
  writeFileSync(join(stage, "NOTICES.txt"), binaryNotices());
  writeFileSync(join(stage, "empty"), "");

  // Only the platform's own Node, under the same flags, can make its code cache.
  if (platform === HOST) node(...NODE_FLAGS, "warm-up.cjs");
  const assets = { "NOTICES.txt": "NOTICES.txt" };
  for (const name of bundles) {
    const cache = `cache-v${NODE_VERSION}-${platform}/${name}.v8`;
    assets[name] = name;
    assets[`${name}.v8`] = existsSync(join(stage, cache)) ? cache : "empty";
  }

  const config = {
    main: "binary.cjs",
    executable: pinnedNode(platform).executable,
    output: resolve(output),
    assets,
    execArgv: NODE_FLAGS,
    // NODE_OPTIONS could load code into the gate.
    execArgvExtension: "none",
    disableExperimentalSEAWarning: true,
  };
  writeFileSync(join(stage, "sea.json"), JSON.stringify(config));
  rmSync(output, { force: true });
  node("--build-sea", "sea.json");
  rmSync(stage, { recursive: true });
  if (platform.startsWith("darwin") && process.platform === "darwin")
    execFileSync("codesign", ["--force", "--sign", "-", output]);
}
