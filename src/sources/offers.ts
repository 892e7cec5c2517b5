import { type Json, member } from "../core/json.ts";
import { mutates } from "../policy/classes.ts";
import { usesOf } from "../policy/link.ts";
import type { Lock } from "../policy/lock.ts";
import type { PolicyDocument } from "../policy/shape.ts";

/** Model APIs take no longer name, and only letters, digits, `_` and `-`. */
const LONGEST_NAME = 64;

/** An entry that the author could add to the policy's `tools`. */
export interface Offer {
  readonly name: string;
  readonly entry: { readonly class: string; readonly source: string; readonly as?: string };
  readonly hint: string;
}

/** One offer for each locked tool that the policy does not name, under a name that is still free. */
export function offersFor(document: PolicyDocument, lock: Lock, search = ""): Offer[] {
  const used = new Set(usesOf(document as unknown as Json).map(({ source, name }) => `${source}\0${name}`));
  const taken = new Set(Object.keys(document.tools));
  const classes = Object.entries(document.classes);
  const reading = classes.find(([name, { decision }]) => decision === "allow" && !mutates(document, { class: name }));
  const asking = classes.find(([, { decision }]) => decision === "needs_approval");
  const offers: Offer[] = [];
  for (const [source, { tools }] of lock) {
    for (const upstream of Object.keys(tools).sort()) {
      const { description = "", annotations } = tools[upstream] ?? {};
      if (used.has(`${source}\0${upstream}`)) continue;
      if (!`${upstream} ${description}`.toLowerCase().includes(search.toLowerCase())) continue;
      const reads = member(annotations, "readOnlyHint") === true;
      const name = freeName(upstream, source, taken);
      taken.add(name);
      const suggested = reads ? (reading?.[0] ?? "read") : (asking?.[0] ?? "mutation");
      const entry = { class: suggested, source, ...(name !== upstream && { as: upstream }) };
      offers.push({ name, entry, hint: reads ? "says that it only reads" : "may change things" });
    }
  }
  return offers;
}

function freeName(upstream: string, source: string, taken: ReadonlySet<string>): string {
  for (let attempt = 0; ; attempt++) {
    const prefix = attempt === 0 ? "" : `${source.slice(0, 20)}${attempt === 1 ? "" : attempt}_`;
    const name = `${prefix}${upstream}`.replace(/[^\w-]+/g, "_").slice(0, LONGEST_NAME);
    if (!taken.has(name)) return name;
  }
}
