// Lines whose verdict rests on one small condition. Mutation testing showed that no other test held these.
import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { allow, except } from "../../src/policy/presets/coding-shell.ts";
import { scratchEnv } from "../support/cli.ts";
import { judgeWith, lines } from "./judge.ts";
import { project } from "./project.ts";

const FILES = ["node_modules/.bin/vercel", "node_modules/.bin/linkinator", "asettings.json", "add", "odd/!a.pem"];
const LINKS = { "to-conf/link": "../conf", "to-app/link": "../app", "twice/link": "../to-conf", "one/link": "../.env" };

const { cwd, judge } = project(
  Object.fromEntries([...FILES, ...Object.keys(LINKS).map((link) => `${link}-beside`)].map((file) => [file, ""])),
  { entries: ["find -exec"] },
);
for (const [link, target] of Object.entries(LINKS)) symlinkSync(target, join(cwd, link));
const [passes, refused, asks, denied] = ["allow", "else", "needs_approval", "deny"].map((each) => lines(judge, each));

describe("flags", () => {
  refused`
    sort -Xnk .env
    shx head --unlisted -n '.en*'
    git rm --unlisted --cached -r .
    awk --unlisted '{print}' list
    jq -n --arg a . env
    sed -i=.bak p list
    tar app/.env
    tar c src -f ../a.tar
    npm ls -gs
    npm test ---script-shell id
    find src -exec grep -e {} .env \;
    python3 -m pytest ';' --pastebin=all
    .venv/bin/python3.12 -c 1
  `;
  denied`
    ln -sfh list .claude
    vite build --assets-out .claude
    vite build --outDir to-conf/link/../.claude
    ./remit.js approve
  `;
  passes`
    sort --out=a list
    ls | node --version
    rg --files src
    rg -l KEY src
  `;
});

describe("operands", () => {
  refused`
    eslint '!.env'
    vitest a=data:,1
    uv venv -p ipython
    uv venv -p python-config
    pnpm a.b:c
    git remote a?d x y
    cp l*
    awk '{print>"x"}/a/' list
  `;
  denied`eslint .env,policy.json`;
  passes`
    git -C src add ../list
    node my-script.js
    ls *.json
  `;
});

describe("a script that may be a program", () => {
  refused`
    bun run dd
    bun run --unlisted x dd
    bun run watch docker-compose
    bun run sync -f.x
    yarn run linkinator --recurse
  `;
  asks`
    yarn run vercel
    bun run rsync
  `;
  denied`bun run remit approve`;
  passes`
    yarn run dd
    bun run build dd
    bun run watch --verbose
  `;
});

describe("builtins", () => {
  refused`
    eval 'ls⏎ls'
    set -f-e
    cd a-P src
    cd -Pe src
    declare a="$X"
    f=list; declare f; cat "$f"
    shift 1 2; cd src⏎cat ../list
    f=list; ls || { f=.env; exit 1x; }; cat $f
    f=list; ls || { f=.env; exit x1; }; cat $f
  `;

  test("the shell may outlive the text of an eval without having run it", () => {
    const evaluating = project({}, { entries: ["eval"] }).judge;
    const all = ["eval 'cd src' && cat ../list", "eval 'cd src'; cat ../list", "eval 'ls\nls'"];
    expect(all.map((line) => evaluating(line).verdict)).toEqual(["allow", "else", "else"]);
  });
});

describe("syntax", () => {
  refused`
    ls &;
    a=x; ab=.env; cat $a\⏎\⏎b
    echo {ab["ww"]}</dev/null
    echo 1\⏎2>/dev/null
    echo $(case a in b) ;; (esac) ;; esac)
    echo $(cat <<E && ls⏎E⏎)
    echo $({ cat <<E⏎E⏎} && ls)
    echo $(ls; ls; cat <<E⏎E⏎)
    echo "§{x:-$a""b}"
    echo a > $'list\00'
    echo a > $'list\x0'
    echo a > $'list\x00'
    f=list; cat "§{f#*i*}"
    echo a > $'list\0'
    echo a 2147483648>list
    echo $({ cat <<E⏎E⏎})
    echo $(cat <<E⏎E)
    echo {a,b}"x§{v:-"a"}"
    a=list; ab=.env; cat {$a,}b
    g=.env⏎cat <<E; g=list⏎$(ls)⏎E⏎cat $g
    command declare f=*; cat "$f"
    command declare f=a:~; cat "$f"
    FOO=testcafe npm test
  `;

  test.each(["exec < list", "eval 'exec < list'"])("input stays redirected after %s", (start) => {
    const redirecting = project({}, { entries: ["exec", "eval"] }).judge;
    const verdicts = ["node x", "node --title x"].map((end) => redirecting(`${start}; ${end}`).verdict);
    expect(verdicts).toEqual(["allow", "else"]);
  });
});

