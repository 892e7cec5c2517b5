import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { allow, ask, deny, except, spare } from "../../src/policy/presets/coding-shell.ts";
import { scratchEnv, scratchFolder } from "../support/cli.ts";
import { judgeWith } from "./judge.ts";

const OWN = ["policy.json", ".claude/settings.json"];
const FILES = [...OWN, ".env", "conf/secrets.json", "app/.env", "src/a.ts", "new/settings.json", "list", "configure"];

/** A scratch project with secrets and Remit's own files, and its judge under the coding preset. */
export function project(files = {}, { repository = true, entries = [] } = {}) {
  const cwd = scratchFolder({ ...Object.fromEntries(FILES.map((file) => [file, ""])), ...files });
  if (repository) execFileSync("git", ["init", "-q"], { cwd, env: scratchEnv() });
  const spec = { allow: [...allow, ...entries], ask, deny, paths: { under: [cwd], except, spare, own: "deny" } };
  return { cwd, judge: judgeWith(spec, { cwd, ownFiles: OWN.map((file) => join(cwd, file)) }) };
}
