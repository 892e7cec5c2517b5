import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { deepFreeze } from "../../src/core/json.ts";
import { compileSource } from "../../src/policy/source.ts";
import { discoverSource } from "../../src/sources/sync.ts";
import { Upstream } from "../../src/sources/upstream.ts";
import { ROOT, scratchFolder } from "../support/cli.ts";

// A SQLite source starts the program that it runs in, which here would be vitest.
process.argv[1] = join(ROOT, "dist/remit.cjs");

/** Syncs one source and opens it as the gateway would, with every tool in use. */
export async function open(document, folder = scratchFolder()) {
  const problems = [];
  const source = compileSource("s", document, problems);
  expect(problems).toEqual([]);
  const { signal } = new AbortController();
  const { locked, skipped } = await discoverSource(source, { folder, caller: undefined, signal });
  const tools = deepFreeze(JSON.parse(JSON.stringify(locked.tools)));
  const warnings = [];
  const upstream = new Upstream(source, new Map(Object.entries(tools)), {
    folder,
    warn: (line) => warnings.push(line),
    listChanged() {},
  });
  onTestFinished(() => upstream.close());
  const call = (name, args = {}, caller = {}) =>
    upstream.call(caller, { name, arguments: args, signal: new AbortController().signal });
  return { tools, skipped, upstream, warnings, call, folder };
}
