/** The lists of the coding preset's `shell` scope. What none of them names gets the scope's `else`. */

const words = (text: string) => text.trim().split(/\s+/);
const under = (program: string, commands: string) => commands.split(/,\s*/).map((command) => `${program} ${command}`);

/** A bare colon would look like the end of a key, and keep the policy from its quickest reading. */
const SHELL = words(`
  cd pushd popd pwd echo printf true false ':' test [ exit return break continue shift set export unset local declare
  read wait sleep seq date which type command uname whoami id nproc basename dirname realpath readlink expr
  whereis yes arch getconf tty tput clear uptime free lscpu locale groups cal`);

/** Each of these only runs another command, which is judged in its turn. */
const WRAPPERS = [
  ...words("env time timeout gtimeout nice nohup stdbuf xargs sh bash npx bunx cross-env shx concurrently c8 nyc"),
  ...[
    "npm exec",
    "npm x",
    "bun x",
    "pnpm exec",
    "yarn exec",
    "uv run",
    "poetry run",
    "pipenv run",
    "pdm run",
    "bundle exec",
  ],
  ...["python -m", "python3 -m"],
];

const FILES = words(`
  ls tree find fd cat head tail wc nl tac rev stat file du df diff cmp comm grep egrep fgrep rg sed awk jq sort uniq cut
  tr paste column fold tee xxd od hexdump strings base64 md5sum sha1sum sha256sum shasum mkdir touch cp mv rm rmdir ln
  chmod tar zip gzip gunzip zcat expand less more cloc tokei cksum sha512sum sha224sum sha384sum b2sum base32 join fmt
  unexpand numfmt tsort iconv dos2unix unix2dos shuf truncate unlink bzip2 bunzip2 xz unxz`);

const GIT = under(
  "git",
  `status, diff, log, show, blame, grep, shortlog, describe, reflog, rev-parse, rev-list, ls-files, ls-tree, cat-file,
  merge-base, show-ref, for-each-ref, check-ignore, diff-tree, add, commit, mv, rm, branch, switch, checkout, restore,
  reset, stash, merge, rebase, cherry-pick, revert, init, tag, remote, worktree list, submodule status,
  config --get, --version, format-patch, range-diff, diff-index, name-rev, show-branch, count-objects, fsck,
  cherry, check-attr, whatchanged, bisect, clean -n, clean --dry-run, submodule summary, annotate, verify-commit,
  verify-tag, check-ref-format, version`,
);

const SCRIPTS = `run, test, start, build, lint, format, typecheck, check, dev, clean, compile, bench, coverage, watch,
  tests, e2e, fmt, fix, types, type-check, docs, generate, codegen, bundle, preview, serve, benchmark, validate, verify,
  ls, list, why, pack, --version, -v`;

