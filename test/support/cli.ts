import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { inject } from "vitest";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const REMIT = join(ROOT, "dist/remit.cjs");
const [PROGRAM, ...FIRST_ARGS] = process.env.TEST_BINARY ? [join(ROOT, "dist/remit")] : [process.execPath, REMIT];

export interface Options {
  /** Defaults to the checkout. */
  cwd?: string;
  /** Added to the environment. `undefined` removes a variable. */
  env?: Record<string, string | undefined>;
}

/** A new folder that goes when the test run ends. A file's content is text, bytes, or a value to write as JSON. */
export function scratchFolder(files: Record<string, unknown> = {}): string {
  const folder = realpathSync(mkdtempSync(join(inject("scratchRoot"), "t-")));
  for (const [name, content] of Object.entries(files)) {
    const isRaw = typeof content === "string" || content instanceof Uint8Array;
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), isRaw ? content : JSON.stringify(content, null, 2));
  }
  return folder;
}

/** One home per test file, so that its commands share the default state and never touch the real one. */
const home = scratchFolder();

export function scratchEnv(extra: Options["env"] = {}): NodeJS.ProcessEnv {
  // NODE_EXTRA_CA_CERTS triples Node's start.
  const unwanted = /^(REMIT_|XDG_|NODE_EXTRA_CA_CERTS$|FORCE_COLOR$|NO_COLOR$)/;
  const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => !unwanted.test(name)));
  const userHome = extra.HOME ?? home;
  return { ...inherited, HOME: userHome, USERPROFILE: userHome, XDG_STATE_HOME: join(userHome, "state"), ...extra };
}

/** The whole lines of some output, each as JSON. */
export function parseLines(text: string) {
  return text
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));
}

/** Runs the built command to its end. */
export function remit(args: string[], { input = "", cwd = ROOT, env }: Options & { input?: string | Uint8Array } = {}) {
  const { status, stdout, stderr } = spawnSync(PROGRAM, [...FIRST_ARGS, ...args], {
    input,
    cwd,
    env: scratchEnv(env),
    encoding: "utf8",
    maxBuffer: 2 ** 30,
    timeout: 60_000,
  });
  return { status, stdout, stderr };
}

/** Starts the built command and leaves it running. End it with `close` or `kill`. */
export function startRemit(args: string[], { cwd = ROOT, env }: Options = {}) {
  const child = spawn(PROGRAM, [...FIRST_ARGS, ...args], { cwd, env: scratchEnv(env) });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  let stderr = "";
  child.stderr.setEncoding("utf8").on("data", (text) => {
    stderr += text;
  });
  // A write to a process that has ended shows as the missing reply, with its stderr.
  child.stdin.on("error", () => {});
  const ended = once(child, "close").then(([status]) => ({ status, stderr }));

  async function nextLine(): Promise<string> {
    const { done, value } = await lines.next();
    if (done) throw new Error(`remit ended without a reply: ${JSON.stringify(await ended)}`);
    return value;
  }

  return {
    child,
    ended,
    nextLine,
    stderr: () => stderr,
    /** Writes one line (a string as it is, anything else as JSON) and gives the parsed reply. */
    async send(line: unknown) {
      child.stdin.write(`${typeof line === "string" ? line : JSON.stringify(line)}\n`);
      return JSON.parse(await nextLine());
    },
    /** Closes stdin and waits for the end. */
    close() {
      child.stdin.end();
      return ended;
    },
    kill(signal: NodeJS.Signals = "SIGTERM") {
      child.kill(signal);
      return ended;
    },
  };
}
