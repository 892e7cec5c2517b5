import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { openLog } from "../../src/store/open-log.ts";
import { fresh, open, SQL_KINDS, sql } from "../store/states.ts";
import { remit, scratchFolder } from "../support/cli.ts";

export const LOG_KINDS = ["file", ...SQL_KINDS];
export const START = Date.parse("2020-01-01T00:00:00Z");

/** An empty log of one kind, with ways to write it, read it and tamper with it. Each write is a minute later. */
export async function newLog(kind) {
  const file = kind === "file" ? join(scratchFolder(), "audit.log") : undefined;
  const state = await fresh[file ? "memory" : kind]();
  let now = START;
  const store = await open(state, { auditFile: file, clock: () => now });
  const editLines = (edit) => {
    const lines = readFileSync(file, "utf8").trimEnd().split("\n");
    writeFileSync(file, `${lines.flatMap((line) => edit(line, JSON.parse(line).seq)).join("\n")}\n`);
  };
  return {
    file,
    state,
    async write(...events) {
      for (const event of events) {
        await store.transact((transaction) => transaction.record(event));
        now += 60_000;
      }
    },
    args: file ? ["--audit", file] : ["--state", state],
    audit(...args) {
      return remit(["audit", ...args, ...this.args]);
    },
    async source() {
      const source = await openLog(file ? { file } : { state });
      onTestFinished(() => source.close());
      return source;
    },
    async remove(...seqs) {
      if (file) editLines((line, seq) => (seqs.includes(seq) ? [] : line));
      else await sql(state, `DELETE FROM remit_audit WHERE seq IN (${seqs})`);
    },
    async replace(target, from, to) {
      if (file) editLines((line, seq) => (seq === target ? line.replace(from, to) : line));
      else
        await sql(state, `UPDATE remit_audit SET record = replace(record, '${from}', '${to}') WHERE seq = ${target}`);
    },
  };
}
