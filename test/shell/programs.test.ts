// Lines that a program reads in another way than their words suggest, each kind beside ordinary lines that must pass.
import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { allow, except } from "../../src/policy/presets/coding-shell.ts";
import { scratchEnv } from "../support/cli.ts";
import { judgeWith, lines } from "./judge.ts";
import { project } from "./project.ts";

const { judge } = project({ "node_modules/.bin/stranger": "" });
const passes = lines(judge, "allow");
const refused = lines(judge, "else");
const asks = lines(judge, "needs_approval");
const denied = lines(judge, "deny");

describe("a flag that the table lacks may take the next word", () => {
  refused`
    rg --dfa-size-limit 1M KEY
    rg --max-filesize 1M KEY
    rg --context-separator --files KEY conf
    grep -r --context 2 KEY
    grep -r --binary-f text KEY
    git grep --untracked --threads 1 KEY
    sed -l p '1e id' list
    sed --line-len p '1e id' list
    sed -lep '1e id' list
    sed -l -ep '1e id' list
    sed -l --expression=p '1e id' list
    sed -l --expr=p '1e id' list
    rg --context-separator -eKEY src
    diff -rN -L --exclude=.env new app
    diff -rN -Lx.env new app
    tar cf - -L --exclude=.env app
    jq -n --argfile a list env
    cp new/settings.json .claude --sparse always
    npm --logl test exec stranger
    npm -sm test exec stranger
    pnpm --filt test exec id
    echo code | node --title x
    echo code | python3 --check-hash-based-pycs always
    node --title x < list
    echo code > >(node --title x)
    echo code | perl -iv
    echo code | { ls < list; ls | wc; node --title x; }
    { node --title x; } < list
  `;
  denied`
    shuf -zzzzzzzzzopolicy.json list
    tar cbf 20 policy.json src
  `;
  passes`
    rg --max-filesize 1M KEY src
    rg -n --pcre2 --column KEY src
    grep -r --context 2 KEY src
    grep -3 KEY list
    grep -rn3 --include='*.ts' KEY .
    rg --unlisted --glob='*.ts' KEY src
    rg --unlisted --glob='*.ts' --regexp=KEY src
    sed --debug --expression=p list
    diff -ruN --exclude=.env new app
    diff -qr -x .env new app
    tar -czf a.tgz -p --exclude=.env app
    tar --exclude-vcs --exclude=.env -czf a.tgz app
    gcc -Wall -Isrc -O2 -DA -Wextra -Lsrc -g -DB -pg -Inew -O0 -DC -g3 -DD -pipe -DE a.c
    jq -Mc --tab . list
    cp list -v src
    git rm -r --cached .
    git restore -q --staged .
    node --unlisted src/a.ts | head
    cat list | node --no-warnings src/a.ts
    ls | head; wc < list; node --unlisted src/a.ts
    sed --follow-symlinks -i s/a/b/ list
    uv run --python=3.12 --directory=src pytest
  `;

  test("a cluster too long to take apart is refused", () => {
    expect([60, 70].map((count) => judge(`shuf -${"z".repeat(count)} list`).verdict)).toEqual(["allow", "else"]);
  });
});

describe("flags that end at the first operand", () => {
  refused`
    awk 'BEGIN{system("id")}' -e 1
    awk -b 'BEGIN{system("id")}' -e 1
    awk -N 'BEGIN{system("id")}' -e 1
    awk '{print}' -F .env
    sed 'w x' -e p
  `;
  passes`
    awk -F: -v n=1 'NR>n {print $2}' list
    sed -e p list -e p
  `;
});

describe("GNU's sed takes an empty word after -i for its script", () => {
  refused`sed -n -i '' conf/secrets.json`;
  denied`mkdir a; sed -n -i '' a/../policy.json`;
  passes`
    sed -i '' 's/a/b/g' list
    sed -i '' '/gone/d' list
  `;
});

