import type { Command } from "commander";
import { visible } from "../core/text.ts";
import { UserError } from "../core/user-error.ts";
import { Gate } from "../gate/gate.ts";
import { openStore } from "../store/open.ts";
import { openLog } from "../store/open-log.ts";
import type { Address } from "../surfaces/http/listen.ts";
import { LivePolicy } from "../surfaces/live-policy.ts";
import { addListenOptions, stopSignal } from "./listening.ts";
import { examples, policyFile, type SharedOptions, sharedState } from "./options.ts";
import { print, warn } from "./output.ts";

export function define(command: Command): void {
  addListenOptions(command, 8788)
    .description("serve the web page on which approvers see and answer what waits")
    .addHelpText(
      "after",
      examples("remit inbox --state remit.db", "remit inbox --host 0.0.0.0 --allow-host inbox.example.com"),
    )
    .action(run);
}

async function run(options: SharedOptions & Address): Promise<void> {
  const state = sharedState(options);
  if (state === "memory") {
    throw new UserError(
      "The inbox cannot see another process's memory. Give it the gates' SQLite or PostgreSQL --state.",
    );
  }
  const policy = new LivePolicy(policyFile(options));
  const [{ listen }, { inboxApp }] = await Promise.all([
    import("../surfaces/http/listen.ts"),
    import("../surfaces/inbox/app.ts"),
  ]);
  const store = await openStore(state);
  const log = await openLog({ state });
  let gate = new Gate(policy.loaded.policy, store);
  const stopWatching = policy.watch((loaded) => {
    gate = new Gate(loaded.policy, store);
  }, warn);
  try {
    const stopped = stopSignal();
    const { url, drain } = await listen(inboxApp({ gate: () => gate, log }, warn), options);
    print(`The inbox is at ${url}/`);
    print(visible(`It answers for ${store.location}, under ${policy.loaded.file}.`));
    print("There is no password or token: it shows nothing to a browser until its key is in the policy.");
    await stopped;
    await drain();
  } finally {
    stopWatching();
    await log.close();
    await store.close();
  }
}
