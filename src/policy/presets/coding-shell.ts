/** The lists of the coding preset's `shell` scope. What none of them names gets the scope's `else`. */

const words = (text: string) => text.trim().split(/\s+/);
const under = (program: string, commands: string) => commands.split(/,\s*/).map((command) => `${program} ${command}`);

const SHELL = words(`
  cd pushd popd pwd echo printf true false : test [ exit return break continue shift set export unset local declare
  read wait sleep seq date which type command uname whoami id nproc basename dirname realpath readlink expr`);

/** Each of these only runs another command, which is judged in its turn. */
const WRAPPERS = [
  ...words("env time timeout nice nohup xargs sh bash npx bunx cross-env shx concurrently c8 nyc"),
  ...["npm exec --", "pnpm exec", "yarn exec", "uv run", "poetry run", "pipenv run", "bundle exec"],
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
  reset, stash, merge, rebase, cherry-pick, revert, init, tag, remote -v, remote get-url, worktree list, submodule status,
  config --get, --version`,
);

const SCRIPTS = `run, test, start, build, lint, format, typecheck, check, dev, clean, compile, bench, coverage, watch,
  ls, list, why, pack, --version, -v`;

const JAVASCRIPT = [
  ...under("npm", "run, run-script, test, t, start, ls, list, explain, pack, pkg get, --version, -v"),
  ...["pnpm", "yarn"].flatMap((manager) => under(manager, SCRIPTS)),
  ...under("bun", "run, test, build, --version"),
  ...under("deno", "test, check, fmt, lint, task, bench, coverage, bundle, doc, --version"),
  ...under("playwright", "test"),
  ...["next", "nuxt", "astro", "vitepress", "vuepress"].flatMap((site) => under(site, "build, dev")),
  ...under("ng", "build, test, lint"),
  ...words("node tsx ts-node vite-node babel-node nodemon turbo nx gulp grunt wireit run-s run-p npm-run-all"),
  // Compilers and bundlers.
  ...words(`
    tsc tsgo vue-tsc svelte-check flow babel swc coffee vite esbuild rollup rolldown webpack rspack parcel browserify
    microbundle ncc tsup tsdown tshy unbuild bunchee pkgroll terser uglifyjs sass postcss tailwindcss api-extractor
    dts-bundle-generator obuild mkdist tsdx tsc-alias tsc-watch pkg-utils ts-scripts preconstruct bob buble brfs
    derequire react-scripts lessc cleancss svgo peggy nearleyc ts-to-zod pbjs pbts protoc wasm-pack`),
  // Linters, formatters and documentation.
  ...words(`
    eslint tslint jshint prettier biome oxlint oxfmt dprint stylelint standard semistandard ts-standard snazzy xo gts
    markdownlint markdownlint-cli2 remark cspell eclint evalmd knip depcheck madge dpdm publint attw size-limit
    alex textlint lockfile-lint editorconfig-checker secretlint sherif syncpack ts-prune es-check sort-package-json
    documentation jsdoc2md markdown-toc verb conventional-changelog commitlint type-coverage typedoc jsdoc doctoc auto-changelog npmignore`),
  // Test runners.
  ...words(`
    vitest jest mocha _mocha ava tap tape tap-spec uvu borp jasmine qunit karma lab nodeunit web-test-runner istanbul tsd
    tstyche dtslint vows expresso matcha mitata zora testem faucet tap-min tap-dot tap-arc covert lcov genhtml`),
  ...words("rimraf del del-cli premove mkdirp make-dir copyfiles cpy cpx ncp is-ci"),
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
  ...words("golangci-lint javac java perl php ruby rake rspec rubocop phpunit shellcheck shfmt"),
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
  ...words("aws gcloud az vercel netlify wrangler firebase twine gh-pages semantic-release release-it"),
  ...words("deploy.sh publish.sh release.sh"),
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