describe("a flag that is taken back", () => {
  refused`
    git config --get --no-get core.fsmonitor id
    git rm --cached --no-cached -r .
    git rm --cached --no-cach -r .
    rg --files --json KEY conf
    rg --files -c KEY conf
    npm -v false config set a=b
    npm --version --no-version version major
  `;
  passes`
    git diff --cached --no-color --no-ext-diff
    npm -v && git --version
  `;
});

describe("filters that do not narrow a search", () => {
  refused`
    grep -r --include='*.ts' --inc='*' KEY .
    grep -r --exclude-from=list --include='*.ts' KEY .
    tar cf - app --exclude=.env
    tar cf - --anchored --exclude=.env app
    rg --iglob '*' KEY app
    rg -g '#/a.ts' KEY
    rg -g '{conf/*,a}' KEY
  `;
  passes`
    grep -rn --color=never --exclude-dir=dist --include='*.ts' KEY .
    tar -czf a.tgz --exclude=.env app
    rg -g 'src/**/*.{ts,tsx}' -g '!dist' KEY
    rg -g '!dist' KEY app
  `;
});

describe("what ripgrep passes over", () => {
  const ignoring = { ".gitignore": ".env\nsecrets.json\n" };

  test.each([
    ["rg KEY app", {}, "allow"],
    ["rg KEY app", { ".ignore": "!.env" }, "else"],
    ["rg KEY app", { "app/.gitignore": "!.env" }, "else"],
    ["rg KEY app", { ...ignoring, "app/.rgignore": "!.env" }, "else"],
    ["echo '!.env' > .ignore; rg KEY app", {}, "else"],
    ["cp -r new/. app; rg KEY app", { "new/.ignore": "!.env" }, "else"],
    ["rg --ignore-file list KEY app", {}, "else"],
    ["rg KEY app", { ".gitignore": "dist\n!keep", ".ignore": "vendor" }, "allow"],
    ["cat .gitignore && rg KEY app", {}, "allow"],
    ["sed -n 1p .gitignore; rg KEY", ignoring, "allow"],
    ["sed -i 1d .gitignore; rg KEY", ignoring, "else"],
    ["cat list > .gitignore; rg KEY", ignoring, "else"],
    ["rm .gitignore; cat list; rg KEY", ignoring, "else"],
    ["cat .gitignore && git add .", ignoring, "allow"],
    ["rg KEY", {}, "else"],
    ["rg KEY", ignoring, "allow"],
    ["rg --hidden -t ts -g '!dist' KEY", ignoring, "allow"],
    ["rg -u KEY", ignoring, "else"],
    ["rg --no-ignore-vcs KEY", ignoring, "else"],
    ["rg --no-ignore-parent KEY conf", ignoring, "else"],
    ["rg -g '*.json' KEY", ignoring, "else"],
    ["rg KEY conf", { ".gitignore": "conf" }, "else"],
    ["rg KEY", { ".gitignore": "conf" }, "allow"],
    ["git stash; rg KEY", ignoring, "else"],
    ["git init conf; rg KEY", ignoring, "else"],
    ["git rm -f '*ignore'; git add .", ignoring, "else"],
  ])("%s, with %j: %s", (line, files, verdict) => expect(project(files).judge(line).verdict).toBe(verdict));

  test("outside a repository, it ignores nothing", () => {
    const loose = project(ignoring, { repository: false }).judge;
    expect(["rg KEY", "rg KEY app"].map((line) => loose(line).verdict)).toEqual(["else", "allow"]);
  });

  test("a hidden file that Git tracks is no bar", () => {
    const { cwd, judge } = project({ ".gitignore": `${ignoring[".gitignore"]}!.npmrc`, ".npmrc": "" });
    const before = judge("rg KEY").verdict;
    execFileSync("git", ["add", ".npmrc"], { cwd, env: scratchEnv() });
    expect([before, judge("rg KEY").verdict]).toEqual(["else", "allow"]);
  });
});

