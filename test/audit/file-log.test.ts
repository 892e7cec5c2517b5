import { appendFileSync, mkdirSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { expect, it } from "vitest";
import { openAuditFile } from "../../src/audit/file-log.ts";
import { FileSource } from "../../src/audit/file-source.ts";
import { verifyLog } from "../../src/audit/verify.ts";
import { event } from "../store/states.ts";
import { remit, scratchFolder } from "../support/cli.ts";

function appendOnce(path) {
  const log = openAuditFile(path);
  log.append([event({ tool: "é" })], 0);
  log.close();
}

async function verified(path) {
  const source = new FileSource(path);
  return verifyLog(source).finally(() => source.close());
}

it("continues its chain in a private file, and leaves nothing beside it", async () => {
  const folder = scratchFolder();
  const path = join(folder, "audit.log");
  appendOnce(path);
  appendOnce(path);
  expect(await verified(path)).toMatchObject({ records: 2, fault: undefined });
  expect([statSync(path).mode & 0o777, readdirSync(folder)]).toEqual([0o600, ["audit.log"]]);
});

it("recovers from a last line that was torn anywhere", async () => {
  const path = join(scratchFolder(), "audit.log");
  appendOnce(path);
  const first = statSync(path).size;
  appendOnce(path);
  const whole = readFileSync(path);
  const cuts = [1, 5, 15, 16, 100, whole.indexOf("é", first) - first + 1, -40, -2, -1];
  for (const length of cuts.map((cut) => (cut > 0 ? first : whole.length) + cut)) {
    writeFileSync(path, whole.subarray(0, length));
    const onlyNewlineLost = length === whole.length - 1;
    expect(await verified(path)).toMatchObject({ torn: !onlyNewlineLost, fault: undefined });
    appendOnce(path);
    expect(await verified(path)).toMatchObject({ records: onlyNewlineLost ? 3 : 2, torn: false, fault: undefined });
  }
});

it.each(["notes", "notes\n", '{"a":1}\n{'])("refuses a file that holds %j, and leaves it alone", (content) => {
  const path = join(scratchFolder({ "notes.txt": content }), "notes.txt");
  expect(() => openAuditFile(path)).toThrow("not an audit record");
  expect(readFileSync(path, "utf8")).toBe(content);
});

it("does not take whole records that lost their newlines for a torn line", async () => {
  const path = join(scratchFolder(), "audit.log");
  appendOnce(path);
  appendOnce(path);
  writeFileSync(path, readFileSync(path, "utf8").replaceAll("\n", "\r"));
  expect(await verified(path)).toMatchObject({ torn: false, fault: { line: 1 } });
  expect(() => openAuditFile(path)).toThrow("not an audit record");
});

it("takes over the lock of a process that died", async () => {
  const path = join(scratchFolder(), "audit.log");
  mkdirSync(`${path}.lock`);
  appendFileSync(join(`${path}.lock`, `${2 ** 30}-a@${hostname()}`), "");
  appendOnce(path);
  expect(await verified(path)).toMatchObject({ records: 1 });
});

it("starts a new chain after rotation, but keeps a truncation in sight", async () => {
  const path = join(scratchFolder(), "audit.log");
  const log = openAuditFile(path);
  log.append([event(), event()], 0);
  renameSync(path, `${path}.1`);
  log.append([event()], 0);
  expect(await verified(path)).toMatchObject({ records: 1, fault: undefined });
  writeFileSync(path, "");
  log.append([event()], 0);
  log.close();
  expect(await verified(path)).toMatchObject({ fault: { seq: 1 } });
});

it.skipIf(process.platform !== "linux")("denies when the device is full", () => {
  const cwd = scratchFolder({ "policy.json": { version: 1, classes: {}, tools: {}, grants: [] } });
  const { stdout } = remit(["decide", "--audit", "/dev/full"], { cwd, input: '{"tool":"a"}\n' });
  expect(JSON.parse(stdout).code).toBe("state_unavailable");
});
