import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { shellScope } from "../../src/core/scopes/shell.ts";
import { LIMITS } from "../../src/core/shell/limits.ts";
import { folderWith, judgeWith, lines } from "./judge.ts";

const top = folderWith(
  [
    ..."policy.json .env a.txt src/a.ts src/b.ts src/deep/c.ts keys/site.pem odd/-delete".split(" "),
    ..."node_modules/pkg/sample.pem linked/a.txt".split(" "),
    "spaced/a .env",
  ]
    .map((file) => `app/${file}`)
    .concat("outside/secret.txt"),
  {
    "app/out": "../outside",
    "app/short": "src/deep",
    "app/linked/b.txt": "../../outside/secret.txt",
    "app/up": ".",
    "app/node_modules/[ab]": "../.env",
  },
);
const cwd = join(top, "app");
const spec = {
  allow: "cd ls cat wc grep rg find rm mv cp echo touch diff".split(" ").concat("find -delete", "./"),
  paths: { under: [cwd], except: ["**/.env", "**/*.pem"] },
};
const judge = judgeWith(spec, { cwd, ownFiles: [join(cwd, "policy.json")] });

describe("on a disk that can be seen", () => {
  lines(judge, "allow")`
    cat src/*
    ls *.md
    wc -l src/*/*.ts
    for f in src/*.ts; do wc -l $f; done
    cd src; ls; cd ..
    echo hi > /dev/null < a.txt; cd src; cat ../a.txt
    cat short/c.ts
    grep -r x src linked
    grep -r x . --include='*.ts'
    grep -r x keys --exclude='*.pem'
    grep -r x node_modules
    rg x src
    rg x -g '*.ts'
    rm -rf src node_modules
    cp -r src/deep src/deeper && cat src/deeper/c.ts
    cp a.txt src
    find src/*
  `;
  lines(judge, "else")`
    cat out/secret.txt
    cat linked/*
    cat o*/secret.txt
    cat keys/*
    cat .e*
    cat src/.e*
    cat node_modules/[ab]
    ./out/tool
    cd src && ../tool
    ./keys/site.pem
    cat up/.env
    cat up/../outside/secret.txt
    cd out
    cd up && cat ../outside/secret.txt
    cd missing; cat ../a.txt
    cd src -P; cat ../a.txt
    rm -r src; cd src; cat ../a.txt
    { cd src; cat ../a.txt; } & rm -r src
    { cd src; cat ../a.txt; } | rm -r src
    while echo; do (cd src; cat ../a.txt); rm -r src; done
    cd src && echo > -delete && find *
    cd odd && find *
    for f in spaced/*; do cat $f; done
    for f in .env src/*.ts; do cat "$f"; done
    touch "src/a .env"; for f in src/*; do cat $f; done
    grep -r x .
    grep -r x
    grep -r x keys --exclude-dir='*.pem'
    grep -r x keys --exclude='*.PEM'
    grep -r x keys --include='*.ts' --include='site*'
    grep -r x keys --include='*.ts' --exclude=a
    rg x keys -g '*.ts' -g 's{i,x}t*'
    grep -r x node_modules/pkg
    grep -R x linked
    diff -r src linked
    rg x
    rm -rf keys
    cd keys && find -delete
    cp -r keys src
    mv linked moved && cat moved/b.txt
    mv short moved && cat moved/c.ts
    cp -r linked/. src && cat src/b.txt
    mv up src && cat src/up/a.ts
  `;
});

describe("from a folder outside the scope", () => {
  const outside = judgeWith({ ...spec, allow: [...spec.allow, "git status"] }, { cwd: top });
  lines(outside, "allow")`
    echo hi
    cat app/a.txt
    cd app && ls && git status
    git -C app status
  `;
  lines(outside, "else")`
    ls
    find -name x
    git status
    cat outside/secret.txt
  `;
});

describe("with a folder that may not be read", () => {
  function look(path, answer) {
    if (path.startsWith("/app/locked/")) throw new Error("EACCES");
    return answer;
  }
  const disk = { list: (folder) => look(`${folder}/`, []), inspect: (path) => look(path, { kind: "folder" }) };
  const check = shellScope({ ...spec, paths: { under: ["/app"] } }, "/");

  test.each(["cd NAME; cat ../a", "grep -r x NAME"])("%s is refused", (line) => {
    const missFor = (name) => check(line.replace("NAME", name), { cwd: "/app", disk, ownFiles: [] }, "deny");
    expect([missFor("open"), missFor("locked")]).toEqual([undefined, expect.anything()]);
  });

  test("a glob that cannot be expanded throws, and so denies", () => {
    const context = { cwd: "/app", disk: { ...disk, inspect: () => ({ kind: "folder" }) }, ownFiles: [] };
    expect(() => check("cat locked/*", context, "needs_approval")).toThrow("EACCES");
  });
});

describe("in a large folder", () => {
  /** `/app` holds so many files, and after them a folder with one more. */
  function missFor(line, count, last, except = ["**/.env"]) {
    const names = { "/app": [...Array.from({ length: count }, (_, at) => `f${at}`), "z"], "/app/z": [last] };
    const disk = {
      list: (folder) => (names[folder] ?? []).map((name) => ({ name, kind: name === "z" ? "folder" : "file" })),
      inspect: (path) => ({ kind: names[path] ? "folder" : "file" }),
    };
    const check = shellScope({ allow: ["grep"], deny: ["curl"], paths: { under: ["/app"], except } }, "/");
    return check(line, { cwd: "/app", disk, ownFiles: [] }, "needs_approval");
  }

  test.each(["**/.env", "./z", "z/**", "/app/*/.ENV", "*/.e*"])("the farthest file is held against %s", (glob) => {
    expect(missFor("grep -r x .", 30_000, ".env", [glob])?.why).toContain("matches the exception");
  });

  test("so is a name that matches in only one of its foldings", () => {
    expect(missFor("grep -r x .", 1, "ß.key", ["?.key"])?.why).toContain("matches the exception");
  });

  test("a search passes if nothing is excepted", () => {
    expect(missFor("grep -r x .", 30_000, "a.ts")).toBeUndefined();
  });

  test("a search past the limit is refused, and the rest of the line is still read", () => {
    expect(missFor("grep -r x .", LIMITS.entries, "a.ts")?.why).toContain("entries");
    expect(missFor("grep -r x .; curl x", LIMITS.entries, "a.ts")?.verdict).toBe("deny");
  });
});