test("a search that follows links goes through the folders that they lead to", () => {
  const { cwd, judge } = project();
  symlinkSync("../conf", join(cwd, "new/link"));
  symlinkSync(".", join(cwd, "src/loop"));
  const verdicts = (...all) => [...new Set(all.map((line) => judge(line).verdict))];
  expect(verdicts("grep -R KEY new", "rg -L KEY new", "diff -rN new src", "zip -r a.zip new")).toEqual(["else"]);
  expect(verdicts("grep -r KEY new", "grep -R KEY src")).toEqual(["allow"]);
});

describe("patterns that the program expands", () => {
  refused`
    git rm '*ttings.json'
    git rm *ttings.json
    git rm 'polic\y.json'
    git checkout HEAD -- '*ttings.json'
    git grep --untracked KEY -- 'app/*'
    git grep --untracked KEY :/
    rimraf -g '**/settings.json'
    del-cli '@(policy).json'
    shx cat '.en*'
    shx ln -sf list 'pol*'
    shx cat '{list,.env}'
    eslint '{list,.env}'
    tar cf - '\056env'
  `;
  denied`rimraf -g '{.claude,dist}'`;
  passes`
    git checkout -- '*.ts'
    git restore 'src/[id]/page.tsx' 'src/(auth)/a.ts'
    git grep --untracked KEY -- '*.ts'
    rimraf '{dist,lib}' '*.tsbuildinfo' '**/*.log'
    shx cp -r 'src/**/*.ts' dist
    prettier --write '**/*.{js,json,yml}'
    rm '*.json'
  `;
});

describe("files that are not named", () => {
  refused`
    zcat -rf app
    perl -p a.pl '.env '
    fd -C .. .
    strings @list
    nm @list
    gcc @list a.c
    gcc -Wl,@list a.c
    python3 -X pycache_prefix=../x a.py
    python3 -m venv --clear .
  `;
  denied`
    gzip -df policy.json-gz
    gunzip -f policy.json_z
    chmod 000 .claude
    ncp new .claude
    cpy new/settings.json .claude --flat
    uv venv --clear .claude
    pytest --basetemp=.claude
    cargo clean --target-dir .claude
  `;
  passes`
    git diff main app
    cd src && git diff main ..
    chmod 755 src configure
    copyfiles -u 1 'src/**/*.css' dist
    python3 -m venv --clear .venv
  `;

  test("git diff compares whole folders outside a repository, or by a path that leaves it", () => {
    const { cwd, judge } = project();
    const loose = project({}, { repository: false }).judge;
    const around = `../${cwd.split("/").at(-1)}`;
    const found = [loose("git diff new app"), judge(`git diff new ${around}/app`), loose("git diff new src")];
    expect(found.map(({ verdict }) => verdict)).toEqual(["else", "else", "allow"]);
    expect(judge(`git diff main -- ${cwd}/app`).verdict).toBe("allow");
  });

  test("without a cwd, a reader's bare word is a file that cannot be known", () => {
    const nowhere = judgeWith({ allow, paths: { under: ["/srv/app"], except } }, { cwd: undefined });
    expect(["shuf id_rsa", "fmt id_rsa", "join a id_rsa"].filter((line) => nowhere(line).verdict !== "else")).toEqual(
      [],
    );
  });
});

describe("a folder that a tool may empty before it writes there", () => {
  denied`
    deno doc --html --output=.claude src/a.ts
    uv build --clear -o .claude
    vite build --outDir .claude --emptyOutDir
    npm run build -- --out-dir .claude
    uv venv -c .claude
  `;
  passes`
    tsc --outDir .
    vite build --outDir app
    ls -d .claude
    eslint .claude
  `;
});

describe("a glob that finds a verb", () => {
  refused`
    touch add; git remote ad[d] x y
    touch drop; git stash dro?
    touch drop; git stash dro[.p]
  `;
  passes`
    git stash push src/*.ts
    go vet . && go run *.go
  `;

  test("is refused if such a file is there already", () => {
    expect(project({ drop: "" }).judge("git stash d*").verdict).toBe("else");
  });
});

