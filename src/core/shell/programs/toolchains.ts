import type { Program, Table } from "./program.ts";

const SCRIPT: Program = { operands: ["program", "maybe"], input: "code" };
const RUNNER: Program = { operands: ["command"] };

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

const PACKAGE_MANAGER: Program = {
  values: { folder: "--prefix -C|--dir --cwd", maybe: "--workspace --filter|-F --loglevel" },
  plain: "-s|--silent -q|--quiet -r|--recursive --workspaces --if-present -v|--version",
  guarded: `--script-shell --shell --node-options --userconfig --globalconfig --git --editor --browser --registry
    -g|--global --location --use-yarnrc`,
  syntax: "loose",
  launches: true,
};

const PACKAGE_COMMANDS: Table = {
  "install|i|add|ci|in|isntall": PACKAGE_MANAGER,
  "run|run-script|rum|urn test|t|tst start pack publish": PACKAGE_MANAGER,
  "exec|x dlx": PACKAGE_RUNNER,
  node: NODE,
};

const RUN = "run|run-script|rum|urn";

const SHORTENING: Program = {
  ...PACKAGE_MANAGER,
  plain: `${PACKAGE_MANAGER.plain} -w|--workspace-root --parallel --stream`,
  shortens: true,
  commands: { ...PACKAGE_COMMANDS, exec: { ...PACKAGE_RUNNER, packages: "installed" } },
};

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

const VENV: Program = { when: { "--clear": { operands: ["target"] } } };

const COMPILER: Program = {
  values: { text: "-D", file: "-I -L -o" },
  guarded: "-wrapper -fplugin -fpass-plugin -specs --specs -B --prefix --ld-path --config",
  guardedWords: /(^|^-W.*,)(@(?!(loader_|executable_|r)path\b)|--?(plugin|load)\b)/,
};

const CARGO: Program = {
  values: { folder: "-C", file: "--manifest-path --target-dir" },
  plain: "-q|--quiet -v|--verbose --locked --offline --frozen -V|--version",
  guarded: "--config -Z",
};

const GO: Program = {
  syntax: "words",
  values: { text: "-run -bench -skip", folder: "-C" },
  // A package with a version is fetched, whatever the project depends on.
  implies: { "--remote": /^[\w-]+\.[\w./-]+@/ },
  guarded: "-exec -toolexec -vettool -fixtool --remote",
  guardedWords: /-ext(ld|ar)\b/,
};

