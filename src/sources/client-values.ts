import type { Json } from "../core/json.ts";
import { namesSecret, Secrets } from "./secrets.ts";

/** Rewrites one value of a server's entry for a policy. `key` is its name, and `place` says where it stood. */
export type Translate = (key: string, value: Json | undefined, place: string) => string;

/** Turns the client's references, and each secret, into references to variables, which it notes in `environment`. */
export function translator(server: string, project: string, environment: Map<string, string>): Translate {
  /** A reference to a variable that the client is to set to `value`. */
  function refer(wish: string, value: string): string {
    const name = wish.replace(/\W+/g, "_").replace(/^(?=\d)/, "_");
    if ((environment.get(name) ?? value) !== value) return refer(`${server.toUpperCase()}_${name}`, value);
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
    if (text.includes("${")) return text.replace(/\$\{([^}]+)\}/g, reference);
    // `--token=…`, `TOKEN=…` and `Authorization: …` carry their own name.
    const [, label = "", name = key, rest = text] =
      /^(([\w-]+)(?:=|: ))(.+)$/.exec(place.startsWith("args") ? text : "") ?? [];
    const secrets = new Secrets();
    if (namesSecret(name) && !/^\.?\//.test(rest)) secrets.add(rest);
    if (/^(env|headers)/.test(place)) secrets.addIfLikely(rest);
    secrets.addCredentials(rest);
    if (secrets.redact(rest) === rest) return text;
    const scheme = /^(Bearer|Basic|Token) /i.exec(rest)?.[0] ?? "";
    const variable = place.startsWith("env") ? key : `${server}-${name}`.toUpperCase();
    const skipped = label + scheme && `, after ${JSON.stringify(label + scheme)}`;
    return label + scheme + refer(variable, `<copy from ${server}.${place}${skipped}>`);
  };
}