describe("words that run something else", () => {
  refused`
    deno run -A 'data:,Deno.exit()'
    deno run -A --seed 1 'data:,Deno.exit()'
    deno test --preload='data:,Deno.exit()'
    coverage run -m timeit 'import os'
    npm --cwd exec test
    npm --dir exec run x
    bun run -r ./src/a.ts sh -c 'docker ps'
    bun run -s x -e 1
    bun run -e 1
    bun run --print=1
    echo code | bun run -
    echo code | bun run --unlisted x -
    bun run --parallel build 'docker ps'
    uv venv -p id
    uv pip list --python=id
    uv run --python /usr/bin/id pytest
    rustc -gClinker=id a.rs
    rustc -C link-args='-wrapper id' a.rs
    make CFLAGS=-wrapper LDFLAGS=id
    bash egrep -r KEY .
    git bisect view git -c alias.x=!id x
    git remote -v show origin
    git switch --orphan x
    node --test --test-reporter=data:text/javascript,1
    node --import ' DATA:text/javascript,1' src/a.ts
    perl '-w -esystem"id"' a.pl
    perl -p a.pl 'id|'
    npm test -script-shell=id
    npm test -script-sh id
    npm test --no-script-shell=id
    npm exec tsc --script-shell=id
    npx --script-shell=id tsc
    npm pack someone/repo
    pnpm test --config.scriptShell=id
    pnpm watch docker ps
    yarn run stranger x
    bun run stranger x
    bun run sh -c 'docker ps'
    deno task --eval id
    deno test https://example.com/a.ts
    concurrently --teardown='docker ps' ls
    uv run --with=requests pytest
    xargs --process-slot-var=PATH echo
    cmake -B build -DCMAKE_C_COMPILER=id
    ctest --build-and-test . b --test-command id
    gcc -Wl,-plugin=x a.c
    go build -ldflags=-extld=id .
    rustc -C linker=id a.rs
    java -XX:OnError=id -jar a.jar
    tox exec -- id
    nx exec -- id
    meson devenv id
    bazel test --run_under=id //...
    cloc --extract-with=id a.zip
    date 010100002030
  `;
  asks`
    bun run curl example.com
    npm run --filter deploy
    node --run deploy
    deno task deploy
    cmake --build build -t install
  `;
  denied`
    git bisect view git push -f
    bun run rm -rf .claude
    yarn run rimraf .claude
  `;
  passes`
    chmod +x configure && bash configure
    bash build.sh
    git remote
    npm run build -ws
    npm exec tsc -- --noEmit
    npm pack --dry-run --pack-destination dist
    pnpm watch
    yarn run tsc -p .
    bun run test src
    bun run watch
    bun run build
    bun run sync
    npm run data:load
    coverage run --branch -m pytest -x
    bun run --bun dev -p 3000
    uv pip list -p .venv/bin/python
    rustc -C link-arg=-s a.rs
    make CFLAGS=-O2
    yarn run stranger
    npm test -- --config.a=1
    gcc -Wl,-rpath,@loader_path a.c
    deno task test
    cmake -B build -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_C_COMPILER_LAUNCHER=ccache
    go build -ldflags '-extldflags -static' .
    tox -e py311
    date -r 1700000000 +%F
  `;

  test("an entry covers such a word only by naming it", () => {
    const named = project({}, { entries: ["gcc @flags.txt"] }).judge;
    expect(["gcc a.c @flags.txt", "gcc a.c @list"].map((line) => named(line).verdict)).toEqual(["allow", "else"]);
  });
});

test("a script that GNU's sed would take for a file passes only if there is surely no such file", () => {
  const { cwd, judge } = project();
  symlinkSync(Buffer.from([0xff]), join(cwd, "p"));
  symlinkSync("d", join(cwd, "d"));
  const verdicts = ["p", "d", "x", `s/a/${"b".repeat(300)}/`, `s#a#${"b".repeat(300)}#`].map(
    (script) => judge(`sed -i '' '${script}' list`).verdict,
  );
  expect(verdicts).toEqual(["deny", "deny", "allow", "allow", "allow"]);
});
