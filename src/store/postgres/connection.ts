// What stands between a PostgreSQL URL as people write it and node-postgres.
import type { ClientConfig } from "pg";
import { messageOf } from "../../core/text.ts";

const HINTS: readonly [RegExp, string][] = [
  [/client password must be/, "the server wants a password. Put it in the URL or in PGPASSWORD."],
  [
    /^(self.signed certificate|unable to (verify|get))/,
    "the server's certificate is not trusted. Add sslrootcert=FILE to the URL, with its authority's certificate.",
  ],
];

export function connectionSettings(url: string): ClientConfig {
  // With one of these unescaped, part of the password would be read as the port or the database, and then shown.
  if (/^\w+:\/\/[^@:]*:[^@]*[/?#][^@]*@/.test(url)) throw new Error("percent-encode each / ? # and @ in its password.");
  const has = (option: string) => new RegExp(`[?&]${option}(&|$)`).test(url);
  // With any other value, node-postgres throws where nothing can catch it.
  if (has("ssl=[^&]+") && !has("ssl=(true|1|0|no-verify)")) {
    throw new Error("write sslmode=verify-full or sslmode=disable, not ssl=.");
  }
  // It would look for a file of that name.
  const trusting = url.replace(/(?<=[?&])sslrootcert=system(?=&|$)/, "sslmode=verify-full");
  // It verifies in these modes too, but says so in nine lines on each start, and its next major version will not.
  const verifies = !has("uselibpqcompat=true") || trusting !== url;
  return {
    connectionString: verifies
      ? trusting.replace(/(?<=[?&]sslmode=)(prefer|require|verify-ca)(?=&|$)/g, "verify-full")
      : url,
    enableChannelBinding: has("channel_binding=(prefer|require)"),
  };
}

/** The error, or one that says what to do about it. */
export function explained(error: unknown): unknown {
  // A refusal on each of a host's addresses comes as one error without a message.
  if (error instanceof AggregateError) return new Error(error.errors.map(messageOf).join("; "));
  const hint = HINTS.find(([message]) => message.test(messageOf(error)));
  return hint ? new Error(hint[1]) : error;
}
