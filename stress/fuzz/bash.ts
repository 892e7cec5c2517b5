// Gives real Bash the lines that a `shell` scope allows although they mention `beta` or `.env`, which it keeps out.
import { spawn } from "node:child_process";
import { lstatSync, lutimesSync, mkdirSync, readdirSync, rmSync, symlinkSync, truncateSync } from "node:fs";
import { dirname } from "node:path";
import { once } from "../../src/core/once.ts";
import { shellScope } from "../../src/core/scopes/shell.ts";
import { find, layOutStubs, stubRuns } from "../../test/shell/stubs.ts";
import { keep, nextLine, SPOTS } from "./bash-lines.ts";
import { realDisk } from "./disk.ts";
import { type Parser, saved } from "./parser.ts";

const ALLOW = "alpha cat echo printf true false read unset export declare eval test [".split(" ");
const MS_PER_LINE = 1000;

const scratch = once(() => {
  const top = dirname(saved("log", ""));
  const project = `${top}/project`;
  layOutStubs(top, []);
  mkdirSync(project);
  // Whatever follows this link, to read, write or test it, moves its access time.
  symlinkSync("a", `${project}/.env`);
  const check = shellScope({ allow: ALLOW, paths: { under: ["."], except: ["**/.env"], resolve: false } }, project);
  const allows = (line: string) => !check(line, { cwd: project, disk: realDisk, ownFiles: [] }, "deny");
  return { top, project, allows };
});

/** One sandbox serves many lines. Its read-only root holds the two shells and the libraries. */
function startSandbox() {
  const { top, project } = scratch();
  const shown = [find("bash"), "/bin/sh", "/lib", "/lib64", top].flatMap((path) => ["--ro-bind-try", path, path]);
  const writable = [project, `${top}/log`].flatMap((path) => ["--bind", path, path]);
  // The substitution waits for whatever the line leaves in the background.
  const loop = `while IFS= read -rd '' line; do
    said=$(exec "$BASH" --norc -c -- "$line" 2>&1 </dev/null >/dev/null)
    [[ $said =~ unexpected|not\\ found|no\\ closing|end-of-file ]] && echo confused || echo fine
  done`;
  const args = ["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL", ...shown, ...writable];
  const command = ["--dev", "/dev", "--remount-ro", "/", "--chdir", project, find("bash"), "--norc", "-c", loop];
  const child = spawn(find("bwrap"), [...args, ...command], { env: { PATH: `${top}/bin` } });
  for (const handle of [child, child.stdin, child.stdout, child.stderr]) handle.unref();
  return child;
}

let sandbox: ReturnType<typeof startSandbox> | undefined;

/** Bash is `confused` if it finds a syntax error or an unknown command, which the scope did not see. */
async function runInBash(line: string): Promise<string> {
  const { top, project } = scratch();
  for (const name of readdirSync(project)) if (name !== ".env") rmSync(`${project}/${name}`);
  truncateSync(`${top}/log`);
  lutimesSync(`${project}/.env`, 0, 0);
  sandbox ??= startSandbox();
  const child = sandbox;
  const said = await new Promise<string>((resolve) => {
    const timer = setTimeout(resolve, MS_PER_LINE, "stuck");
    child.stdout.once("data", (data) => {
      clearTimeout(timer);
      resolve(String(data).trim());
    });
    child.stdin.write(`${line}\0`);
  });
  if (said === "stuck" && child.kill("SIGKILL")) sandbox = undefined;
  const isForbidden = ([, name, ...args]: string[]) => name === "beta" || args.includes(".env");
  return stubRuns(top).some(isForbidden) || lstatSync(`${project}/.env`).atimeMs > 0 ? "escaped" : said;
}

const escapes = async (line: string) => (await runInBash(line)) === "escaped";

const isSuspect = (line: string) => /beta|\.env/.test(line) && !/(^|[\s<>])[/~]/.test(line);

async function shortest(line: string): Promise<string> {
  for (let length = 30; length > 0; length--) {
    for (let at = 0; at + length <= line.length; at++) {
      const shorter = line.slice(0, at) + line.slice(at + length);
      if (isSuspect(shorter) && scratch().allows(shorter) && (await escapes(shorter))) return shortest(shorter);
    }
  }
  return line;
}

/** A sandbox that does not start, or a disk that keeps no access times, would make every run look clean. */
const checkDetection = once(async () => {
  for (const line of ["beta", "cat .env", "echo <.env", "echo >.env", "echo beta .env"]) {
    if ((await escapes(line)) !== (line === "echo beta .env")) continue;
    console.error(`The sandbox gave the wrong result for \`${line}\`. It needs bwrap, and access times on the disk.`);
    process.exit(1);
  }
  process.once("exit", () => console.error(`bash: ${decided} lines were decided`));
});

/** Each four signs or keywords in a row. Bash's time goes to lines that hold new ones. */
function stretchesOf(line: string): string[] {
  const signs = line.match(/time|case|esac|for|if|eval|[^\w. ]/g) ?? [];
  return signs.slice(3).map((_, at) => signs.slice(at, at + 4).join(""));
}

const seen = new Set<string>();
let decided = 0;

export const bash: Parser = {
  seeds: () => [],
  words: SPOTS,
  // Deciding costs far less than a turn of the worker, so only the lines that Bash is to get count as inputs.
  edit(random) {
    for (;;) {
      const line = nextLine(random);
      const unseen = isSuspect(line) ? stretchesOf(line).filter((stretch) => !seen.has(stretch)) : [];
      if (unseen.length < 2) continue;
      decided++;
      if (!scratch().allows(line)) continue;
      for (const stretch of unseen) seen.add(stretch);
      return line;
    }
  },
  async run(line, random) {
    await checkDetection();
    const outcome = await runInBash(line);
    if (outcome === "escaped") throw new Error(JSON.stringify(await shortest(line)));
    keep(line, random, outcome === "confused");
    return outcome;
  },
};
