import type { Program, Table } from "./program.ts";

export const SCRIPT: Program = { operands: ["program", "maybe"], input: "code" };
export const RUNNER: Program = { operands: ["command"] };

const UV: Program = { values: { interpreter: "-p|--python" } };

const PYTHON_RUNNER: Program = {
  ...RUNNER,
  values: { text: "--group --no-group --only-group --extra --package --color" },
  plain: `--frozen --locked --no-sync -q|--quiet --all-extras --all-groups --all-packages --dev --no-dev --no-cache
    --no-project --isolated --active --offline -m|--module`,
};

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

/** The other interpreters, package managers and build tools. They run the project's own code, which is not judged. */
export const TOOLCHAINS: Table = {
  "python python2 python3": {
    ...SCRIPT,
    values: { text: "-c -W", maybe: "-X", command: "-m" },
    plain: "-u -B -O -E -I -s",
    guarded: "-c -m -i",
    when: { "-V|--version -h|--help -c": { operands: ["maybe"] } },
    launches: true,
  },
  "pytest py.test": { values: { text: "-k -m", target: "--basetemp" }, guarded: "--pastebin" },
  "venv virtualenv": { when: { "--clear": { operands: ["target"] } } },
  coverage: {
    commands: {
      run: {
        ...SCRIPT,
        values: {
          command: "-m|--module",
          maybe: "--source --include --omit --rcfile --data-file --context --concurrency",
        },
        plain: "-a|--append -p|--parallel-mode --branch",
      },
    },
  },
  tox: { values: { text: "-e" }, commands: { "exec e": { opaque: true } }, guarded: "-x|--override", launches: true },
  uv: {
    commands: {
      venv: { ...UV, when: { "-c|--clear": { operands: ["target"] } } },
      run: {
        ...PYTHON_RUNNER,
        values: { ...PYTHON_RUNNER.values, ...UV.values, file: "--project --env-file", folder: "--directory" },
      },
      "build tree version pip": UV,
    },
  },
  "poetry pipenv pdm": { commands: { run: PYTHON_RUNNER } },
  bundle: { commands: { exec: RUNNER } },
  "perl ruby": {
    ...SCRIPT,
    values: { text: "-e -E", maybe: "-I" },
    plain: "-w -W",
    guarded: "-e -E -F -M -m -x -S -d",
    // Perl reads more flags after a space in the same word. Under `-n` or `-p`, it trims a file's name, and runs one with a `|`.
    guardedWords: /^-\S*\s+-|^[\s|<>]|^\+[<>]|[\s|]$/,
    when: { "-v|--version -e -E": { operands: ["maybe"] } },
  },
  php: { ...SCRIPT, guarded: "-r -B -R -E -a -d", when: { "-v|--version -l": { operands: ["maybe"] } } },
  "make gmake": {
    values: { folder: "-C|--directory", program: "-f|--file|--makefile" },
    // A variable replaces the makefile's own, and recipes run what those hold.
    implies: { "--eval": /^(?!\w+=[\w.-]*$).*=|^(\w*SHELL\w*|MAKE\w*|CC|CXX|LD|AR|RM)=|=-(wrapper|B)/s },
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
  "rustc rustdoc": {
    guarded: "--test-runtool --runtool",
    guardedWords: /^@|^(-\w*C|--codegen=)?(linker=|link[-_]args?=(.*[\s,])?(@|-(wrapper|B|specs|f?plugin)))/s,
  },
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
