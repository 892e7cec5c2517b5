import { join } from "node:path";
import { runSql } from "../../scripts/throwaway-postgres.mjs";
import { sqliteDriver } from "../../src/store/sqlite/driver.ts";
import { fresh } from "../store/states.ts";
import { scratchFolder } from "../support/cli.ts";

const SHOP = `
  create table orders (id bigint primary key, tenant text, total float, card text, "limit" integer, "a""b" text);
  insert into orders values (1, 'acme', 10.5, '4111', 1, 'x'), (2, 'globex', 20, '4222', 2, null),
    (3, 'acme', 30, '4333', 3, null), (9007199254740993, 'initech', 40, '4444', 4, null);
  create table staff (name text);`;

/** The address of a small shop's database, with a way to change it as its owner would. */
export async function shopDatabase(kind) {
  const url = kind === "postgres" ? await fresh.postgres() : join(scratchFolder(), "shop.db");
  async function run(statements) {
    if (kind === "postgres") return runSql(url, statements);
    const database = new (sqliteDriver().DatabaseSync)(url);
    database.exec(statements);
    database.close();
  }
  await run(SHOP);
  return { url, run };
}
