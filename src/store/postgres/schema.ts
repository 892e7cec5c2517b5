import { randomHex } from "../../core/crypto.ts";

/**
 * The log has this many chains from the start. A transaction borrows the first that is free, so writers do not queue
 * for one head, short-lived processes leave no chains behind, and a missing chain is plain to see.
 */
export const CHAINS = 256;

/** Step N takes the schema from version N to N + 1. A released step never changes. */
export const MIGRATIONS: readonly (() => string)[] = [
  () => `
    CREATE TABLE remit_meta (version integer NOT NULL, secret text NOT NULL);
    INSERT INTO remit_meta VALUES (0, '${randomHex(32)}');
    CREATE SEQUENCE remit_execution;
    CREATE TABLE remit_entries (
      serial bigserial, kind text COLLATE "C", owner text COLLATE "C", key text COLLATE "C",
      expires float8 NOT NULL, weight integer NOT NULL, value text NOT NULL, PRIMARY KEY (kind, owner, key));
    CREATE INDEX remit_entries_expires ON remit_entries (expires);
    CREATE TABLE remit_calls (
      execution bigint PRIMARY KEY, owner text COLLATE "C" NOT NULL, run text COLLATE "C" NOT NULL,
      id text COLLATE "C" NOT NULL, expires float8 NOT NULL, weight integer NOT NULL, value text NOT NULL);
    CREATE INDEX remit_calls_run ON remit_calls (owner, run, id);
    CREATE TABLE remit_chains (
      chain integer PRIMARY KEY, seq bigint NOT NULL DEFAULT 0, hash text NOT NULL DEFAULT '',
      now float8 NOT NULL DEFAULT 0, reading float8 NOT NULL DEFAULT 0) WITH (fillfactor = 70);
    INSERT INTO remit_chains (chain) SELECT generate_series(1, ${CHAINS});
    CREATE TABLE remit_audit (
      position bigserial PRIMARY KEY, chain integer NOT NULL, seq bigint NOT NULL, record text NOT NULL,
      UNIQUE (chain, seq));`,
];
