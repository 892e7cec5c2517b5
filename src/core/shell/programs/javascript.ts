import type { Program, Table } from "./program.ts";
import { RUNNER, SCRIPT } from "./toolchains.ts";

const PACKAGE_RUNNER: Program = {
  ...RUNNER,
  values: { text: "-p|--package -w|--workspace --loglevel", line: "-c|--call" },
  plain: "--no --no-install --offline --prefer-offline -q|--quiet -s|--silent --bun",
  guarded: "-p -y|--yes -c --shell-mode",
  packages: "any",
  when: { "--no --no-install": { packages: "installed" } },
};

const NODE: Program = {
  ...SCRIPT,
  values: {
    text: "-e|--eval -p|--print --test-name-pattern",
    program: "-r|--require --import --loader|--experimental-loader",
    file: "--env-file",
  },
  plain: `--inspect --no-warnings --no-deprecation --trace-warnings --enable-source-maps --expose-gc --watch
    --experimental-strip-types --experimental-transform-types --experimental-vm-modules --experimental-sqlite
    --experimental-test-coverage --trace-uncaught --trace-deprecation --inspect-brk`,
  guarded: "-e -p -i|--interactive",
  packaged: true,
  when: { "--test -v|--version -h|--help -c|--check --run -e -p": { operands: ["maybe"] } },
  launches: true,
};

const DENO: Program = { implies: { "--remote": /^(npm|jsr|https?):/i }, guarded: "--remote", launches: true };

/** Each has its own flags that take a value. To npm, `npm --cwd exec test` is `npm exec test`. */
const MANAGER: Program = {
  plain: "-s|--silent -q|--quiet -r|--recursive --workspaces --if-present -v|--version",
  guarded: `--script-shell --shell --node-options --userconfig --globalconfig --git --editor --browser --registry
    -g|--global --location --use-yarnrc`,
  syntax: "loose",
  launches: true,
};

const NPM: Program = { ...MANAGER, values: { folder: "--prefix|-C", maybe: "-w|--workspace --loglevel" } };

const PNPM: Program = {
  ...MANAGER,
  values: { folder: "--prefix -C|--dir", maybe: "--filter|-F --loglevel" },
  // It takes any setting in this form, in several spellings.
  guardedWords: /^-+config\./,
};

// Yarn 1 takes the word after any flag that it lacks for its command, as it does `add` in `yarn --filter add build`.
const YARN: Program = { ...MANAGER, values: { folder: "--cwd" } };

const BUN: Program = {
  ...MANAGER,
  values: { folder: "--cwd", maybe: "--filter|-F", program: "-r|--preload --require --import" },
  plain: "--silent --workspaces --if-present -v|--version -b|--bun --watch --hot --smol",
  guarded: `${MANAGER.guarded} -e|--eval -p|--print`,
};

const RUN = "run|run-script|rum|urn";
const OWN_COMMANDS = `install|i|add|ci|in|isntall ${RUN} test|t|tst start pack publish`;
const RUNNING_COMMANDS: Table = { "exec|x dlx": PACKAGE_RUNNER, node: NODE };
const SHORTENING: Program = { plain: `${MANAGER.plain} -w|--workspace-root --parallel --stream`, shortens: true };
const LOCAL_RUNNER: Program = { ...PACKAGE_RUNNER, packages: "installed" };

const TESTS: Program = {
  values: { text: "-t|--testNamePattern -g|--grep" },
  plain: "--run",
  packaged: true,
};

const COVERAGE: Program = {
  ...RUNNER,
  values: {
    maybe: `-r|--reporter -x|--exclude -n|--include -e|--extension --lines --branches --functions --statements -i|--require
      -o|--report-dir|--reports-dir --temp-dir|--temp-directory --src --config --nycrc-path`,
  },
  plain: `-a|--all --check-coverage --clean --no-clean --no-cache --no-source-map --per-file --skip-full
    --exclude-after-remap --exclude-node-modules`,
  packaged: true,
  // In `--all true curl`, `true` is the flag's value and the command comes after it.
  commands: { "report check-coverage": {}, "true false": { opaque: true } },
};

