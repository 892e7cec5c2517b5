import { chmodSync, cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, remit, scratchFolder } from "../support/cli.ts";

const SAMPLES = join(ROOT, "test/formats/samples");
export const VERSIONS = readdirSync(SAMPLES);

const valuesIn = (text: string) => text.split("\n").flatMap((line) => (line === "" ? [] : [JSON.parse(line)]));

/** A copy of one release's samples, to run commands in. */
export function openSamples(version: string) {
  const cwd = scratchFolder();
  cpSync(join(SAMPLES, version), cwd, { recursive: true });
  chmodSync(join(cwd, "test-only.key"), 0o600);
  const read = (name: string) => readFileSync(join(cwd, name), "utf8");
  const run = (words: string, requests = []) =>
    remit(words.split(" "), { cwd, input: requests.map((request) => `${JSON.stringify(request)}\n`).join("") });
  return {
    cwd,
    read,
    run,
    /** Each `send` that may follow, with what to `expect`. The first is the action that still waits. */
    next: valuesIn(read("next.ndjson")),
    decide: (options: string, requests) => valuesIn(run(`decide ${options}`, requests).stdout),
  };
}
