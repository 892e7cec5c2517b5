import type { Json } from "../core/json.ts";
import { namesSecret, Secrets } from "./secrets.ts";

const REFERENCE = /\$\{([^}]+)\}/g;

/** Rewrites one value of a server's entry for a policy. `key` is its name, and `place` says where it stood. */
export type Translate = (key: string, value: Json | undefined, place: string) => string;

/** Turns the client's references, and each secret, into references to variables, which it notes in `environment`. */
export function translator(server: string, project: string, environment: Map<string, string>): Translate {
  const named = new Map<string, string>();
  /** How many of the server's own names each wish has used up. */
  const counts = new Map<string, number>();

  /** A reference to a variable that the client is to set to `value`. */
  function refer(wish: string, value: string): string {
    const asName = (text: string) => text.replace(/\W+/g, "_").replace(/^(?=\d)/, "_");
    const own = asName(`${server.toUpperCase()}_${wish}`);
    let name = named.get(`${own} ${value}`) ?? asName(wish);
    while ((environment.get(name) ?? value) !== value) {
      const count = (counts.get(own) ?? 0) + 1;
      counts.set(own, count);
      name = count > 1 ? `${own}_${count}` : own;
    }
    named.set(`${own} ${value}`, name);
    environment.set(name, value);
    return `\${${name}}`;
  }

  function reference(whole: string, body: string): string {
    if (body === "workspaceFolder") return project;
    if (body === "userHome") return `\${HOME}`;
    const [, name = body, fallback = ""] = /^(?:env:)?(\w+)(:-.*)?$/.exec(body) ?? [];
    const variable = name.replace(/^input:(.*)/, (_, id) => id.toUpperCase());
    return refer(variable, whole).replace(/\}$/, () => `${fallback}}`);
  }

  return (key, value, place) => {
    const text = String(value ?? "").replace(/^\$(\w+)$/, (_, name) => `\${${name}}`);
    // A secret may be typed beside a reference, as in `postgres://u:secret@${HOST}`.
    const typed = text.replace(REFERENCE, "x");
    const isPlain = typed === text;
    // `--token=…`, `TOKEN=…` and `Authorization: …` carry their own name.
    const [, label = "", name = key, rest = typed] =
      /^(([\w-]+)(?:=|: ))(.+)$/.exec(place.startsWith("args") ? typed : "") ?? [];
    const scheme = /^(Bearer|Basic|Token) /i.exec(rest)?.[0] ?? "";
    const isPath = /^(\.?|\$\{[^}]+\})\//.test(text.slice(label.length));
    const secrets = new Secrets();
    if (namesSecret(name) && !isPath) secrets.add(isPlain ? rest : rest.slice(scheme.length));
    if (isPlain && /^(env|headers)/.test(place)) secrets.addIfLikely(rest);
    secrets.addCredentials(rest);
    if (secrets.redact(rest) === rest) return text.replace(REFERENCE, reference);
    const variable = place.startsWith("env") ? key : `${server}-${name}`.toUpperCase();
    const skipped = label + scheme && `, after ${JSON.stringify(label + scheme)}`;
    return label + scheme + refer(variable, `<copy from ${server}.${place}${skipped}>`);
  };
}
