/** The lists of the coding preset's `shell` scope. What none of them names gets the scope's `else`. */

const words = (text: string) => text.trim().split(/\s+/);
const under = (program: string, commands: string) => commands.split(/,\s*/).map((command) => `${program} ${command}`);

const SHELL = words(`
  cd pushd popd pwd echo printf true false : test [ exit return break continue shift set export unset local declare
  read wait sleep seq date which type command uname whoami id nproc basename dirname realpath readlink expr`);

/** Each of these only runs another command, which is judged in its turn. */
const WRAPPERS = [
  ...words("env time timeout nice nohup xargs sh bash cross-env concurrently c8 nyc"),
  ...["pnpm exec", "yarn exec", "uv run", "poetry run", "pipenv run", "bundle exec"],
  ...["python -m", "python3 -m"],
];

const FILES = words(`
  ls tree find fd cat head tail wc nl tac rev stat file du df diff cmp comm grep egrep fgrep rg sed awk jq sort uniq cut
  tr paste column fold tee xxd od hexdump strings base64 md5sum sha1sum sha256sum shasum mkdir touch cp mv rm rmdir ln
  chmod tar zip gzip gunzip zcat`);

const GIT = under(
  "git",
  `status, diff, log, show, blame, grep, shortlog, describe, reflog, rev-parse, rev-list, ls-files, ls-tree, cat-file,
  merge-base, show-ref, for-each-ref, check-ignore, diff-tree, add, commit, mv, rm, branch, switch, checkout, restore,
  reset, stash, merge, rebase, cherry-pick, revert, init, tag, remote -v, worktree list, submodule status,
  config --get, --version`,
);

const SCRIPTS = "run, test, start, build, lint, format, typecheck, check, dev, ls, list, why, pack, --version, -v";

const TOOLS = [
  ...under("playwright", "test"),
  ...under("next", "build, dev, lint"),
  ...words(`
    tsx ts-node tsc vue-tsc eslint prettier biome oxlint oxfmt stylelint standard xo markdownlint knip publint
    vitest jest mocha ava tap tape uvu jasmine karma tsd vite esbuild rollup webpack tsup tsdown babel swc terser
    typedoc jsdoc turbo nx gulp grunt rimraf mkdirp run-s run-p npm-run-all`),
];

const JAVASCRIPT = [
  ...under("npm", "run, run-script, test, t, start, ls, list, explain, pack, pkg get, --version, -v"),
  ...["pnpm", "yarn"].flatMap((manager) => under(manager, SCRIPTS)),
  ...under("bun", "run, test, build, --version"),
  ...under("deno", "test, check, fmt, lint, task, --version"),
  "node",
  ...TOOLS,
  // These fetch a package that is missing, so they are given only the names of known tools.
  ...["npx", "bunx"].flatMap((runner) => TOOLS.map((tool) => `${runner} ${tool}`)),
];

const PYTHON = [
  ...words("python python3 pytest unittest doctest venv py_compile compileall coverage tox ruff black isort flake8"),
  ...words("pylint mypy pyright sphinx-build PYTHONPATH="),
  ...["pip", "pip3"].flatMap((pip) => under(pip, "list, show, freeze, check, --version")),
  ...["source", "."].flatMap((source) => under(source, ".venv/bin/activate, venv/bin/activate")),
];

const COMPILED = [
  ...under("cargo", "build, check, test, run, bench, clippy, fmt, doc, clean, tree, metadata, nextest, --version"),
  ...under("go", "build, test, run, vet, fmt, generate, list, doc, version"),
  ...under("mvn", "compile, test, package, verify, clean"),
  ...under("gradle", "build, test, check, assemble, clean"),
  ...under("dotnet", "build, test, run, format, clean"),
  ...under("swift", "build, test"),
  ...under("mix", "compile, test, format"),
  ...words("make cmake ctest ninja meson just cc c++ gcc g++ clang clang++ clang-format rustc rustfmt gofmt"),
  ...words("golangci-lint javac java ruby rake rspec rubocop phpunit shellcheck shfmt"),
];

/** `./` stands for any program that is a file of the project, such as `./configure` or `scripts/test.sh`. */
export const allow: readonly string[] = [
  ...SHELL,
  ...WRAPPERS,
  ...FILES,
  ...GIT,
  ...JAVASCRIPT,
  ...PYTHON,
  ...COMPILED,
  "./",
];

/** What reaches the network or other people, even when a program of the project's own is the one that does it. */
export const ask: readonly string[] = [
  ...words("curl wget ssh scp sftp rsync nc ncat socat telnet ftp gh sudo doas su"),
  ...under("git", "push, pull, fetch, clone"),
  ...["npm", "pnpm", "yarn", "bun"].flatMap((manager) =>
    under(manager, "install, publish, run deploy, run release, run env"),
  ),
  ...["pip", "pip3"].flatMap((pip) => under(pip, "install, download")),
  ...["make", "just"].flatMap((runner) => under(runner, "install, deploy, publish, release")),
  ...["mvn", "mvnw"].flatMap((maven) => [`${maven} deploy`, `${maven} install`]),
  ...["gradle", "gradlew"].map((gradle) => `${gradle} publish`),
];

/** Force pushes, and each command by which the agent could answer for itself or change what gates it. */
export const deny: readonly string[] = [
  ...under("git push", "--force, --mirror"),
  ...["remit", "remit-gate"].flatMap((remit) =>
    under(remit, "approve, reject, keygen, hook, init, sync, decide, serve, inbox, mcp"),
  ),
];

/** Secrets, and the files by which Git runs programs of its own accord. */
export const except: readonly string[] = [
  "**/.env",
  "**/.env.{local,dev,development,test,testing,ci,qa,stage,staging,preview,prod,production,live}",
  "**/.env.{secret,secrets,keys,vault,bak,backup,old}",
  "**/.env.*.local",
  "**/?*.env",
  "**/.envrc",
  "**/.dev.vars",
  "**/*.{pem,key,p12,pfx,jks,keystore,tfstate}",
  "**/id_{rsa,dsa,ecdsa,ed25519}",
  "**/.{npmrc,pypirc,netrc,pgpass,git-credentials}",
  "**/{credentials,secrets}.{json,yaml,yml,toml}",
  "**/.{ssh,aws,gnupg,kube,git}",
];
