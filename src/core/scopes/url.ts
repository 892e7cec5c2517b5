import { quote } from "../text.ts";
import { hostPattern, plainHost, wildcardProblem } from "./host-name.ts";
import type { ScopeCheck } from "./scope.ts";

interface UrlOptions {
  readonly hosts: readonly string[];
  readonly schemes?: readonly string[] | undefined;
}

const SCHEME_AND_AUTHORITY = /^([a-z][a-z\d+.-]*):\/\/([^/?#]*)/i;
const HOST_AND_PORT = /^(\[[^\]]*\]|[^:]+)(?::([1-9]\d{0,4}))?$/;
const READ_DIFFERENTLY = /[\\\s\p{Cc}\p{Cs}]/u;
const OWN_PORTS = new Map(Object.entries({ http: "80", https: "443", ws: "80", wss: "443", ftp: "21" }));

export function urlScope(options: UrlOptions): ScopeCheck {
  const schemes = (options.schemes ?? ["https"]).map((scheme) => scheme.toLowerCase());
  const entries = options.hosts.flatMap((entry) => readEntry(entry) ?? []);

  function whyNot(url: string): string | undefined {
    if (READ_DIFFERENTLY.test(url)) return "has a space, a backslash or a control character; percent-encode it";
    const [, writtenScheme, authority = ""] = SCHEME_AND_AUTHORITY.exec(url) ?? [];
    if (writtenScheme === undefined) return 'is not a full URL, such as "https://host/path"';
    const scheme = writtenScheme.toLowerCase();
    if (!schemes.includes(scheme)) return `does not use the scheme ${schemes.join(" or ")}`;
    if (authority.includes("@")) return "has credentials before its host";
    const [, writtenHost = "", writtenPort] = HOST_AND_PORT.exec(authority) ?? [];
    const host = plainHost(writtenHost);
    if (host === undefined) return "has a host or port that is not in its plain form";
    const ownPort = OWN_PORTS.get(scheme);
    const port = writtenPort ?? ownPort;
    if (entries.some((entry) => entry.matches(host) && (entry.port ?? ownPort) === port)) return undefined;
    return `is not on a listed host and port (${options.hosts.join(", ")})`;
  }

  return (value) => {
    const why = typeof value === "string" ? whyNot(value) : "is not a URL";
    return why ? { why, detail: quote(value) } : undefined;
  };
}

function readEntry(entry: string) {
  const [, host = "", port] = HOST_AND_PORT.exec(entry) ?? [];
  const matches = hostPattern(host);
  return matches && Number(port ?? 0) < 65_536 ? { matches, port } : undefined;
}

export function hostEntryProblem(entry: string): string | undefined {
  if (readEntry(entry)) return undefined;
  if (entry.includes("/")) return 'Give only the host, as in "docs.example.com": no scheme, path or address range.';
  return wildcardProblem(entry) ?? 'Write a host in its plain form: "example.com", "*.example.com" or "[::1]:8080".';
}

export function schemeProblem(scheme: string): string | undefined {
  return /^[a-z][a-z\d+.-]*$/i.test(scheme) ? undefined : 'Give only the name of the scheme, as in "https".';
}
