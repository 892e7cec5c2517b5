import { setTimeout as sleep } from "node:timers/promises";
import type { PendingAction } from "../core/approval/action.ts";
import { targetOf } from "../core/arguments.ts";
import { nodeCrypto } from "../core/crypto.ts";
import type { Policy } from "../core/policy.ts";
import { messageOf, shorten, visible } from "../core/text.ts";
import type { SecretKind } from "./secret.ts";

interface WebhookOptions {
  /** Often a credential itself, so no message shows it. */
  readonly url: string;
  readonly secret: string;
  readonly inboxUrl: string;
  warn(line: string): void;
}

interface Message {
  /** The pending action's id, which is the same for each attempt. */
  readonly id: string;
  readonly body: string;
}

const SECRET_PREFIX = "whsec_";
const MAX_QUEUED = 1000;
const SENDERS = 4;
const TIMEOUT = 5000;
const RETRY_PAUSES = [1000, 5000];
const CLOSING_TIME = 3000;

export const WEBHOOK_SECRET: SecretKind = {
  what: "webhook secret",
  variable: "REMIT_WEBHOOK_SECRET",
  defaultName: "webhook-secret",
  make: () => SECRET_PREFIX + nodeCrypto().randomBytes(32).toString("base64"),
};

/** Announces pending actions in the background, signed as Standard Webhooks are. No verdict waits for it. */
export class Webhook {
  readonly counts = { delivered: 0, failed: 0, dropped: 0 };
  readonly #options: WebhookOptions;
  readonly #key: Buffer;
  readonly #queue: Message[] = [];
  readonly #senders = new Set<Promise<void>>();
  readonly #closed = new AbortController();

  constructor(options: WebhookOptions) {
    const { secret } = options;
    this.#options = options;
    this.#key = secret.startsWith(SECRET_PREFIX)
      ? Buffer.from(secret.slice(SECRET_PREFIX.length), "base64")
      : Buffer.from(secret);
  }

  readonly announce = (action: PendingAction, policy: Policy): void => {
    if (this.#queue.length >= MAX_QUEUED) {
      this.counts.dropped++;
      this.#options.warn(`The webhook has ${MAX_QUEUED} announcements waiting, so new ones are dropped.`);
      return;
    }
    this.#queue.push({ id: action.id, body: announcement(action, policy, this.#options.inboxUrl) });
    this.#startSender();
  };

  /** Gives what is queued a last, short chance. */
  async close(): Promise<void> {
    const timer = setTimeout(() => this.#closed.abort(), CLOSING_TIME);
    while (this.#senders.size > 0) await Promise.all(this.#senders);
    clearTimeout(timer);
  }

  #startSender(): void {
    const message = this.#senders.size < SENDERS ? this.#queue.shift() : undefined;
    if (message === undefined) return;
    const sender = this.#deliver(message)
      .then(
        () => void this.counts.delivered++,
        (error) => {
          this.counts.failed++;
          this.#options.warn(visible(`The webhook did not take ${message.id}: ${messageOf(error)}`));
        },
      )
      .finally(() => {
        this.#senders.delete(sender);
        this.#startSender();
      });
    this.#senders.add(sender);
  }

  async #deliver(message: Message): Promise<void> {
    for (let attempt = 0; ; attempt++) {
      const answer = await this.#post(message).catch((error: Error) => messageOf(error.cause ?? error));
      if (typeof answer === "number" && answer < 300) return;
      const mayBeTransient = typeof answer === "string" || answer === 429 || answer >= 500;
      const pause = RETRY_PAUSES[attempt];
      if (!mayBeTransient || pause === undefined) {
        throw new Error(typeof answer === "string" ? answer : `status ${answer}`);
      }
      await sleep(pause, undefined, { signal: this.#closed.signal });
    }
  }

  async #post({ id, body }: Message): Promise<number> {
    const timestamp = String(Math.floor(Date.now() / 1000));
    const signature = nodeCrypto().createHmac("sha256", this.#key).update(`${id}.${timestamp}.${body}`);
    this.#closed.signal.throwIfAborted();
    const response = await fetch(this.#options.url, {
      method: "POST",
      headers: {
        "content-type": "application/json",
        "webhook-id": id,
        "webhook-timestamp": timestamp,
        "webhook-signature": `v1,${signature.digest("base64")}`,
      },
      body,
      redirect: "manual",
      signal: AbortSignal.timeout(TIMEOUT),
    });
    await response.body?.cancel();
    return response.status;
  }
}

/** The action's `why` stays out, since it may quote any argument. */
function announcement(action: PendingAction, policy: Policy, inboxUrl: string): string {
  const { id, tool, caller, run, expires, route } = action;
  const definition = policy.tools.get(tool);
  const target = definition && targetOf(definition, action.arguments);
  // No inbox can see a state that is kept in memory.
  const url = route === "store" ? `${inboxUrl.replace(/\/+$/, "")}/#action=${encodeURIComponent(id)}` : undefined;
  const text = [
    `${slackCode(tool)} waits for approval until ${expires}.`,
    caller.id && `Caller: ${slackCode(caller.id)}`,
    caller.tenant && `Tenant: ${slackCode(caller.tenant)}`,
    target && `Target: ${slackCode(JSON.stringify(target))}`,
    url && `<${url}|Review it in the inbox>`,
  ];
  return JSON.stringify({
    type: "approval.pending",
    timestamp: new Date().toISOString(),
    data: { id, tool, target, caller, run, expires, url },
    text: text.filter(Boolean).join("\n"),
    unfurl_links: false,
  });
}

/** Inside a code span Slack formats nothing, and with these three escaped it makes no mention or labelled link. */
function slackCode(text: string): string {
  const inert = visible(shorten(text, 500)).replaceAll("`", "\\u0060");
  return `\`${inert.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;")}\``;
}
