import { once } from "../once.ts";

const topLevelDomains = once(() => new Set(topLevelDomainList()));

export function topLevelDomainList(): string[] {
  return require("tlds") as string[];
}

export function isTopLevelDomain(label: string): boolean {
  return label.startsWith("xn--") || topLevelDomains().has(label);
}

const ADDRESS = /^[\w.#&'+=~-]+@[\w-]+\.[\w.-]+$/;
const WEB_LINK = /^(https?:\/\/)?([\w.-]+)(:\d+)?([/?#]\S*)?$/i;
const IPV4 = /^\d{1,3}(?:\.\d{1,3}){3}$/;

export function isAddress(text: string): boolean {
  return ADDRESS.test(text);
}

function readWebLink(text: string): { scheme: string; rest: string } | undefined {
  const [, scheme = "", written, port = "", path = ""] = WEB_LINK.exec(text) ?? [];
  if (written === undefined) return undefined;
  const host = written.toLowerCase();
  const dot = host.lastIndexOf(".");
  if (scheme === "" && !(dot > 0 && (isTopLevelDomain(host.slice(dot + 1)) || IPV4.test(host)))) return undefined;
  return { scheme: scheme.toLowerCase(), rest: host + port + (path === "/" ? "" : path) };
}

/** The form in which a value is remembered. Only the ASCII letters of hosts and e-mail addresses lose their case. */
export function spellingOf(text: string): string {
  if (!text.includes(".") && !text.includes(":")) return text;
  if (isAddress(text)) return text.toLowerCase();
  const link = readWebLink(text);
  return link ? link.scheme + link.rest : text;
}

/** Each remembered form that stands for `value`. A link may gain or lose its scheme, but not go from HTTPS to HTTP. */
export function spellingsFor(value: string | number): string[] {
  if (typeof value === "number") {
    const withCents = value.toFixed(2);
    return Number(withCents) === value ? [String(value), withCents] : [String(value)];
  }
  const link = readWebLink(value);
  if (link === undefined) return [spellingOf(value)];
  const schemes = link.scheme === "http://" ? ["http://", ""] : ["https://", "", "http://"];
  return schemes.map((scheme) => scheme + link.rest);
}
