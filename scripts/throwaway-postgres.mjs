// A PostgreSQL for tests and benchmarks. Run directly, it prints its URL and lasts until it is interrupted.
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";

const DEBIAN = "/usr/lib/postgresql";
const NOBODY = 65534;

const programs = (existsSync(DEBIAN) ? readdirSync(DEBIAN) : [])
  .sort((a, b) => b - a)
  .map((version) => join(DEBIAN, version, "bin"))
  .find((folder) => existsSync(join(folder, "initdb")));

export const canStartPostgres = programs !== undefined;
export const hasPostgres = canStartPostgres || Boolean(process.env.REMIT_TEST_POSTGRES);

/** The server that `REMIT_TEST_POSTGRES` names, or else a new one. */
export async function anyPostgres() {
  const url = process.env.REMIT_TEST_POSTGRES;
  return url ? withSchemas(url, () => {}) : startPostgres();
}

/** A cluster of its own on a free loopback port, which may be crashed and restarted. */
export async function startPostgres() {
  const folder = mkdtempSync(join(tmpdir(), "remit-postgres-"));
  // PostgreSQL refuses to run as root.
  const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (user.uid) chownSync(folder, NOBODY, NOBODY);
  const run = (program, ...args) =>
    execFileSync(join(programs, program), ["-D", "data", ...args], { ...user, cwd: folder, stdio: "pipe" });

  const password = randomBytes(12).toString("hex");
  writeFileSync(join(folder, "password"), password);
  run("initdb", "--no-sync", "-U", "remit", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "--locale=C");
  const port = await freePort();
  const start = () => run("pg_ctl", "start", "-l", "log", "-o", `-p ${port} -h 127.0.0.1 -k ${folder}`);
  /** Ends every server process at once, without a checkpoint, so that the next start has to recover. */
  const crash = () => run("pg_ctl", "stop", "-m", "immediate");
  const remove = () => {
    if (existsSync(join(folder, "data/postmaster.pid"))) crash();
    rmSync(folder, { recursive: true, force: true });
  };
  process.once("exit", remove);
  start();
  return { ...withSchemas(`postgres://remit:${password}@127.0.0.1:${port}/postgres`, remove), crash, start };
}

function withSchemas(url, remove) {
  const schemas = [];
  return {
    url,
    /** The URL of an empty state. */
    async freshState() {
      const schema = `test_${randomBytes(6).toString("hex")}`;
      await runSql(url, `CREATE SCHEMA ${schema}`);
      schemas.push(schema);
      return `${url}${url.includes("?") ? "&" : "?"}options=-csearch_path%3D${schema}`;
    },
    async stop() {
      try {
        if (schemas.length > 0) await runSql(url, `DROP SCHEMA ${schemas} CASCADE`);
      } finally {
        remove();
      }
    },
  };
}

export async function runSql(url, sql) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(sql)).rows;
  } finally {
    await client.end();
  }
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

if (process.argv[1] === import.meta.filename) {
  console.log((await startPostgres()).url);
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit());
  setInterval(() => {}, 60_000);
}
