import { type Query, queryAnswerer } from "../sources/sql/sqlite-file.ts";

/** For a thread of its own, since a query blocks the main one, and may never end. On Windows `ppid` does not change. */
const WATCH_PARENT = `
  const { workerData: parent } = require("node:worker_threads");
  setInterval(() => {
    try {
      if (process.ppid === parent) return process.kill(parent, 0);
    } catch {}
    process.kill(process.pid, "SIGKILL");
  }, 500);`;

/** Not for users: Remit starts itself this way to query a SQLite source. It ends when its parent does. */
export function answerQueries(path: string): void {
  const { Worker } = process.getBuiltinModule("node:worker_threads");
  new Worker(WATCH_PARENT, { eval: true, workerData: process.ppid }).unref();
  const answer = queryAnswerer(path);
  // The callback keeps quiet about a parent that has gone meanwhile.
  process.on("message", (query: Query) => process.send?.(answer(query), () => {}));
}