/** JavaScript's runtimes, package managers and tools. They run the project's own code, which is not judged. */
export const JAVASCRIPT: Table = {
  "node nodejs tsx ts-node ts-node-dev babel-node vite-node esno jiti oxnode": NODE,
  deno: {
    commands: {
      "eval repl": { opaque: true },
      run: {
        ...SCRIPT,
        ...DENO,
        plain: "-A|--allow-all -R -W -N -E --allow-read --allow-write --allow-env --allow-net",
      },
      "test bench check doc bundle": DENO,
      task: { guarded: "--eval", launches: true },
    },
    plain: "--version",
  },
  "npx bunx pnpx": PACKAGE_RUNNER,
  npm: {
    ...NPM,
    commands: {
      [OWN_COMMANDS]: NPM,
      ...RUNNING_COMMANDS,
      "exec|x": { ...PACKAGE_RUNNER, syntax: "loose" },
      pack: {
        ...NPM,
        values: { ...NPM.values, file: "--pack-destination" },
        plain: `${NPM.plain} --dry-run --json --ignore-scripts`,
        // Anything but a path is fetched, and a repository's scripts are run.
        implies: { "--remote": /^[^./]/ },
      },
    },
  },
  pnpm: {
    ...PNPM,
    ...SHORTENING,
    commands: {
      [OWN_COMMANDS]: PNPM,
      ...RUNNING_COMMANDS,
      exec: LOCAL_RUNNER,
      // Without such a script, it runs the system's `watch`.
      watch: { ...PNPM, operands: ["joined"] },
    },
  },
  yarn: {
    ...YARN,
    ...SHORTENING,
    commands: {
      [OWN_COMMANDS]: YARN,
      ...RUNNING_COMMANDS,
      exec: LOCAL_RUNNER,
      [RUN]: { ...YARN, fallsBack: "installed" },
    },
    builtIn: `access add audit autoclean bin cache check config constraints create dedupe dlx env exec explain
      generate-lock-entry global help import info init install licenses link list lockfile login logout node npm outdated
      owner pack patch patch-commit plugin policies prune publish rebuild remove search self-update set stage tag team
      unlink unplug up upgrade upgrade-interactive version versions why workspace workspaces`,
  },
  bun: {
    ...BUN,
    commands: {
      [OWN_COMMANDS]: BUN,
      ...RUNNING_COMMANDS,
      [RUN]: {
        ...BUN,
        operands: ["program", "maybe"],
        // Beside other scripts, a name that is no script is shell source.
        guarded: `${BUN.guarded} --parallel --sequential`,
        // It stands for code on standard input.
        guardedWords: /^-$/,
        fallsBack: "any",
      },
    },
  },
  // Each takes the word after a flag that it lacks as a value, so they do not share their plain flags.
  c8: { ...COVERAGE, plain: `${COVERAGE.plain} --100 --merge-async --experimental-monocart` },
  nyc: {
    ...COVERAGE,
    plain: `${COVERAGE.plain} -s|--silent --cache --source-map --produce-source-map --show-process-tree --skip-empty`,
    commands: { ...COVERAGE.commands, merge: {} },
  },
  concurrently: {
    operands: ["line"],
    values: { text: "-n|--names -c|--prefix-colors -m|--max-processes", line: "--teardown" },
    plain: "-k|--kill-others",
    guarded: "-P|--passthrough-arguments --passthroughArguments --shell",
    packaged: true,
  },
  nodemon: { values: { line: "-x|--exec" }, guarded: "-x", packaged: true, launches: true },
  "tsup tsdown tsc-watch vp": {
    values: {
      line: "--onSuccess|--on-success --onFirstSuccess --onFailure --onEmit --onCompilationStarted --onCompilationComplete",
    },
    packaged: true,
    launches: true,
  },
  "vitest jest mocha playwright": TESTS,
};