/** Interpreters, package managers and build tools. They run the project's own code, which is not judged. */
export const TOOLCHAINS: Table = {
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
    ...PACKAGE_MANAGER,
    values: { ...PACKAGE_MANAGER.values, maybe: "-w|--workspace --loglevel" },
    commands: {
      ...PACKAGE_COMMANDS,
      "exec|x": { ...PACKAGE_RUNNER, syntax: "loose" },
      pack: {
        ...PACKAGE_MANAGER,
        values: { ...PACKAGE_MANAGER.values, maybe: "-w|--workspace --loglevel", file: "--pack-destination" },
        plain: `${PACKAGE_MANAGER.plain} --dry-run --json --ignore-scripts`,
        // Anything but a path is fetched, and a repository's scripts are run.
        implies: { "--remote": /^[^./]/ },
      },
    },
  },
  pnpm: {
    ...SHORTENING,
    // It takes any setting in this form, in several spellings.
    guardedWords: /^-+config\./,
    // Without such a script, `pnpm watch` runs the system's `watch`.
    commands: { ...SHORTENING.commands, watch: { ...PACKAGE_MANAGER, operands: ["joined"] } },
  },
  yarn: {
    ...SHORTENING,
    // Yarn 1 takes the word after any flag that it lacks for its command, as it does `add` in `yarn --filter add build`.
    values: { folder: "--cwd" },
    commands: { ...SHORTENING.commands, [RUN]: { ...PACKAGE_MANAGER, fallsBack: "installed" } },
    builtIn: `access add audit autoclean bin cache check config constraints create dedupe dlx env exec explain
      generate-lock-entry global help import info init install licenses link list lockfile login logout node npm outdated
      owner pack patch patch-commit plugin policies prune publish rebuild remove search self-update set stage tag team
      unlink unplug up upgrade upgrade-interactive version versions why workspace workspaces`,
  },
  bun: {
    ...PACKAGE_MANAGER,
    guarded: "-e|--eval -p|--print",
    commands: { ...PACKAGE_COMMANDS, [RUN]: { ...PACKAGE_MANAGER, fallsBack: "any" } },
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
  "python python2 python3": {
    ...SCRIPT,
    values: { text: "-c -W", maybe: "-X", command: "-m" },
    plain: "-u -B -O -E -I -s",
    guarded: "-c -m -i",
    when: { "-V|--version -h|--help -c": { operands: ["maybe"] } },
    launches: true,
  },
  "pytest py.test": { values: { text: "-k -m", target: "--basetemp" }, guarded: "--pastebin" },
  "venv virtualenv": VENV,
  tox: { values: { text: "-e" }, commands: { "exec e": { opaque: true } }, guarded: "-x|--override", launches: true },
  "uv poetry pipenv pdm": {
    commands: {
      venv: VENV,
      run: {
        ...RUNNER,
        values: {
          text: "--group --no-group --only-group --extra --package --color",
          version: "--python",
          file: "--project --env-file",
          folder: "--directory",
        },
        plain: `--frozen --locked --no-sync -q|--quiet --all-extras --all-groups --all-packages --dev --no-dev --no-cache
          --no-project --isolated --active --offline -m|--module`,
      },
    },
  },
  bundle: { commands: { exec: RUNNER } },
  "perl ruby": {
    ...SCRIPT,
    values: { text: "-e -E", maybe: "-I" },
    plain: "-w -W",
    guarded: "-e -E -F -M -m -x -S -d",
    // Perl reads more flags after a space in the same word. Under `-n` or `-p`, it runs a file name that ends in `|`.
    guardedWords: /^-\S*\s+-|^\s*[|>]|\|\s*$/,
    when: { "-v|--version -e -E": { operands: ["maybe"] } },
  },
  php: { ...SCRIPT, guarded: "-r -B -R -E -a -d", when: { "-v|--version -l": { operands: ["maybe"] } } },
  "make gmake": {
    values: { folder: "-C|--directory", program: "-f|--file|--makefile" },
    // A variable replaces the makefile's own, and recipes run what those hold.
    implies: { "--eval": /^(?!\w+=[\w.-]*$).*=|^(\w*SHELL\w*|MAKE\w*|CC|CXX|LD|AR|RM)=/s },
    guarded: "-E|--eval -p|--print-data-base",
  },
  just: { values: { folder: "-d|--working-directory" }, guarded: "-c|--command --shell --shell-arg --set --chooser" },
  // These take several tasks in one command, so an `ask` or `deny` entry's task may be any of them.
  "mvn mvnw": {
    implies: { "--plugin": /^(exec|antrun|release|scm|wagon|deploy|install):|^dependency:(get|copy$|purge)|:.*:/ },
    guarded: "--plugin",
    launches: true,
  },
  "gradle gradlew": {
    values: { text: "--tests" },
    implies: { "--publish": /(^|:)(pub|upload|deploy|release)/i },
    guarded: "--publish --scan",
    launches: true,
  },
  "ant ninja sbt": { launches: true },
  rake: { guarded: "-e|--execute -p|--execute-print -E|--execute-continue", launches: true },
  cmake: {
    values: { text: "-t|--target -G", maybe: "-D", file: "-S -B" },
    guarded: "-E --install",
    guardedWords:
      /^(-D)?CMAKE_\w*(COMPILER|LAUNCHER|PROGRAM|LINKER|EMULATOR|_AR|RANLIB|TIDY|CPPCHECK|CPPLINT)(:\w+)?=(?!(s?ccache|cc|gcc|clang|clang-tidy|(c|g|clang)\+\+)(-\d+)?$)/,
  },
  ctest: {
    values: { text: "-R -E -L" },
    guarded: "--build-and-test --test-command --launch -D|--dashboard",
    launches: true,
  },
  meson: { commands: { devenv: { opaque: true } }, guarded: "--wrapper --internal", launches: true },
  nx: { commands: { exec: { opaque: true } }, guarded: "--command --commands", packaged: true, launches: true },
  "bazel bazelisk": { guarded: "--run_under --workspace_status_command --credential_helper", launches: true },
  "nm objdump readelf size": { guarded: "--plugin", guardedWords: /^@/ },
  "rustc rustdoc": { guarded: "--test-runtool --runtool", guardedWords: /^@|^(-C|--codegen=)?linker=/ },
  java: { guardedWords: /^-XX:On\w*Error/, launches: true },
  "cc c++ gcc g++ clang clang++": COMPILER,
  cargo: {
    ...CARGO,
    commands: {
      "build|b check|c test|t run|r bench clippy fmt doc|d tree": CARGO,
      clean: { ...CARGO, values: { folder: "-C", file: "--manifest-path", target: "--target-dir" } },
    },
  },
  go: {
    ...GO,
    commands: {
      "build test run vet fix generate list": GO,
      install: { ...GO, implies: {} },
      env: { syntax: "words", guarded: "-w -u" },
    },
  },
};
