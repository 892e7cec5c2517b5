import { describe, expect, test } from "vitest";
import { shellEntryProblem } from "../../src/core/shell/entry-text.ts";
import { judgeWith, lines } from "./judge.ts";

const cwd = "/srv/app";
const paths = { under: [cwd], resolve: false };

describe("an entry that names a flag, a variable or a wrapped command", () => {
  const allow = [
    ...["find -delete", "find -exec", "echo", "git branch -d", "git -c color.ui=false log", "git config user.name"],
    ...["node --version", "PATH=./bin npm test", "FOO= make", "BAR=", "timeout 5 npm run", "python -m pytest", "bin/"],
    ...["rm tmp", "fd -x", "sh", "BAZ= tools/", "sudo -u postgres", "frob"],
  ];
  const judge = judgeWith({ allow, paths }, { cwd });
  lines(judge, "allow")`
    find tmp -name x -delete
    find . -exec echo {} +
    git branch --delete x
    git -c color.ui=false log
    git config user.name Ada
    PATH=./bin npm test
    FOO=x BAR=y make
    timeout 5 npm run build
    python -m pytest -q
    bin/tool a.txt
  `;
  lines(judge, "else")`
    find /tmp -delete
    find . -exec rm {} +
    find . -exec echo \; -fprint /tmp/x
    find . -exec git branch -d + -D x \;
    fd -x sh -c 'echo {.}'
    rm -r tmp
    git branch -D x
    git -c core.pager=x log
    git config core.pager x
    node a.js --version
    PATH=./other npm test
    FOO=./x npm test
    FOO=/etc make
    timeout 5 npm publish
    timeout 9 npm run build
    BAZ=./x make
    FROB=x make
    sudo -u postgres postgres
    python -m pip install x
    python a.py -m pytest
    bin/../tool
    other/tool
    b./in/tool
    bin/tool /etc/passwd
  `;
});

describe("a deny entry with a cluster, a value, quotes or a wrapped command", () => {
  const deny = [
    "rm -rf",
    "mytool --env prod",
    "mytool --mode=wipe",
    `mytool 'a b' "c d"`,
    "command ls -R",
    "git push origin main",
  ];
  const judge = judgeWith({ allow: ["rm", "mytool", "command", "ls"], deny, paths }, { cwd });
  lines(judge, "deny")`
    rm -f a -r
    mytool --env=prod
    mytool --mode=wipe
    mytool --mode wipe a
    mytool "a b" 'c d'
    command ls -R
    git push origin dev main
  `;
  lines(judge, "allow")`
    rm -r a
    mytool --mode=keep
    mytool --mode keep
    mytool a b c d
    command ls
  `;
});

describe("without paths", () => {
  const judge = judgeWith({ allow: ["ls", "cat", "echo", "grep", "cd", "git push", "mytool"] }, { cwd });
  lines(judge, "allow")`
    ls -la | grep a.txt 2>/dev/null
    git push origin feature/x
    mytool build 1.2.3
  `;
  lines(judge, "else")`
    cat a
    ls *
    cd src
    echo hi > a
    mytool a.txt
    mytool src/a
  `;
});

test.each([
  ["cat < /dev/tcp/example.com/80", { under: ["/"] }],
  ["cat src/id*", { except: ["**/id_[rd]sa"] }],
  ["cat a*/b", { except: ["**/a*.d/b"] }],
  ["cat a*/b", { except: ["**/*.d-old/b"] }],
  [`mytool /etc/${"a/".repeat(200)}`, {}],
])("line %# is refused, whatever else its paths admit", (line, changes) => {
  expect(judgeWith({ allow: ["cat", "mytool"], paths: { ...paths, ...changes } }, { cwd })(line).verdict).toBe("else");
});

test("empty lists allow nothing", () => {
  expect(judgeWith({}, { cwd })("ls").verdict).toBe("else");
});

test.each([[""], [" \n"], [7], [null], ["ls\r"], ["ls \0"], ["echo \uFDD0"]])("%j is refused", (value) => {
  expect(judgeWith({ allow: ["ls", "echo"] }, { cwd })(value).verdict).toBe("else");
});

test("an else of deny beats a match in ask, wherever each stands", () => {
  const judge = judgeWith({ allow: ["ls"], ask: ["git push"] }, { cwd, otherwise: "deny" });
  expect(judge("ls; git push").verdict).toBe("needs_approval");
  expect(judge("git push origin main").verdict).toBe("needs_approval");
  expect(judge("git push; touch x").verdict).toBe("else");
  expect(judge("touch x; git push").verdict).toBe("else");
  expect(judge("git push --receive-pack=x").verdict).toBe("else");
});

test("a word that is partly unknown may be the one that an entry denies", () => {
  const judge = judgeWith({ allow: ["git push"], deny: ["git push origin main"] }, { cwd });
  expect(judge('git push origin "ma$X"').verdict).toBe("else");
  expect(judge('git push origin "feature/$X"').verdict).toBe("allow");
  expect(judgeWith({ allow: ["echo"], deny: ["echo -e"] }, { cwd })('echo "$X"').verdict).toBe("else");
  expect(judgeWith({ allow: ["git"], deny: ["git tag"] }, { cwd })('git "ta$X"').verdict).toBe("else");
});

test("the detail names the part, and the logged reason holds none of it", () => {
  const judge = judgeWith({ allow: ["ls", "sh"], deny: ["git tag"], paths }, { cwd });
  expect(judge("ls && sh -c 'ls; git tag hush'")).toEqual({
    verdict: "deny",
    why: "runs a command that is denied",
    detail: '"git tag hush"',
  });
  expect(judge("ls; ls /hush")).toMatchObject({ why: "names a file that is outside /srv/app", detail: '"ls /hush"' });
});

test.each([
  ["length", `echo ${"a".repeat(300_000)}`],
  ["depth", `${"( ".repeat(100)}ls${" )".repeat(100)}`],
  ["steps", `echo ${"$(echo ".repeat(5_000)}${")".repeat(5_000)}`],
  ["depth", `${"env ".repeat(100)}ls`],
  ["words", `echo ${"{a,b}".repeat(40)}`],
  ["words", "echo {1..999999999}"],
  ["steps", "for a in {1..999}; do for b in {1..999}; do ls; done; done"],
  ["steps", "ls;".repeat(50_000)],
  ["worlds", Array.from({ length: 20 }, (_, n) => `ls && v${n}=1;`).join("")],
])("a line past the limit on %s is refused", (name, line) => {
  const found = judgeWith({ allow: ["ls", "echo", "env"], paths }, { cwd, otherwise: "deny" })(line);
  expect(found.verdict).toBe("else");
  expect(found.why).toMatch(new RegExp(`limit on ${name}|sure to read one way`));
});

test.each(["", "git *", "git log:*", "ls | wc", "a && b", "echo 'x", "--force"])(
  "the entry %j is a mistake",
  (entry) => {
    expect(shellEntryProblem(entry)).toBeTypeOf("string");
  },
);

test.each(["[", "git push -f", "PATH= npm test", "./", "rm '*'"])("the entry %j loads", (entry) => {
  expect(shellEntryProblem(entry)).toBeUndefined();
});
