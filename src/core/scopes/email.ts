import { quote } from "../text.ts";
import { hostPattern, plainHost, wildcardProblem } from "./host-name.ts";
import type { ScopeCheck } from "./scope.ts";

interface EmailOptions {
  readonly domains: readonly string[];
}

const LONGEST_ADDRESS = 254;

/**
 * Dot-separated words, `@` and a domain. Left out of what the standard permits: quotes, the routing marks `%` and `!`,
 * and what a mailer may take for a pipe, a file, a flag or an encoded word (`|`, `/`, a leading `-`, `=?`).
 */
const PLAIN_ADDRESS = /^(?!-)[\w#&'+=~-]+(?:\.[\w#&'+=~-]+)*@([^@[\]]+)$/;

/** The domain, in ASCII, if `text` is one plain address. */
function domainOfAddress(text: string): string | undefined {
  const written = text.length > LONGEST_ADDRESS ? undefined : PLAIN_ADDRESS.exec(text)?.[1];
  return written === undefined ? undefined : plainHost(written);
}

export function emailScope(options: EmailOptions): ScopeCheck {
  const patterns = options.domains.flatMap((entry) => hostPattern(entry) ?? []);
  const outside = `is not in a listed domain (${options.domains.join(", ")})`;
  return (value) => {
    const domain = typeof value === "string" ? domainOfAddress(value) : undefined;
    if (domain === undefined) {
      return { why: 'is not one plain address, such as "name@example.com"', detail: quote(value) };
    }
    return patterns.some((matches) => matches(domain)) ? undefined : { why: outside, detail: quote(value) };
  };
}

export function domainEntryProblem(entry: string): string | undefined {
  if (hostPattern(entry) && !entry.startsWith("[")) return undefined;
  if (entry.includes("@")) return 'Give only the domain, as in "example.com". For whole addresses, use "in".';
  return wildcardProblem(entry) ?? 'Write a domain in its plain form: "example.com" or "*.example.com".';
}
