import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./measure.mjs";
import { opaData } from "./workload.mjs";

const OPA_VERSION = "1.17";
const OPA_WASM_VERSION = "1.10.0";
const folder = join(ROOT, ".cache/opa");
const exec = (command, ...args) => execFileSync(command, args, { cwd: folder, stdio: "pipe" });

/** Installs OPA on first use, compiles the workload's policy to WebAssembly, and gives the folder that holds both. */
export function installOpa() {
  mkdirSync(folder, { recursive: true });
  const opa = process.env.OPA ?? join(folder, "conda/bin/opa");
  if (!process.env.OPA && !existsSync(opa)) {
    console.error("Installing OPA with micromamba. To use a copy of your own, set OPA to its path.");
    exec("micromamba", "create", "-qy", "-p", join(folder, "conda"), "-c", "conda-forge", `opa=${OPA_VERSION}`);
  }
  if (!existsSync(join(folder, "node_modules/@open-policy-agent/opa-wasm"))) {
    writeFileSync(join(folder, "package.json"), "{}");
    exec("npm", "install", `@open-policy-agent/opa-wasm@${OPA_WASM_VERSION}`);
  }
  exec(opa, "build", "--target", "wasm", "--entrypoint", "gate/decision", join(ROOT, "bench/opa/gate.rego"));
  exec("tar", "-xzf", "bundle.tar.gz");
  writeFileSync(join(folder, "data.json"), JSON.stringify(opaData()));
  return folder;
}

/** OPA's counterpart of `remit decide`, as a command. */
export const opaCommand = () => [process.execPath, join(ROOT, "bench/opa/stream.cjs"), installOpa()];

/** Throws unless both engines gave each request the same verdict and, on `allow`, the same arguments. */
export function assertSameVerdicts(remitReplies, opaReplies) {
  const essence = ({ id, decision, arguments: args }) => ({ id, decision, args });
  assert.equal(remitReplies.length, opaReplies.length);
  for (const [index, reply] of remitReplies.entries()) assert.deepEqual(essence(reply), essence(opaReplies[index]));
}