const JAVASCRIPT = [
  ...under("npm", "run, run-script, test, t, start, stop, restart, pack"),
  ...under("npm", "ls, list, ll, explain, why, root, prefix, pkg get, --version, -v"),
  ...["pnpm", "yarn"].flatMap((manager) => under(manager, SCRIPTS)),
  ...["pnpm t", "pnpm root", "yarn node", "yarn workspaces list", "yarn workspaces info"],
  ...under("vp", "build, pack, dev, preview, test, check, lint, fmt"),
  ...under("bun", "run, test, build, --version"),
  ...under("deno", "run, test, check, fmt, lint, task, bench, coverage, bundle, doc, --version"),
  ...under("playwright", "test"),
  ...["next", "nuxt", "astro", "vitepress", "vuepress"].flatMap((site) => under(site, "build, dev")),
  ...["ng", "ember", "vue-cli-service", "stencil", "aegir", "rslib", "rsbuild"].flatMap((tool) =>
    under(tool, "build, test, lint"),
  ),
  ...["docusaurus", "gatsby", "storybook", "remix", "react-router", "nest", "nuxi"].map((tool) => `${tool} build`),
  ...["cypress run", "lerna run", "prisma generate", "prisma format", "prisma validate", "svelte-kit sync"],
  ...["drizzle-kit generate", "drizzle-kit check", "astro check", "next lint"],
  ...under("node-gyp", "build, rebuild, configure, clean"),
  ...words("node tsx ts-node vite-node babel-node nodemon turbo nx gulp grunt wireit run-s run-p npm-run-all"),
  "NODE_PATH=",
  ...words("npm-run-all2 esno jiti oxnode ts-node-dev jake hereby lint-staged"),
  // Compilers and bundlers.
  ...words(`
    tsc tsgo vue-tsc svelte-check flow babel swc coffee vite esbuild rollup rolldown webpack rspack parcel browserify
    microbundle ncc tsup tsdown tshy unbuild bunchee pkgroll terser uglifyjs sass postcss tailwindcss api-extractor
    dts-bundle-generator obuild mkdist tsdx tsc-alias tsc-watch pkg-utils ts-scripts preconstruct bob buble brfs
    derequire react-scripts lessc cleancss svgo peggy nearleyc ts-to-zod pbjs pbts protoc wasm-pack
    tspc ttsc tsify watchify webpack-cli esbuild-register bundt kcd-scripts unbundle sucrase regenerator cjs-to-esm
    google-closure-compiler minify html-minifier csso stylus node-sass autoprefixer pug handlebars mustache pegjs jison
    lezer-generator tree-sitter node-gyp-build prebuildify napi cmake-js asc wasm-opt wat2wasm graphql-codegen
    openapi-typescript json2ts downlevel-dts typescript-json-schema api-documenter rollup-plugin-dts gen-esm-wrapper
    svelte-package eleventy genversion exorcist flow-remove-types flow-copy-source rescript bsb spago brunch tsb
    ts-add-js-extension tsconfig-to-dual-package fix-esm-import-path dts-gen dts-bundle dts-buddy tsc-multi ts-bridge
    tscpaths resolve-tspaths tsc-esm-fix tsc-silent dtsgen dts-generator ngc ng-packagr packemon nanobundle tsbb lebab
    traceur lsc cake yuicompressor jsmin uglifycss lightningcss unocss svgr ascjs browser-pack umd r.js
    ts-json-schema-generator typechain relay-compiler flatc thrift antlr4
    uglify-js esm2cjs bundle-collapser webpack-dev-server webpack-bundle-analyzer zshy`),
  // Linters, formatters and documentation.
  ...words(`
    eslint tslint jshint prettier biome oxlint oxfmt dprint stylelint standard semistandard ts-standard snazzy xo gts
    markdownlint markdownlint-cli2 remark cspell eclint evalmd knip depcheck madge dpdm publint attw size-limit
    alex textlint lockfile-lint editorconfig-checker secretlint sherif syncpack ts-prune es-check sort-package-json
    documentation jsdoc2md markdown-toc verb conventional-changelog commitlint type-coverage typedoc jsdoc doctoc auto-changelog npmignore
    jscs jslint eslint_d neostandard standardx prettier-standard prettier-eslint rome htmlhint html-validate jsonlint
    ec markdown-link-check dependency-check depcruise jscpd license-checker licensee npmPkgJsonLint fixpack bundlesize
    bundlewatch are-the-types-wrong check-dts tsc-files ls-lint esdoc docco dox jsdoc-to-markdown marked marked-man
    coffeelint pretty-quick prettier-check typings-checker template-oss-check eslint-doc-generator
    markdown-magic embedme tsdoc-markdown gzip-size pkg-size package-check ts-unused-exports unimported skott
    installed-check check-engines prettier-package-json write-good proselint yuidoc apidoc compodoc docdown plato
    eslint-config-prettier ember-template-lint lit-analyzer sass-lint csslint pug-lint solhint`),
  // Test runners.
  ...words(`
    vitest jest mocha _mocha ava tap tape tap-spec uvu borp jasmine qunit karma lab nodeunit web-test-runner istanbul tsd
    tstyche dtslint vows expresso matcha mitata zora testem faucet tap-min tap-dot tap-arc covert lcov genhtml
    ts-mocha ts-jest brittle baretest test262-harness teenytest tap-nyc tap-summary tap-parser tapes nodeunit-x wtr
    cucumber-js testcafe stryker jasmine-node mochify electron-mocha codeceptjs poku tinybench rstest ospec oletus
    tap-mocha-reporter tap-out tap-diff tap-difflet tap-junit tap-xunit tap-bail tape-run browser-run smokestack
    mocha-phantomjs mocha-chrome mocha-headless-chrome playwright-test polendina jasmine-browser-runner jscoverage`),
  ...words(
    "rimraf del del-cli premove mkdirp make-dir copyfiles cpy cpx cpr ncp is-ci in-publish not-in-publish replace-in-file",
  ),
];

