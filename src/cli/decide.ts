import { existsSync, openSync } from "node:fs";
import type { Command } from "commander";
import type { Caller } from "../core/request.ts";
import { UserError } from "../core/user-error.ts";
import { Gate } from "../gate/gate.ts";
import { permitSigner } from "../gate/permit.ts";
import { unnamedState } from "../gate/unnamed-state.ts";
import { type LoadedPolicy, loadPolicy } from "../policy/load.ts";
import { Recorder } from "../review/cases/recorder.ts";
import { isPostgres, openStore } from "../store/open.ts";
import { type Pipe, servePipe } from "../surfaces/pipe.ts";
import { MAX_LINE_BYTES } from "../wire/limits.ts";
import { blockingInput } from "./input.ts";
import { callerOption, examples, namedState, parseCount, policyFile, type SharedOptions } from "./options.ts";
import { warn, write } from "./output.ts";
import { storeErrorReporter } from "./store-errors.ts";

interface Options extends SharedOptions {
  readonly caller?: Caller;
  readonly maxLine: number;
  readonly audit?: string;
  readonly record?: string;
  readonly signKey?: string;
}

/** A commit to a log waits for the disk, so it takes more lines. */
const LOGGED_CHUNK_BYTES = 120 * 1024;

export function define(command: Command): void {
  command
    .description("answer each JSON line on standard input with a decision")
    .addOption(callerOption("fix the caller for every line"))
    .option("--max-line <bytes>", "refuse longer lines", parseCount, MAX_LINE_BYTES)
    .option("--audit <file>", "append the hash-chained log to this file")
    .option("--record <file>", "write the traffic to this new file as cases, without secrets")
    .option("--sign-key <file>", "add a permit to each allow, signed with this Ed25519 key")
    .addHelpText(
      "after",
      examples(
        `echo '{"tool":"read_status","arguments":{"service":"api"}}' | remit decide`,
        `remit decide --state remit.db --caller '{"id":"agent-7"}' < fixtures/requests.ndjson`,
      ),
    )
    .action(run);
}

async function run(options: Options): Promise<void> {
  const loaded = loadPolicy(policyFile(options));
  const { policy } = loaded;
  const state = namedState(options) ?? unnamedState(policy, (choice) => `--state ${choice}`);
  const permits = options.signKey === undefined ? undefined : permitSigner(options.signKey);
  const store = await openStore(state, { auditFile: options.audit, isBatched: true });
  const gate = new Gate(policy, store, { permits, onStoreError: storeErrorReporter() });
  try {
    const listener = options.record === undefined ? undefined : recordTo(options.record, loaded);
    // A database connection needs the event loop while the pipe is idle.
    const input = isPostgres(state) ? process.stdin : blockingInput(store.logs ? LOGGED_CHUNK_BYTES : undefined);
    await servePipe(gate, { input, write, maxLine: options.maxLine, caller: options.caller, listener });
  } finally {
    await gate.close();
  }
}

function recordTo(file: string, loaded: LoadedPolicy): Pipe["listener"] {
  if (existsSync(file)) throw new UserError(`${file} exists. A recording is one scenario, so it needs a new file.`);
  const descriptor = openSync(file, "wx", 0o600);
  return new Recorder(loaded, { write: (line) => write(line, descriptor), warn }).listen;
}
