import { join } from "node:path";
import { afterAll, onTestFinished } from "vitest";
import { anyPostgres, hasPostgres } from "../../scripts/throwaway-postgres.mjs";
import { openDatabase, openStore } from "../../src/store/open.ts";
import { scratchFolder } from "../support/cli.ts";

if (!hasPostgres) console.warn("Skipping the PostgreSQL tests: install it, or set REMIT_TEST_POSTGRES to a URL.");

let server: ReturnType<typeof anyPostgres> | undefined;
afterAll(async () => (await server)?.stop());

/** For each kind of store, a function that gives the `--state` of an empty one. */
export const fresh = {
  memory: async () => "memory",
  sqlite: async () => join(scratchFolder(), "remit.db"),
  async postgres() {
    server ??= anyPostgres();
    return (await server).freshState();
  },
};

export const SQL_KINDS = hasPostgres ? ["sqlite", "postgres"] : ["sqlite"];
export { hasPostgres };

/** A store that is closed when the test ends. */
export async function open(state, options = {}) {
  const store = await openStore(state, options);
  onTestFinished(() => store.close());
  return store;
}

/** Runs a statement on a state's tables, as someone with access to the database could. */
export async function sql(state, statement) {
  const database = await openDatabase(state);
  try {
    return await database.query(statement);
  } finally {
    await database.close();
  }
}

export const put = (kind, owner, key, value, expires = Infinity, weight = 1) => ({
  type: "put",
  kind,
  owner,
  key,
  value,
  expires,
  weight,
});

export const event = (fields = {}) => ({ type: "decision", policy: "digest", caller: { id: "ann" }, ...fields });

/** Adds one to a counter and gives its new value. */
export function count(transaction, key = "calls", owner = "ann") {
  const value = (transaction.get("counter", owner, key) ?? 0) + 1;
  transaction.apply(put("counter", owner, key, value));
  return value;
}
