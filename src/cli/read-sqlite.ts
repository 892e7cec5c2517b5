import { type Query, queryAnswerer } from "../sources/sql/sqlite-file.ts";

/** Not for users: Remit starts itself this way to query a SQLite source. It ends when its parent does. */
export function answerQueries(path: string): void {
  const answer = queryAnswerer(path);
  // The callback keeps quiet about a parent that has gone meanwhile.
  process.on("message", (query: Query) => process.send?.(answer(query), () => {}));
}
