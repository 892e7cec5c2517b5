import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { POLICY } from "../../src/launcher/rehearsals.ts";
import { scratchEnv } from "../support/cli.ts";
import { projectWithRemit } from "./installed.ts";

/** Notes, without changing them, what the launcher compiled and which of Node's modules were loaded. */
const SPY = `
  const vm = require("node:vm"), scripts = {};
  vm.Script = class extends vm.Script {
    constructor(code, options) {
      super(code, options);
      scripts[options.filename] = this.cachedDataRejected === false ? "cached" : "compiled";
    }
  };
  process.on("exit", () => require("node:fs").writeFileSync("seen.json", JSON.stringify({ scripts, modules: process.moduleLoadList })));
`;

function install() {
  const { project, dist } = projectWithRemit({ "policy.json": POLICY, "spy.cjs": SPY });
  const cacheFolder = join(dist, `cache-${process.version}-${process.platform}-${process.arch}`);
  function decide(nodeFlags: string[] = []) {
    const args = [...nodeFlags, "--require", "./spy.cjs", join(dist, "remit.cjs"), "decide"];
    const stdout = execFileSync(process.execPath, args, {
      cwd: project,
      env: scratchEnv(),
      input: '{"tool":"status"}\n',
    });
    return { reply: JSON.parse(String(stdout)), ...JSON.parse(readFileSync(join(project, "seen.json"), "utf8")) };
  }
  return { dist, cacheFolder, decide };
}

test("a decision runs cached code, and loads no library or Node module that it does not need", () => {
  const { reply, scripts, modules } = install().decide();
  expect(reply.decision).toBe("allow");
  // The policy has a condition, so it needs the CEL library.
  expect(scripts).toEqual({ "cli-decide.cjs": "cached", "lib-marcbachmann.cjs": "cached" });
  expect(modules.filter((name) => /^NativeModule (child_process|net|tty|http|tls|zlib|crypto)$/.test(name))).toEqual(
    [],
  );
});

test("a cache is not used for a bundle that has changed, even at the same length", () => {
  const { dist, decide } = install();
  const bundle = join(dist, "cli-decide.cjs");
  writeFileSync(bundle, readFileSync(bundle, "utf8").replaceAll('"allowed"', '"ALLOWED"'));
  const { reply, scripts } = decide();
  expect(scripts["cli-decide.cjs"]).toBe("compiled");
  expect(reply.code).toBe("ALLOWED");
});

test("a cache that is cut short, or was made under other flags, is passed over", () => {
  const { cacheFolder, decide } = install();
  const uncached = { reply: { decision: "allow" }, scripts: { "cli-decide.cjs": "compiled" } };
  expect(decide(["--no-opt"])).toMatchObject(uncached);
  const cache = join(cacheFolder, "cli-decide.cjs.v8");
  truncateSync(cache, readFileSync(cache).length - 1000);
  expect(decide()).toMatchObject(uncached);
});

test("the first run on another Node makes that Node's cache", () => {
  const { cacheFolder, decide } = install();
  rmSync(cacheFolder, { recursive: true });
  expect(decide().scripts["cli-decide.cjs"]).toBe("compiled");
  expect(readdirSync(cacheFolder)).toContain("cli-decide.cjs.v8");
  expect(decide().scripts["cli-decide.cjs"]).toBe("cached");
});

test("each bundled library loads with no other package installed, and has its notice", () => {
  const { dist } = install();
  const notices = readFileSync(join(dist, "NOTICES.txt"), "utf8");
  const bundles = readdirSync(dist).filter((name) => name.startsWith("lib-"));
  expect(bundles).not.toEqual([]);
  for (const bundle of bundles) {
    const loadAll = `for (const load of Object.values(require("./${bundle}"))) load();`;
    execFileSync(process.execPath, ["--eval", loadAll], { cwd: dist, env: scratchEnv() });
    expect(notices).toContain(bundle.slice("lib-".length, -".cjs".length));
  }
});
