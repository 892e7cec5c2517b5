import { randomHex } from "../../core/crypto.ts";

/** "Rmit", in the file's header. */
export const APPLICATION_ID = 0x526d6974;

/** Step N takes the schema from version N to N + 1. A released step never changes. */
export const MIGRATIONS: readonly (() => string)[] = [
  () => `
    PRAGMA application_id = ${APPLICATION_ID};
    CREATE TABLE remit_meta (secret TEXT NOT NULL, execution INTEGER NOT NULL, backlog REAL, moved_to TEXT);
    INSERT INTO remit_meta VALUES ('${randomHex(32)}', 0, NULL, NULL);
    CREATE TABLE remit_entries (
      serial INTEGER PRIMARY KEY, kind TEXT, owner TEXT, key TEXT, expires REAL, weight INTEGER, value TEXT,
      UNIQUE (kind, owner, key));
    CREATE INDEX remit_entries_expires ON remit_entries (expires);
    CREATE TABLE remit_calls (
      execution INTEGER PRIMARY KEY, owner TEXT, run TEXT, id TEXT, expires REAL, weight INTEGER, value TEXT);
    CREATE INDEX remit_calls_run ON remit_calls (owner, run, id);
    CREATE TABLE remit_new_entries AS SELECT kind, owner, key, expires, weight, value FROM remit_entries;
    CREATE TABLE remit_new_calls AS SELECT * FROM remit_calls;
    CREATE TABLE remit_chains (
      chain INTEGER PRIMARY KEY, seq INTEGER NOT NULL, hash TEXT NOT NULL, now REAL NOT NULL, reading REAL NOT NULL);
    INSERT INTO remit_chains VALUES (1, 0, '', 0, 0);
    CREATE TABLE remit_audit (seq INTEGER PRIMARY KEY, chain INTEGER NOT NULL DEFAULT 1, record TEXT NOT NULL);`,
];
