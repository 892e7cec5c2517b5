import { type Command, InvalidArgumentError } from "commander";
import { UserError } from "../core/user-error.ts";
import type { Webhook } from "../surfaces/webhook.ts";
import { nowAndThen } from "./store-errors.ts";

export interface WebhookFlags {
  readonly webhook?: string;
  readonly webhookSecretFile?: string;
  readonly inboxUrl?: string;
}

const LOCAL_INBOX = "http://127.0.0.1:8788";

export function addWebhookOptions(command: Command): Command {
  return command
    .option("--webhook <url>", "announce each pending action here (default: $REMIT_WEBHOOK_URL)")
    .option(
      "--webhook-secret-file <file>",
      "sign announcements with this (default: $REMIT_WEBHOOK_SECRET, or a new file)",
    )
    .option("--inbox-url <url>", `the inbox that announcements link to (default: ${LOCAL_INBOX})`, parseHttpUrl);
}

/** The webhook, if one is asked for, and the files that it relies on. */
export async function openWebhook(
  flags: WebhookFlags,
  say: (line: string) => void,
): Promise<{ webhook?: Webhook; files: readonly string[] }> {
  const url = flags.webhook ?? (process.env.REMIT_WEBHOOK_URL || undefined);
  if (url === undefined) return { files: [] };
  // The URL may be a credential, and commander would repeat it.
  if (!isHttpUrl(url)) throw new UserError("The webhook must be an http:// or https:// URL with no user or password.");
  const { Webhook, WEBHOOK_SECRET } = await import("../surfaces/webhook.ts");
  const { loadSecret } = await import("../surfaces/secret.ts");
  const { text, notice, files } = loadSecret(WEBHOOK_SECRET, flags.webhookSecretFile);
  say(notice);
  const inboxUrl = flags.inboxUrl ?? LOCAL_INBOX;
  return { webhook: new Webhook({ url, secret: text, inboxUrl, warn: nowAndThen(say) }), files };
}

export function parseHttpUrl(text: string): string {
  if (!isHttpUrl(text)) throw new InvalidArgumentError("It must be an http:// or https:// URL.");
  return new URL(text).href;
}

function isHttpUrl(text: string): boolean {
  const url = URL.parse(text);
  return url !== null && /^https?:$/.test(url.protocol) && url.username === "" && url.password === "";
}
