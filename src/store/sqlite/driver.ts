import { existsSync } from "node:fs";
import { once } from "../../core/once.ts";

type Sqlite = typeof import("node:sqlite");

/** Before it, a checkpoint in one process could lose another's commit (https://sqlite.org/wal.html#the_wal_reset_bug). */
const OLDEST_SAFE = [3, 51, 3];

/** Node's own SQLite where it has a safe one, or else the optional package with the same calls. */
export const sqliteDriver = once((): Sqlite => (isSafeVersion(process.versions.sqlite) && builtIn()) || standIn());

export function isSafeVersion(version = "0"): boolean {
  const differences = version.split(".").map((part, index) => Number(part) - (OLDEST_SAFE[index] ?? 0));
  return (differences.find((difference) => difference !== 0) ?? 0) >= 0;
}

function builtIn(): Sqlite | undefined {
  // Some versions of Node warn on stderr as it loads, and a hook's stderr is shown to the user.
  const { emitWarning } = process;
  process.emitWarning = () => {};
  try {
    return process.getBuiltinModule("node:sqlite");
  } finally {
    process.emitWarning = emitWarning;
  }
}

function standIn(): Sqlite {
  try {
    return prebuilt() ?? require("@photostructure/sqlite");
  } catch (cause) {
    throw new Error(
      `this Node has no SQLite ${OLDEST_SAFE.join(".")} or later, and the optional package @photostructure/sqlite did ` +
        "not load. Install Remit with its optional dependencies, or use Node 26.",
      { cause },
    );
  }
}

/** The package's usual binary, loaded directly. Its own loader takes ten times as long, which a hook pays on each call. */
function prebuilt(): Sqlite | undefined {
  const name = `@photostructure/sqlite/prebuilds/${process.platform}-${process.arch}/@photostructure+sqlite.glibc.node`;
  const file = require.resolve
    .paths(name)
    ?.map((folder) => `${folder}/${name}`)
    .find(existsSync);
  if (file === undefined || existsSync("/etc/alpine-release")) return undefined;
  const addon = { exports: {} };
  process.dlopen(addon, file);
  return addon.exports as Sqlite;
}
