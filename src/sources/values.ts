import { memberAt } from "../core/json.ts";
import type { Caller } from "../core/request.ts";
import { parseTemplate, type Reference, referencesOf, type Template } from "../policy/template.ts";
import { type HeaderValues, NotSent } from "./connection.ts";
import { namesSecret, type Secrets } from "./secrets.ts";

// A header loses spaces at its ends, which would make "acme " the tenant "acme".
const HEADER_VALUE = /^(?:[!-~¡-ÿ](?:[ -~¡-ÿ]*[!-~¡-ÿ])?)?$/;

/** Fills the references in one setting, and notes the secrets among their values. `key` is the setting's name. */
export function fill(key: string, text: string, secrets: Secrets): string {
  return fillTemplate(key, parseTemplate(text), {}, secrets);
}

/** One caller's own copy of a source's headers. Without a caller, as in `sync`, those that need one are left out. */
export function fillHeaders(
  headers: ReadonlyMap<string, Template>,
  caller: Caller | undefined,
  secrets: Secrets,
): HeaderValues {
  const filled: Record<string, string> = {};
  for (const [name, template] of headers) {
    if (!caller && referencesOf(template).some((reference) => reference.from === "caller")) continue;
    const value = fillTemplate(name, template, caller ?? {}, secrets);
    if (!HEADER_VALUE.test(value)) throw new NotSent(`the value for the header ${name} cannot be sent in a header`);
    filled[name] = value;
  }
  return filled;
}

function fillTemplate(key: string, template: Template, caller: Caller, secrets: Secrets): string {
  const isSecret = namesSecret(key);
  const parts = template.map((part) => {
    if (typeof part === "string") return part;
    const value = lookUp(part, caller);
    if (isSecret || namesSecret(part.name)) secrets.add(value);
    else if (part.from === "environment") secrets.addIfLikely(value);
    return value;
  });
  const text = parts.join("");
  // The last word follows a scheme such as "Bearer", whether it came from a reference or was typed into the policy.
  if (isSecret) secrets.add(text.split(" ").at(-1) ?? text);
  secrets.addCredentials(text);
  return text;
}

function lookUp(reference: Reference, caller: Caller): string {
  if (reference.from === "environment") {
    // A secret read from a file often ends in a line break.
    const value = process.env[reference.name]?.replace(/[\r\n]+$/, "") || reference.fallback;
    if (value === undefined) throw new NotSent(`the environment variable ${reference.name} is not set`);
    return value;
  }
  const items = [memberAt(caller, reference.path)].flat();
  const isPlain = (item: unknown) =>
    typeof item !== "object" && item !== undefined && item !== "" && !(items.length > 1 && String(item).includes(","));
  if (items.length === 0 || !items.every(isPlain)) throw new NotSent(`${reference.name} is not a plain value`);
  return items.join(",");
}
