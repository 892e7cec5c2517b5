import { lowerAscii } from "./path-text.ts";

const LABELS = /^[a-z\d_-]+(?:\.[a-z\d_-]+)*$/;
const LONGEST_HOST = 253;

/**
 * The ASCII form of a host, if every parser reads `written` as that host. It must be spelled as it will be sent, or
 * be the Unicode form of just that. So `0x7f.1`, `%65xample.com` and full-width letters give `undefined`.
 */
export function plainHost(written: string): string | undefined {
  if (written.length > LONGEST_HOST) return undefined;
  const host = URL.parse(`https://${written}/`)?.hostname;
  if (host === undefined) return undefined;
  const lower = lowerAscii(written);
  if (host.startsWith("[")) return /^\[[\da-f:.]+\]$/.test(lower) ? host : undefined;
  if (!LABELS.test(host)) return undefined;
  if (host === lower) return host;
  // The two IDNA standards send these four characters to different domains.
  if (/ß|ς|\u200c|\u200d/.test(lower)) return undefined;
  return process.getBuiltinModule("node:url").domainToUnicode(host) === lower ? host : undefined;
}

/** A test for a `plainHost` against one entry of a policy, or `undefined` if the entry is no host. */
export function hostPattern(entry: string): ((host: string) => boolean) | undefined {
  const subdomains = entry.startsWith("*.");
  const listed = plainHost((subdomains ? entry.slice(2) : entry).toLowerCase());
  if (listed === undefined) return undefined;
  if (!subdomains) return (host) => host === listed;
  return /^\[|^[\d.]+$/.test(listed) ? undefined : (host) => host.endsWith(`.${listed}`);
}

export function wildcardProblem(entry: string): string | undefined {
  if (!entry.replace(/^\*\./, "").includes("*")) return undefined;
  return 'The only wildcard is a leading "*.", as in "*.example.com". There is none for "everything".';
}