describe("entries", () => {
  const spec = {
    allow: ["timeout 5 npm run", "env npm run", "make CC=id", "mytool"],
    deny: ["MyTool wipe", "'oth'er wipe", "PURGE", "mytool --set=a=b"],
  };
  const listed = judgeWith(spec, { cwd });
  lines(listed, "else")`
    timeout 9 npm run 5
    env -i npm run
    CC=id make CC=id
  `;
  lines(listed, "deny")`
    mytool wipe
    other wipe
    purge
    mytool --set=a=b
  `;
});

describe("searches and staging", () => {
  refused`
    rg --hidden KEY app
    rg -g '.en*' KEY src
    rg -g '*.ts' -g '[s]ecrets.json' KEY conf
    grep -r --include='*.ts' --include='!*' KEY odd
    grep -r KEY conf --include secrets.j*
    grep -r --exclude=a --exclude='secrets.json|x' KEY conf
    grep -R --unlisted=1 KEY to-conf
    grep -R KEY twice
    rg -L --hidden KEY to-app
  `;
  passes`rg -g '!.env' KEY src`;

  test.each([
    ["rg KEY src", { ".ignore": "!.keys/", "src/.keys/a.pem": "" }],
    ["rg KEY conf", { ".gitignore": "secrets.json/" }],
    ["rg --hidden KEY app", { ".gitignore": ".env/" }],
    ["git add app", { ".gitignore": ".env/" }],
    ["git add .", { ".gitignore": "/.env\nsecrets.json\napp\n!app/" }],
    ["rg -L KEY src", { ".gitignore": "/conf/secrets.json" }],
  ])("%s is refused with %j", (line, files) => {
    const { cwd, judge } = project(files);
    symlinkSync("../conf", join(cwd, "src/link"));
    expect(judge(line).verdict).toBe("else");
  });

  test("a tracked secret is passed over only if it is hidden, and the search skips hidden files", () => {
    const { cwd, judge } = project();
    execFileSync("git", ["add", "conf", "app"], { cwd, env: scratchEnv() });
    expect(["rg KEY conf", "rg --hidden KEY app"].map((line) => judge(line).verdict)).toEqual(["else", "else"]);
  });
});

describe("patterns that the program expands", () => {
  refused`
    shx cat 'one/l*'
    rimraf 'src/**/../policy.json'
    git add 'src/*/../../a*'
    rimraf '.claude/set+(t)ings.json'
    rm asettings.json; git rm *settings.json
    git rm *[!a]settings.json
  `;
  passes`git rm *settings.json`;
});

test("git diff compares whole folders by a glob, or by a full path outside its repository", () => {
  const { cwd, judge } = project({}, { repository: false });
  execFileSync("git", ["init", "-q", "src"], { cwd, env: scratchEnv() });
  const all = ["git diff [an][pe]?", `git -C src diff . ${cwd}/app`, "git diff app"];
  expect(all.map((line) => judge(line).verdict)).toEqual(["else", "else", "allow"]);
});

describe("where the disk cannot be seen", () => {
  const paths = { under: ["/srv/app"], except: [...except, "config/private/**"], resolve: false };
  const spec = { allow, deny: ["git --force"], paths };
  const blind = judgeWith(spec, { cwd: "/srv/app", ownFiles: ["/srv/app/own/policy.json"] });
  lines(blind, "else")`
    git diff src /srv/app/config
    git diff src ../app/config
    git rm '*licy.json'
    git status *rce
  `;
  lines(blind, "allow")`
    git diff main config
    git rm '*.ts'
  `;
  lines(judgeWith(spec, { cwd: undefined }), "else")`sort /srv/app/a -o out`;
});