const PYTHON = [
  ...words("python python3 pytest unittest doctest venv py_compile compileall coverage tox ruff black isort flake8"),
  ...words("pylint mypy pyright sphinx-build PYTHONPATH= DJANGO_SETTINGS_MODULE="),
  ...words(`
    py.test nose2 nox behave basedpyright ty pyrefly pytype pyflakes pycodestyle pydocstyle autopep8 autoflake yapf
    pyupgrade bandit vulture radon codespell yamllint sqlfluff pdoc cython json.tool virtualenv`),
  ...under("uv", "build, venv, tree, version, pip list, pip show, pip freeze, pip check, --version"),
  ...under("poetry", "build, check, show, env info, --version"),
  ...[
    "python -m build",
    "python3 -m build",
    "pre-commit run",
    "mkdocs build",
    "hatch build",
    "hatch test",
    "hatch fmt",
    "maturin build",
    "maturin develop",
  ],
  ...["pip", "pip3"].flatMap((pip) => under(pip, "list, show, freeze, check, --version")),
  ...["source", "."].flatMap((source) => under(source, ".venv/bin/activate, venv/bin/activate")),
];

const COMPILED = [
  ...under("cargo", "build, check, test, run, bench, clippy, fmt, doc, clean, tree, metadata, nextest, --version"),
  ...under("cargo", "b, c, t, r, fix, expand, llvm-cov, tarpaulin, insta, miri, machete, new, init, version, -V"),
  ...["rustup show", "mdbook build", "mdbook test", "zig build", "zig test", "zig fmt"],
  ...under("go", "build, test, run, vet, fmt, generate, list, doc, version, env, fix, work use"),
  ...under("go", "mod init, mod tidy, mod verify, mod graph, mod why, mod edit, tool cover"),
  ...["bazel", "bazelisk"].flatMap((bazel) => under(bazel, "build, test, query")),
  ...under("sbt", "compile, test"),
  ...under("bundle", "check, list, show, --version"),
  ...under("terraform", "fmt, validate"),
  ...under("rails", "test, routes"),
  ...under("gem", "build, list"),
  ...["dart", "flutter"].flatMap((tool) => under(tool, "test, analyze, format")),
  ...["cabal", "stack", "dune"].flatMap((tool) => under(tool, "build, test")),
  ...under("dotnet", "build, test, run, format, clean"),
  ...under("swift", "build, test"),
  ...under("mix", "compile, test, format, credo, dialyzer"),
  ...under("rebar3", "compile, eunit, ct"),
  ...under("gleam", "build, test, check, format"),
  ...under("crystal", "build, spec"),
  ...["lein test", "elm make", "hardhat compile", "hardhat test", "helm lint", "jekyll build"],
  ...words(
    "mvn gradle make cmake ctest ninja meson just cc c++ gcc g++ clang clang++ clang-format rustc rustfmt gofmt",
  ),
  ...words("golangci-lint javac java perl php ruby rake rspec rubocop phpunit shellcheck shfmt"),
  ...words(`
    rustdoc goimports gofumpt staticcheck revive gosec errcheck ant javadoc javap kotlinc ktlint gmake autoreconf autoconf
    automake clang-tidy cppcheck gcov gcovr doxygen nm objdump readelf size pkg-config standardrb srb steep yard reek
    brakeman cucumber phpstan psalm phpcs php-cs-fixer swiftlint swiftformat hadolint actionlint taplo typos bats
    scalac scalafmt hlint ormolu fourmolu ocamlformat luacheck stylua elm-format elm-test detekt cpplint`),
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
  ...words(
    "aws gcloud az vercel netlify wrangler firebase twine gh-pages semantic-release release-it coveralls codecov",
  ),
  ...words("deploy.sh publish.sh release.sh"),
  ...under("git", "push, pull, fetch, clone"),
  ...["npm", "pnpm", "yarn", "bun"].flatMap((manager) =>
    under(manager, "install, publish, run deploy, run release, run publish, run env"),
  ),
  ...["pip", "pip3"].flatMap((pip) => under(pip, "install, download")),
  ...["make", "just"].flatMap((runner) => under(runner, "install, deploy, publish, release")),
  ...["node --run", "deno task"].flatMap((runner) => under(runner, "deploy, release, publish")),
  ...["cmake --target install", "sbt publish", "ninja install", "meson install", "rake release", "rake install"],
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
  "**/.env.*",
  "**/.env{-,_,~}*",
  "**/?*.env",
  "**/.envrc",
  "**/.dev.vars",
  "**/*.{pem,key,p12,pfx,jks,keystore,tfstate}",
  "**/id_{rsa,dsa,ecdsa,ed25519}",
  "**/.{npmrc,pypirc,netrc,pgpass,git-credentials}",
  "**/{credentials,secrets}.{json,yaml,yml,toml}",
  "**/.{ssh,aws,gnupg,kube,git}",
];

/** Templates, which list the names of secrets without their values. */
export const spare: readonly string[] = [
  ...words("example sample template tpl dist schema local.example test.example").map((kind) => `.env.${kind}`),
  ...words("example.env sample.env template.env .env-example .env-sample .env_example"),
];
