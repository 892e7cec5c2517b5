// A test runner for Stryker. Vitest takes seconds to load the tests anew for each mutant; this bundles them once, and
// evaluates the bundle afresh in milliseconds.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { compileFunction } from "node:vm";
import { build } from "esbuild";
import fc from "fast-check";
import { expect, vi } from "vitest";

const PROPERTY_RUNS = 20;
/** A slow test is tried only on mutants that few others reach. That can add survivors, but never hide one. */
const SLOW_MS = 40;
const FEW_TESTS = 12;
/** More passes through one spot, for each millisecond that a test should take, mean a loop that will not end. */
const PASSES_PER_MS = 20_000;
/** On disk, since Stryker starts a new process after a mutant that hangs. */
const TIMES = "times.json";

globalThis.__stryker__ ??= {};
const stryker = globalThis.__stryker__;
const require = createRequire(import.meta.url);
const cleanUps = [];
const quickCheck = {
  ...fc,
  assert: (property, { seed, numRuns }) =>
    fc.assert(property, { seed, numRuns: Math.min(numRuns, PROPERTY_RUNS), endOnFailure: true }),
};

class Runner {
  controls = new Map();
  /** Neighbouring mutants tend to die by the same test, so the latest killers go first. */
  killers = [];

  constructor({ bundled }) {
    this.group = bundled;
  }

  capabilities() {
    return { reloadEnvironment: true };
  }

  async init() {
    // Not in Stryker's sandbox, which lies in this repository: some tests need a folder that is in none.
    this.scratch = join(tmpdir(), `remit-mutation-${basename(process.cwd())}`);
    const contents = this.group.tests.map((file) => `require("./${file}");`).join("");
    const { outputFiles } = await build({
      stdin: { contents, resolveDir: process.cwd() },
      bundle: true,
      platform: "node",
      packages: "external",
      supported: { "dynamic-import": false },
      // It shares registered functions between environments, so it has to be evaluated afresh too.
      alias: { "@marcbachmann/cel-js": require.resolve("@marcbachmann/cel-js") },
      write: false,
      define: { "import.meta.url": JSON.stringify(pathToFileURL(resolve("test/support/cli.ts"))) },
    });
    this.bundle = compileFunction(outputFiles[0].text, ["require"]);
  }

  dispose() {
    rmSync(this.scratch, { recursive: true, force: true });
  }

  async dryRun() {
    // Otherwise the first test to load a library would count as slow.
    for (const { run } of await this.collect()) await failureOf(run);
    stryker.mutantCoverage = undefined;
    const [tests, times] = [[], []];
    for (const [index, { name, run }] of (await this.collect()).entries()) {
      stryker.currentTestId = String(index);
      const [start, cpu] = [performance.now(), process.cpuUsage()];
      const failureMessage = await failureOf(run);
      const { user, system } = process.cpuUsage(cpu);
      times.push((user + system) / 1000);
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
    ids.sort((a, b) => times[a] - times[b]);
    for (const id of new Set([...this.killers.filter((killer) => ids.includes(killer)), ...ids])) {
      Object.assign(stryker, { hitLimit: Math.ceil(times[id]) * PASSES_PER_MS, hitCount: 0 });
      const failure = await failureOf(tests[id].run);
      if (stryker.hitCount > stryker.hitLimit) return { status: "timeout" };
      if (!failure) continue;
      this.killers = [id, ...this.killers.filter((killer) => killer !== id)].slice(0, FEW_TESTS);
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
    rmSync(this.scratch, { recursive: true, force: true });
    mkdirSync(this.scratch);
    const [tests, suites] = [[], []];
    const { skip, cases } = this.group;
    const into = (list) => {
      const add = (name, run) => (skip && name.match(skip)) || list.push({ name, run });
      add.each = (rows) => (name, run) => {
        for (const row of rows.every(Array.isArray) ? rows : rows.map((only) => [only])) {
          add(`${name} ${String(row[0]).slice(0, 100)}`, () => run(...row));
        }
      };
      add.skipIf = (isSkipped) => (isSkipped ? into([]) : add);
      return add;
    };
    const provided = { scratchRoot: this.scratch, caseFolders: cases };
    const vitest = {
      test: into(tests),
      describe: into(suites),
      expect,
      vi,
      inject: (name) => provided[name],
      afterEach() {},
      onTestFinished: (cleanUp) => cleanUps.push(cleanUp),
    };
    const load = (name) => ({ vitest, "fast-check": quickCheck })[name] ?? require(name);
    this.bundle(Object.assign(load, { resolve: require.resolve }));
    for (const { run } of suites) await run();
    return tests;
  }
}

async function failureOf(run) {
  try {
    await run();
  } catch (error) {
    return String(error).slice(0, 500);
  } finally {
    await Promise.allSettled(cleanUps.splice(0).map(async (cleanUp) => cleanUp()));
  }
}

const factory = Object.assign((options) => new Runner(options), { inject: ["options"] });
export const strykerPlugins = [{ kind: "TestRunner", name: "bundled", factory }];
export const strykerValidationSchema = { properties: { bundled: { type: "object" } } };
