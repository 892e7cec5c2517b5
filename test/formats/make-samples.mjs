// Stores a sample of each format in samples/VERSION, made by the built command. Run it once for each release that
// changes a format. The samples of a version that was released never change. Needs PostgreSQL.
import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startPostgres } from "../../scripts/throwaway-postgres.mjs";
import { ANSWERS, after, BEFORE, OPENAPI, POLICY } from "./scenario.mjs";

// A store's time never runs backwards, so a state from the future has not aged when a test opens it.
const CLOCK = `--import=data:text/javascript,Date.now=()=>${Date.parse("2200-01-01T00:00:00Z")}`;
const KEY = "test-only.key";
const KEPT = ["policy.json", "policy.lock.json", "openapi.json", KEY, "state.db", "audit.ndjson", "run.cases.ndjson"];

const root = join(import.meta.dirname, "../..");
const { version } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const samples = join(import.meta.dirname, "samples", version);
if (existsSync(samples)) throw new Error(`${samples} exists. Remove it first, unless that version was released.`);

const cwd = mkdtempSync(join(tmpdir(), "remit-samples-"));
process.once("exit", () => rmSync(cwd, { recursive: true }));
const remit = (words, input) =>
  execFileSync(process.execPath, [CLOCK, join(root, "dist/remit.cjs"), ...words.split(" ")], {
    cwd,
    input,
    env: { HOME: cwd },
    encoding: "utf8",
  });
const ndjson = (values) => values.map((value) => `${JSON.stringify(value)}\n`).join("");

writeFileSync(join(cwd, "policy.json"), POLICY);
writeFileSync(join(cwd, "openapi.json"), JSON.stringify(OPENAPI));
remit("sync");
remit(`keygen tester --out ${KEY}`);
const replies = remit("decide --state state.db --audit audit.ndjson --record run.cases.ndjson", ndjson(BEFORE));
const pending = (name) => JSON.parse(replies.split("\n")[BEFORE.findIndex(({ id }) => id === name)]).approval;
for (const [name, verb] of Object.entries(ANSWERS)) {
  remit(`${verb} ${pending(name).id} --state state.db --key ${KEY} --yes`);
}

const postgres = await startPostgres();
copyFileSync(join(cwd, "state.db"), join(cwd, "moved.db"));
remit(`state move --state moved.db --to ${postgres.url}`);
const dump = execFileSync("pg_dump", ["--no-owner", "--rows-per-insert=1000", postgres.url], { encoding: "utf8" });

mkdirSync(samples, { recursive: true });
for (const name of KEPT) copyFileSync(join(cwd, name), join(samples, name));
writeFileSync(join(samples, KEY), `A published test key. Never enrol it.\n${readFileSync(join(cwd, KEY))}`);
writeFileSync(join(samples, "next.ndjson"), ndjson(after(pending("waiting"))));
// Plain statements that name no schema, so that a test can load them into any.
const plain = dump.replace(/^(?:--|\\|SET |SELECT pg_catalog.set_config).*\n|^\n/gm, "").replaceAll("public.", "");
writeFileSync(join(samples, "postgres.sql"), plain);
console.log(`Wrote ${samples}`);
