import * as z from "zod/mini";
import { about, names, text } from "./shape-parts.ts";

const pathShape = z.strictObject({
  under: about(names, "Roots. A relative root starts at the policy's folder."),
  except: about(names, "Globs that are out of scope, in any letter case.", "optional"),
  spare: about(names, 'File names that no wildcard in `except` matches, such as ".env.example".', "optional"),
  resolve: about(z.boolean(), "Set to false for paths on another machine, whose links cannot be seen.", "optional"),
  own: about(z.literal("deny"), "Denies Remit's own files even where the scope's `else` would ask.", "optional"),
});

const urlShape = z.strictObject({
  hosts: about(names, "Hosts, each with an optional port. `*.example.com` means subdomains only."),
  schemes: about(names, 'Defaults to ["https"].', "optional"),
});

const emailShape = z.strictObject({ domains: about(names, "Domains. `*.example.com` means subdomains only.") });

const shellShape = z.strictObject({
  allow: about(names, "Each command must start with the words of one entry.", "optional"),
  ask: about(names, "Commands that need approval, wherever their flags stand.", "optional"),
  deny: about(names, "Commands that are denied, wherever their flags stand.", "optional"),
  paths: about(pathShape, "Where named files may lie. Omitted, no file may be named.", "optional"),
});

export type PathSpec = z.infer<typeof pathShape>;
export type UrlSpec = z.infer<typeof urlShape>;
export type EmailSpec = z.infer<typeof emailShape>;
export type ShellSpec = z.infer<typeof shellShape>;

export interface ScopeKinds {
  in?: string | unknown[] | undefined;
  path?: PathSpec | undefined;
  url?: UrlSpec | undefined;
  email?: EmailSpec | undefined;
  shell?: ShellSpec | undefined;
  from?: string[] | undefined;
  links?: ScopeKinds | undefined;
  anyOf?: ScopeKinds[] | undefined;
}

const innerScope: z.ZodMiniType<ScopeKinds> = z.lazy(() => z.strictObject(kinds));

const kinds = {
  in: about(z.union([z.array(z.unknown()), text]), "A list of values, or CEL that gives one.", "optional"),
  path: about(pathShape, "A file path under one of the roots.", "optional"),
  url: about(urlShape, "A URL on a listed host.", "optional"),
  email: about(emailShape, "One plain address in a listed domain.", "optional"),
  shell: about(shellShape, "A Bash line, judged by its grammar.", "optional"),
  from: about(names, "Origins that the value must have in this run: `user`, `template` or a vouched kind.", "optional"),
  links: about(innerScope, "A scope that each link in the text must satisfy.", "optional"),
  anyOf: about(z.array(innerScope), "Scopes of which one must hold.", "optional"),
};

export const scopeShape = z.strictObject({
  ...kinds,
  optional: about(z.boolean(), "Lets the argument be missing, null or an empty list.", "optional"),
  else: about(z.enum(["deny", "needs_approval"]), "The verdict outside the scope. Defaults to deny.", "optional"),
});

export type ScopeDocument = z.infer<typeof scopeShape>;
