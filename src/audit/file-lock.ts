import { mkdirSync, readdirSync, rmdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { codeOf } from "../core/text.ts";
import { pause, removeIfPresent } from "./system.ts";

/** A holder on another machine or in another container cannot be asked whether it lives, so its claim lapses. */
const CLAIM_LIFE = 4000;
const WAIT = 5000;

/**
 * Runs `work` while no other process does so for this file. Node has no `flock`, so each contender puts a claim in
 * `FILE.lock/`, and goes ahead if it is alone there. A claim has its own name, so clearing a dead one is never a race.
 */
export function withFileLock<T>(path: string, work: () => T): T {
  const folder = `${path}.lock`;
  const claim = join(folder, `${process.pid}-${Math.random().toString(36).slice(2)}@${thisHost()}`);
  const deadline = performance.now() + WAIT;
  try {
    while (!isAloneWith(claim, folder)) {
      removeIfPresent(claim);
      if (performance.now() > deadline) throw new Error("another process holds its lock");
      pause(Math.random() * 4);
    }
    return work();
  } finally {
    removeIfPresent(claim);
  }
}

export function tidyFileLock(path: string): void {
  try {
    rmdirSync(`${path}.lock`);
  } catch {
    // Another process is using it, or it was never made.
  }
}

function isAloneWith(claim: string, folder: string): boolean {
  try {
    writeFileSync(claim, "");
  } catch (error) {
    if (codeOf(error) !== "ENOENT") throw error;
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    return false;
  }
  const names = readdirSync(folder);
  if (names.length === 1) return join(folder, ...names) === claim;
  for (const name of names) if (isDead(folder, name)) removeIfPresent(join(folder, name));
  return false;
}

function isDead(folder: string, name: string): boolean {
  const pid = Number.parseInt(name, 10);
  if (name.endsWith(`@${thisHost()}`) && pid !== process.pid && !isRunning(pid)) return true;
  const made = statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return Math.abs(Date.now() - made) > CLAIM_LIFE;
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}

function thisHost(): string {
  return encodeURIComponent(process.getBuiltinModule("node:os").hostname());
}
