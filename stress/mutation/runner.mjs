// A test runner for Stryker. Vitest takes seconds to load the tests anew for each mutant; this bundles them once, and
// evaluates the bundle afresh in milliseconds.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { compileFunction } from "node:vm";
import { build } from "esbuild";
import fc from "fast-check";
import { expect } from "vitest";

const PROPERTY_RUNS = 20;
/** A slow test is tried only on mutants that few others reach. That can add survivors, but never hide one. */
const SLOW_MS = 40;
const FEW_TESTS = 12;
/** On disk, since Stryker starts a new process after a mutant that hangs. */
const TIMES = "times.json";

globalThis.__stryker__ ??= {};
const stryker = globalThis.__stryker__;
const require = createRequire(import.meta.url);
const quickCheck = {
  ...fc,
  assert: (property, { seed, numRuns }) =>
    fc.assert(property, { seed, numRuns: Math.min(numRuns, PROPERTY_RUNS), endOnFailure: true }),
};

class Runner {
  controls = new Map();

  constructor({ bundledTests }) {
    this.files = bundledTests;
  }

  capabilities() {
    return { reloadEnvironment: true };
  }

  async init() {
    mkdirSync("scratch", { recursive: true });
    const { outputFiles } = await build({
      stdin: { contents: this.files.map((file) => `require("./${file}");`).join(""), resolveDir: process.cwd() },
      bundle: true,
      platform: "node",
      packages: "external",
      // It shares registered functions between environments, so it has to be evaluated afresh too.
      alias: { "@marcbachmann/cel-js": require.resolve("@marcbachmann/cel-js") },
      write: false,
      define: { "import.meta.url": JSON.stringify(pathToFileURL(resolve("test/support/cli.ts"))) },
    });
    this.bundle = compileFunction(outputFiles[0].text, ["require"]);
  }

  async dryRun() {
    const [tests, times] = [[], []];
    for (const [index, { name, run }] of (await this.collect()).entries()) {
      stryker.currentTestId = String(index);
      const [start, cpu] = [performance.now(), process.cpuUsage()];
      const failureMessage = await failureOf(run);
      times.push(process.cpuUsage(cpu).user / 1000);
      const timeSpentMs = performance.now() - start;
      tests.push({ id: String(index), name, timeSpentMs, status: failureMessage ? 1 : 0, failureMessage });
    }
    stryker.currentTestId = undefined;
    writeFileSync(TIMES, JSON.stringify(times));
    return { status: "complete", tests, mutantCoverage: stryker.mutantCoverage };
  }

  async mutantRun({ activeMutant, testFilter, hitLimit }) {
    Object.assign(stryker, { activeMutant: activeMutant.id, hitLimit, hitCount: 0 });
    const times = JSON.parse(readFileSync(TIMES, "utf8"));
    const covering = testFilter ?? Object.keys(times);
    const ids = covering.filter((id) => covering.length <= FEW_TESTS || times[id] < SLOW_MS);
    let tests;
    const killed = (killedBy, failureMessage) => ({ status: "killed", killedBy, failureMessage, nrOfTests: 1 });
    const loadFailure = await failureOf(async () => {
      tests = await this.collect();
    });
    if (loadFailure) return killed([], loadFailure);
    for (const id of ids.sort((a, b) => times[a] - times[b])) {
      const failure = await failureOf(tests[id].run);
      if (!failure) continue;
      const errorMessage = await this.failureWithoutMutant(id);
      return errorMessage ? { status: "error", errorMessage } : killed([id], failure);
    }
    return { status: "survived", nrOfTests: ids.length };
  }

  /** A test that cannot be run twice in one process would seem to kill every mutant. Each is checked once. */
  async failureWithoutMutant(id) {
    stryker.activeMutant = stryker.hitLimit = undefined;
    if (!this.controls.has(id)) this.controls.set(id, await failureOf((await this.collect())[id].run));
    return this.controls.get(id);
  }

  /** Evaluates the tests and the source afresh, with the little of Vitest that these tests use. */
  async collect() {
    const [tests, suites] = [[], []];
    const test = (name, run) => tests.push({ name, run });
    test.each = (rows) => (name, run) => {
      for (const row of rows) test(name, () => (rows.every(Array.isArray) ? run(...row) : run(row)));
    };
    const vitest = { test, expect, describe: (_, body) => suites.push(body), inject: () => resolve("scratch") };
    const load = (name) => ({ vitest, "fast-check": quickCheck })[name] ?? require(name);
    this.bundle(Object.assign(load, { resolve: require.resolve }));
    for (const suite of suites) await suite();
    return tests;
  }
}

async function failureOf(run) {
  try {
    await run();
  } catch (error) {
    return String(error).slice(0, 500);
  }
}

const factory = Object.assign((options) => new Runner(options), { inject: ["options"] });
export const strykerPlugins = [{ kind: "TestRunner", name: "bundled", factory }];
export const strykerValidationSchema = { properties: { bundledTests: { type: "array" } } };
