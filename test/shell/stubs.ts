import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export const find = (name) => ["/usr/bin", "/bin"].map((folder) => join(folder, name)).find(existsSync);

/** Each stub in `top/bin` notes its folder and arguments in `top/log`. A wrapper's then goes on to the real one. */
export function layOutStubs(top, wrappers) {
  const record = `printf '%s\\037' "$PWD" NAME "$@" '\x1e' >> ${top}/log`;
  mkdirSync(join(top, "bin"));
  for (const name of ["alpha", "beta", "git", "cat", ...wrappers]) {
    const rest = wrappers.includes(name) ? `exec ${find(name)} "$@"` : "";
    writeFileSync(join(top, "bin", name), `#!/bin/sh\n${record.replace("NAME", name)}\n${rest}\n`, { mode: 0o755 });
  }
  writeFileSync(join(top, "start"), `command_not_found_handle() { ${record.replace("NAME", "")}; }`);
}

/** The folder, name and arguments of each stub that ran. */
export function stubRuns(top) {
  const records = readFileSync(join(top, "log"), "utf8").split("\x1e\x1f").slice(0, -1);
  return records.map((record) => record.split("\x1f").slice(0, -1));
}
