import type { Server } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Command } from "commander";
import { toolsOf } from "../core/access.ts";
import { randomHex } from "../core/crypto.ts";
import type { Caller } from "../core/request.ts";
import { UserError } from "../core/user-error.ts";
import { Gate } from "../gate/gate.ts";
import { loadPolicy } from "../policy/load.ts";
import { openStore } from "../store/open.ts";
import { Gateway } from "../surfaces/mcp/gateway.ts";
import { StrictStdio } from "../surfaces/mcp/stdio.ts";
import { MAX_LINE_BYTES } from "../wire/limits.ts";
import { invalidRequest } from "../wire/request.ts";
import { addWebhookOptions, openWebhook, type WebhookFlags } from "./announcing.ts";
import {
  callerOption,
  examples,
  NO_TOOLS,
  parseCount,
  parseWait,
  policyFile,
  type SharedOptions,
  sharedState,
} from "./options.ts";
import { logLine } from "./output.ts";
import { storeErrorReporter } from "./store-errors.ts";

interface Options extends SharedOptions, WebhookFlags {
  readonly caller?: Caller;
  readonly run?: string;
  readonly wait?: number;
  readonly audit?: string;
  readonly maxLine: number;
}

export function define(command: Command): void {
  command
    .description("serve the policy's sources as one MCP server on standard input and output")
    .addOption(callerOption("whom the client acts for (default: a caller with no identity)"))
    .option("--run <name>", "continue this run, and leave it open (default: a new run, which ends with the process)")
    .option("--wait <duration>", "how long a call waits for approvers (default: 50s)", parseWait)
    .option("--audit <file>", "append the hash-chained log to this file")
    .option("--max-line <bytes>", "refuse longer messages", parseCount, MAX_LINE_BYTES);
  addWebhookOptions(command)
    .addHelpText("after", examples(`remit mcp --policy /srv/agent/policy.json --caller '{"id":"ana"}'`))
    .action(serve);
}

async function serve(options: Options): Promise<void> {
  const loaded = loadPolicy(policyFile(options));
  if (loaded.links.sources.size === 0) {
    throw new UserError(
      `${loaded.file} has no "sources" to serve. Add one, or run \`remit init --from CLIENT_CONFIG\`.`,
    );
  }
  const { caller = {}, run = `mcp-${randomHex(8)}`, wait, maxLine } = options;
  if (!toolsOf(loaded.policy, caller).some(({ name }) => loaded.links.routes.has(name))) logLine(NO_TOOLS);
  const { webhook, files: ownFiles } = await openWebhook(options, logLine);
  const store = await openStore(sharedState(options), { auditFile: options.audit });
  const gate = new Gate(loaded.policy, store, {
    ownFiles,
    onStoreError: storeErrorReporter(),
    onOpened: webhook?.announce,
  });
  let server: Server | undefined;
  const gateway = new Gateway(gate, loaded, {
    wait,
    warn: logLine,
    listChanged: () => server?.sendToolListChanged().catch(() => {}),
  });
  const transport = new StrictStdio({
    input: process.stdin,
    output: process.stdout,
    maxLine,
    refused: (problem, id) => gate.answer(invalidRequest(problem, id, caller)),
    ended: () => gateway.stopWaiting(),
  });
  const makeServer = () => {
    server = gateway.server(caller, run);
    return server;
  };
  serveStdio(makeServer, { transport });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => transport.close());
  process.stderr.on("error", () => {});

  await transport.closed;
  await gateway.close();
  // A client that only probes starts a process too, and that is no run.
  if (options.run === undefined && gateway.hasCalls) await gate.answer({ op: "end", id: null, caller, run });
  await Promise.all([gate.close(), webhook?.close()]);
}
