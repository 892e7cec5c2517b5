import { statSync } from "node:fs";
import { resolve } from "node:path";
import { messageOf } from "../core/text.ts";
import { type LoadedPolicy, loadPolicy } from "../policy/load.ts";
import { lockPathOf, sharedLockPathOf } from "../policy/lock.ts";

const POLL_INTERVAL = 200;

/** A policy that follows its file and its lock. A broken one never replaces one that works. */
export class LivePolicy {
  loaded: LoadedPolicy;
  /** Whether the files hold a broken policy, so that `loaded` is older than they are. */
  isStale = false;
  readonly #file: string;
  #stampWhenRead: string;

  /** Throws if the policy cannot be loaded. */
  constructor(file: string) {
    this.#file = file;
    this.#stampWhenRead = this.#stamp();
    this.loaded = loadPolicy(file);
  }

  /** Reloads on each change and on SIGHUP, until the function that it returns is called. */
  watch(changed: (loaded: LoadedPolicy) => void, warn: (line: string) => void): () => void {
    const reload = () => {
      this.#stampWhenRead = this.#stamp();
      try {
        const loaded = loadPolicy(this.#file);
        changed(loaded);
        this.loaded = loaded;
        this.isStale = false;
        warn(`Reloaded the policy. Its digest is ${loaded.policy.digest()}.`);
      } catch (error) {
        this.isStale = true;
        warn(`The changed policy is broken, so the previous one stays in force.\n${messageOf(error)}`);
      }
    };
    let previous = this.#stampWhenRead;
    // Polling sees through a rename and a swapped link, which file events do not. Files still being written must settle.
    const timer = setInterval(() => {
      const stamp = this.#stamp();
      if (stamp === previous && stamp !== this.#stampWhenRead) reload();
      previous = stamp;
    }, POLL_INTERVAL).unref();
    process.on("SIGHUP", reload);
    return () => {
      clearInterval(timer);
      process.off("SIGHUP", reload).on("SIGHUP", () => {});
    };
  }

  #stamp(): string {
    const file = resolve(this.#file);
    return [file, lockPathOf(file), sharedLockPathOf(file)].map(stampOf).join();
  }
}

function stampOf(file: string): string {
  try {
    const { ino, size, mtimeMs, ctimeMs } = statSync(file);
    return `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
  } catch (error) {
    return messageOf(error);
  }
}
