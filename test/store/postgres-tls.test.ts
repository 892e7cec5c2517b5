import { spawnSync } from "node:child_process";
import { chownSync, copyFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { canStartPostgres, runSql, startPostgres } from "../../scripts/throwaway-postgres.mjs";
import { ROOT, remit, scratchFolder } from "../support/cli.ts";

const canRun = canStartPostgres && spawnSync("openssl", ["version"]).status === 0;

/** A server with a certificate that it signed itself. */
async function withTls() {
  const server = await startPostgres();
  onTestFinished(() => server.stop());
  const [{ data_directory: cwd }] = await runSql(server.url, "SHOW data_directory");
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout server.key -out server.crt";
  spawnSync("openssl", `${request} -subj /CN=db -addext subjectAltName=IP:127.0.0.1`.split(" "), { cwd });
  const { uid, gid } = statSync(cwd);
  chownSync(join(cwd, "server.key"), uid, gid);
  await runSql(server.url, "ALTER SYSTEM SET ssl = on");
  server.crash();
  server.start();
  const certificate = join(scratchFolder(), "server.crt");
  copyFileSync(join(cwd, "server.crt"), certificate);
  return { url: server.url, certificate };
}

test.runIf(canRun)(
  "URLs as providers give them connect quietly, or say what is wrong (needs PostgreSQL and openssl)",
  async () => {
    const { url, certificate } = await withTls();
    const decide = (state, env = {}) => {
      const input = '{"tool":"read_status","arguments":{"service":"api"}}';
      return remit(["decide", "--policy", join(ROOT, "policy.json"), "--state", state], { input, env });
    };
    const allowed = { stdout: expect.stringContaining('"allow"'), stderr: "" };
    expect(decide(`${url}?sslmode=require&channel_binding=require&sslrootcert=${certificate}`)).toMatchObject(allowed);
    expect(decide(`${url}?sslrootcert=system`, { NODE_EXTRA_CA_CERTS: certificate })).toMatchObject(allowed);
    for (const [state, advice] of [
      [`${url}?sslmode=require`, "sslrootcert=FILE"],
      [`${url}?sslmode=require&sslrootcert=system&uselibpqcompat=true`, "sslrootcert=FILE"],
      [`${url}?ssl=false`, "sslmode=disable"],
      [url.replace(/:\w+@/, "@"), "PGPASSWORD"],
    ]) {
      const { status, stderr } = decide(state, { PGPASSWORD: "" });
      expect([status, stderr.trim().split("\n")]).toEqual([2, [expect.stringContaining(advice)]]);
    }
  },
);
