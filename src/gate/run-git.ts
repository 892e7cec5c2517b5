/** What Git prints, or undefined if it fails or is missing. No shell is involved, and no verdict rests on it. */
export function git(cwd: string, ...args: string[]): Buffer | undefined {
  // Hooks share a bundle with `hook install`, and must not load this at start.
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  const { status, stdout } = spawnSync("git", args, { cwd, maxBuffer: 2 ** 28, stdio: ["ignore", "pipe", "ignore"] });
  return status === 0 ? stdout : undefined;
}
