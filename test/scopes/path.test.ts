import { mkdirSync, realpathSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { globProblem } from "../../src/core/scopes/glob.ts";
import { pathScope, rootProblem } from "../../src/core/scopes/path.ts";
import { pathBounds } from "../../src/core/scopes/path-bounds.ts";
import { resolveLinks } from "../../src/core/scopes/resolve-links.ts";
import { realDisk } from "../../src/gate/real-disk.ts";
import { scratchFolder } from "../support/cli.ts";

const top = scratchFolder({
  "app/a.txt": "",
  "app/.env": "",
  "app/policy.json": "",
  "app/deep/er/b.txt": "",
  "app/secrets/key": "",
  "app/config/token": "",
  "outside/inner/c.txt": "",
});
const app = `${top}/app`;
for (const [link, target] of Object.entries({
  "app/out": "../outside/inner",
  "app/absolute": `${top}/outside`,
  "app/in": "deep/er",
  "app/dangling-out": "../outside/new.txt",
  "app/dangling-in": "new.txt",
  "app/chain": "dangling-out",
  "app/loop": "loop",
  "app/env": ".env",
  "app/settings": "policy.json",
  "app/vault": "config",
  "outside/back": "../app",
  current: "app",
  ".claude": "app/config",
})) {
  symlinkSync(target, join(top, link));
}

const contextOf = (ownFiles = [], cwd?) => ({ disk: realDisk, ownFiles, cwd, tool: {} });
const judge = (options, value, { cwd, ownFiles, folder = top } = {}) =>
  pathScope(options, folder)(value, contextOf(ownFiles, cwd), "deny");
const inApp = { under: ["app"] };

describe("on real links", () => {
  test.each([
    "",
    "/",
    "/a.txt",
    "/new/file",
    "//deep/./er/",
    "/in/b.txt",
    "/dangling-in",
    "/in/../x",
    "/a.txt/x",
    "/a..b",
    "/a b's.txt",
    "/c:/$a",
  ])("app%s is inside", (rest) => expect(judge(inApp, app + rest)).toBeUndefined());

  test.each([
    ["-old/a", "is outside"],
    ["/..", "is outside"],
    ["/out/c.txt", "leads through a link"],
    ["/absolute/new", "leads through a link"],
    ["/dangling-out", "leads through a link"],
    ["/chain", "leads through a link"],
    ["/out/../x", "leads through a link"],
    ["/in/../out/c.txt", "leads through a link"],
    ["/missing/../out/c.txt", "leads through a link"],
    ["/in/../../x", "is outside"],
    ["/../outside/back/a.txt", "is outside"],
  ])("app%s is not", (rest, why) => expect(judge(inApp, app + rest)?.why).toContain(why));

  test("a loop denies, whatever else says", () => {
    expect(judge(inApp, `${app}/loop/x`)).toMatchObject({ verdict: "deny" });
  });

  test.each([{ under: ["app/deep"] }, { under: ["app"], except: ["loop", "settings"] }])(
    "what a wider scope denies outright, %j does too",
    (narrower) => {
      const ownFiles = [`${app}/policy.json`];
      expect(judge(narrower, `${app}/loop/x`)).toMatchObject({ verdict: "deny" });
      expect(judge({ ...narrower, own: "deny" }, `${app}/settings`, { ownFiles })).toMatchObject({ verdict: "deny" });
      expect(judge(narrower, `${app}/settings`, { ownFiles })).not.toHaveProperty("verdict");
    },
  );

  test("the stricter of the two readings of a link and the .. after it counts", () => {
    const where = { ownFiles: [`${app}/policy.json`] };
    expect(judge({ ...inApp, own: "deny" }, `${app}/out/../settings`, where)).toMatchObject({ verdict: "deny" });
    expect(judge({ ...inApp, own: "deny" }, `${app}/out/c.txt`, where)).not.toHaveProperty("verdict");
  });

  test("a link whose target is not UTF-8 is not followed to a wrong place", () => {
    const folder = scratchFolder();
    const odd = Buffer.from([0xff]);
    symlinkSync(top, Buffer.concat([Buffer.from(`${folder}/`), odd]));
    symlinkSync(odd, `${folder}/link`);
    expect(judge({ under: [folder] }, `${folder}/link/app`)).toMatchObject({ verdict: "deny" });
  });

  test("a root may be a link, and goes by both names", () => {
    const options = { under: ["current"], except: [`${top}/current/secrets`, "**/current/config"] };
    expect(judge(options, `${top}/current/a.txt`)).toBeUndefined();
    expect(judge(options, `${app}/a.txt`)).toBeUndefined();
    for (const rest of ["out", "secrets/key", "config/token"]) expect(judge(options, `${app}/${rest}`)).toBeDefined();
  });

  test("the root / holds everything but own files", () => {
    expect(judge({ under: ["/"] }, `${app}/out/c.txt`)).toBeUndefined();
    expect(judge({ under: ["/"] }, `${app}/settings`, { ownFiles: [`${app}/policy.json`] })).toBeDefined();
  });

  test("a root that does not exist says what to do", () => {
    expect(judge({ under: ["gone"] }, `${top}/gone/a`)?.why).toMatch(/mount it.*"resolve": false/);
    expect(judge({ under: ["gone"], resolve: false }, `${top}/gone/a`)).toBeUndefined();
    expect(judge({ under: [] }, app)).toBeDefined();
    expect(judge({ under: ["app/loop", "app"] }, app)).toBeUndefined();
  });

  test("there is nothing above the top", () => {
    expect(resolveLinks(realDisk, `/../..${app}/out`)).toBe(`${top}/outside/inner`);
  });

  test("resolveLinks agrees with the kernel wherever the kernel has an answer", () => {
    const name = fc.constantFrom("app", "outside", "current", "in", "out", "back", "absolute", "deep", "..", ".");
    const paths = fc.sample(fc.array(name, { maxLength: 6 }), { seed: 1, numRuns: 3000 });
    let compared = 0;
    for (const path of paths.map((names) => `${app}/${names.join("/")}`)) {
      let real: string;
      try {
        real = realpathSync.native(path);
      } catch {
        continue;
      }
      expect(resolveLinks(realDisk, path)).toBe(real);
      compared++;
    }
    expect(compared).toBeGreaterThan(500);
  });
});

describe("on links that this machine cannot make", () => {
  const throughLink = (root, link, target) => {
    const disk = { inspect: (path) => (path === link ? { kind: "link", target } : { kind: "folder" }) };
    return pathScope({ under: [root] }, root)(`${link}/a`, { tool: {}, disk, ownFiles: [] }, "needs_approval");
  };

  test("one under /proc denies, since it leads elsewhere for each process", () => {
    expect(throughLink("/", "/proc/123/cwd", "/srv")).toMatchObject({ verdict: "deny" });
    expect(throughLink("/", "/srv/proc/123/cwd", "/srv")).toBeUndefined();
  });

  test.each(["sub\\dir", "c:\\app\\sub"])("on Windows, one to %s stays inside", (target) =>
    expect(throughLink("C:/app", "C:/app/link", target)).toBeUndefined(),
  );

  test.each(["..\\other", "D:\\app", "\\\\host\\share", "\\Windows", "/Windows", "D:sub/../a"])(
    "on Windows, one to %s does not",
    (target) => expect(throughLink("C:/app", "C:/app/link", target)).toBeDefined(),
  );
});

describe("values", () => {
  test("a relative path starts at cwd", () => {
    expect(judge(inApp, "../a.txt", { cwd: `${app}/deep` })).toBeUndefined();
    expect(judge(inApp, "c.txt", { cwd: `${app}/out` })).toBeDefined();
    expect(judge(inApp, "a.txt")?.why).toContain("cwd");
    expect(judge(inApp, "a.txt", { cwd: "app" })?.why).toContain("cwd");
  });

  test.each([
    ...["", "~", "~/a", "~root/a", "a\0.txt", "\udcff", "file:///etc/passwd", "FILE:a", "s3://b/k", "$HOME/a"],
    ...[" /etc/passwd", ".env ", '"/etc/passwd"', "..\\outside", "C:\\a", "x".repeat(256), "a/".repeat(500_000)],
    ...["$HOME", `\${HOME}/a`, "%APPDATA%/a", "https://example.com/a", ".env /", ".env /."],
    ...[7, true, {}],
  ])("value %# is refused", (value) => expect(judge(inApp, value, { cwd: app })).toBeDefined());

  test.each(["..", "a/../..", "x".repeat(256)])("value %# is refused by its text alone", (value) =>
    expect(judge({ ...inApp, resolve: false }, value, { cwd: app })).toBeDefined(),
  );

  test("the logged part of a miss never quotes the request", () => {
    const { why, detail } = judge(inApp, "/private-name");
    expect(why).not.toContain("private-name");
    expect(detail).toContain("private-name");
  });
});

describe("except", () => {
  const excepts = (glob, rest) => judge({ under: ["/srv/app"], except: [glob], resolve: false }, `/srv/app/${rest}`);

  test.each([
    ["**/.env", ".ENV"],
    ["**/.env", "a/.hidden/.env/inner"],
    ["**/.env", "line\nbreak/.env"],
    ["**/.env", ".e\u200cnv"],
    ["**/.git/**", ".git"],
    [".env", "a/b/.env"],
    [".env*", ".env.local"],
    ["secrets/**", "secrets/a/b"],
    ["secrets/", "a/ſecrets/b"],
    ["./build", "build/a"],
    ["/srv/app/*/key", "a/KEY"],
    ["*.{pem,key}", "a/.x\n.PEM"],
    ["*.[kp]e?", "a.key"],
    ["**/caf\u00e9", "CAFE\u0301"],
    ["**/cafe\u0301*", "caf\u00e9s"],
    ["app/(auth)*/[id]", "app/(auth)/[id]/page"],
    ["stra?e.txt", "STRAßE.txt"],
    ["stra[ßx]e", "straẞe"],
    ["straße.*", "STRASSE.txt"],
    ["./maß/?le", "maß/\ufb01le"],
    ["?zmir/[!a]", "İzmir/ß"],
    ["a?b", "a\u200bb"],
    ["\\**", "*.b"],
    ["*a*b*c*", "1a2b3c4"],
    ["{.*,x}*a*b", ".1a2b"],
    ["{id_*,key}.bak", "id_rsa.bak"],
    ["*.{pem,key}", "a.key"],
    ["key.[!p]*", "key.txt"],
    ["key-?", "key-\u{1f511}"],
    ["**/srv", "a"],
  ])("%j covers %j", (glob, rest) => expect(excepts(glob, rest)?.why).toContain("exception"));

  test.each([
    ["**/.env", ".envrc"],
    ["**/.git/**", ".github/a"],
    ["secrets/**", "my-secrets/a"],
    ["./build", "src/build/a"],
    ["srv", "a"],
    ["/srv/app/*/key", "a/b/key"],
    ["*.pem", "a.pem.txt"],
    ["*a*a*a*a*a*a*a*a*b", `b${"a".repeat(250)}/`.repeat(15)],
    ["**/a/**/a/**/a/**/a/**/b", "a/".repeat(2000)],
  ])("%j leaves path %# alone", (glob, rest) => expect(excepts(glob, rest)).toBeUndefined());

  test("a spared name is let through, and no other", () => {
    const options = { ...inApp, except: [".env.*"], spare: [".env.example"] };
    expect(judge(options, `${app}/.env.example`)).toBeUndefined();
    expect(judge(options, `${app}/.env.local`)).toBeDefined();
  });

  test("it holds through links, either way", () => {
    expect(judge({ ...inApp, except: [".env"] }, `${app}/env`)).toBeDefined();
    expect(judge({ ...inApp, except: ["vault/**"] }, `${app}/config/token`)).toBeDefined();
  });

  test("a folder may hold something excepted", () => {
    const { mayHoldExcepted } = pathBounds({ ...inApp, except: ["./deep/er/*.txt"] }, top);
    const answers = [".", "deep", "in", "config", "~", "loop"].map((path) => mayHoldExcepted(path, app, contextOf()));
    expect(answers).toEqual([true, true, true, false, true, true]);
  });
});

describe("own files", () => {
  const ownFiles = [`${top}/current/policy.json`, `${app}/state`];

  test("a host's folder may be listed, but not moved or replaced", () => {
    const missOf = (path, mutates) =>
      pathScope(inApp, top)(path, { ...contextOf(ownFiles, app), tool: { mutates } }, "deny");
    expect([missOf(".claude", false), missOf(".github/workflows", true)]).toEqual([undefined, undefined]);
    for (const path of [".claude", "deep/.Cursor/", ".github/x/.."])
      expect(missOf(path, true)?.why).toContain("own files");
  });

  test.each([
    ["deep", ["deep/er/b.txt"], false],
    ["in", ["deep/er/*.txt"], false],
    ["deep/er", ["deep/**/*.txt"], false],
    ["DEEP/../deep", ["**/deep/er"], false],
    ["deep", [`${top}/app/*/er`], false],
    ["deep", ["**/er/b.txt", "**/*.txt", "b.txt", "secrets/**", `${app}/**/.env`], true],
    ["deep/er/b.txt", ["deep/*/*/private"], true],
    ["new", ["new/private"], true],
    [".", ["deep/er/b.txt"], true],
  ])("a tool that mutates may take the folder %s, with the exceptions %j: %s", (path, except, may) => {
    const check = pathScope({ ...inApp, except }, top);
    const missFor = (mutates) => check(path, { ...contextOf(ownFiles, app), tool: { mutates } }, "deny");
    expect([missFor(false), missFor(true) === undefined]).toEqual([undefined, may]);
  });

  test("nor may it take a folder that holds one of Remit's files", () => {
    const context = { ...contextOf([`${app}/deep/er/b.txt`], app), tool: { mutates: true } };
    const refused = ["deep", "in", "config", "."].filter((path) => pathScope(inApp, top)(path, context, "deny"));
    expect(refused).toEqual(["deep", "in"]);
  });

  test('"own": "deny" denies such a folder, and leaves one that holds only exceptions to the scope\'s else', () => {
    const context = { ...contextOf([`${app}/deep/er/b.txt`], app), tool: { mutates: true } };
    const verdictsUnder = (more) =>
      ["deep", "in", "config", "."].map((path) => {
        const miss = pathScope({ ...inApp, except: ["config/token"], ...more }, top)(path, context, "needs_approval");
        return miss ? (miss.verdict ?? "else") : "allow";
      });
    expect(verdictsUnder({ own: "deny" })).toEqual(["deny", "deny", "else", "allow"]);
    expect(verdictsUnder({})).toEqual(["else", "else", "else", "allow"]);
  });

  test.each(["policy.json", "POLICY.json", "settings", "deep/../policy.json", "state/remit.db"])("%s is out", (path) =>
    expect(judge(inApp, path, { cwd: app, ownFiles })?.why).toContain("own files"),
  );

  test.each([
    ...[".claude/settings.local.json", ".codex/config.toml", ".gemini/trustedFolders.json", ".cursor/hooks.json"],
    ...[".copilot/config.json", ".github/hooks/a.json", ".remit/ana.pem"],
  ])("%s is out, by its name alone", (path) =>
    expect(judge(inApp, `deep/${path}`, { cwd: app, ownFiles })?.why).toContain("own files"),
  );

  test("a host's settings are out where its folder is a link, too", () => {
    expect(judge({ under: [".claude"] }, `${app}/config/settings.json`, { ownFiles })?.why).toContain("own files");
  });

  test("also without resolve, and where their links cannot be followed", () => {
    for (const file of [`${app}/policy.json`, `${app}/loop/policy.json`]) {
      expect(judge({ ...inApp, resolve: false }, file, { ownFiles: [file] })).toBeDefined();
    }
  });

  test("their folder and neighbours are in, and the folder is known to hold them", () => {
    for (const path of [".", "policy.json.md"]) expect(judge(inApp, path, { cwd: app, ownFiles })).toBeUndefined();
    mkdirSync(`${app}/state`);
    const { holdsOwnFile } = pathBounds(inApp, top);
    const answers = [".", "../outside/back", "deep/.codex", "deep"].map((path) =>
      holdsOwnFile(path, app, contextOf(ownFiles)),
    );
    expect(answers).toEqual([true, true, true, false]);
  });
});

describe("Windows paths", () => {
  const onWindows = (path) =>
    judge({ under: ["C:\\Work\\app"], except: [".env"], resolve: false }, path, { cwd: "c:\\work\\app\\src" });

  test.each(["c:/work/APP/a.txt", "C:\\Work\\app\\src\\a.txt", "..\\a.txt", "icon.png"])("%s is inside", (path) =>
    expect(onWindows(path)).toBeUndefined(),
  );

  test.each([
    ...["D:\\Work\\app\\a", "..\\..\\a", "C:a", "\\Windows", "/Windows", "\\\\host\\share", "\\\\?\\C:\\Work\\app\\a"],
    ...[".env.", ".env::$DATA", "C:\\Work\\app\\.env:x", "ENV~1", "NUL", "con.txt", "a \\b", "C:\\Wor\u212a\\app\\a"],
    ...["COM1", "lpt1.txt", "D:\\..\\C:\\Work\\app\\a"],
  ])("%s is not", (path) => expect(onWindows(path)).toBeDefined());

  test("where the policy is on Windows, its rules hold for a path without a drive too", () => {
    expect(judge({ under: [app] }, `${app}/.env.`, { folder: "C:/policies" })?.why).toContain("Windows");
  });
});

test("entries that cannot mean what was wanted have a message", () => {
  for (const root of ["~/x", "$HOME/x", "src/**", "", " /a", "file:///a", "a\\b"])
    expect(rootProblem(root)).toBeDefined();
  for (const root of [".", "/", "../x", "C:\\x", "app/[id]"]) expect(rootProblem(root)).toBeUndefined();
  for (const glob of [
    "!a",
    "~/.ssh",
    "@(a|b)",
    "{a/b,c}",
    "{a",
    "a\\b",
    "*/../a",
    "",
    " .env",
    "~ann/.ssh",
    "*.{pem",
    "{ab/c,d}",
    "*/..",
    "{10..20}",
  ])
    expect(globProblem(glob)).toBeDefined();
  for (const glob of ["**/{a,b}/**", "*~", "~$*", "C:\\a\\*", "a\\*"]) expect(globProblem(glob)).toBeUndefined();
});
