import { reaches } from "../../core/access.ts";
import type { Grant } from "../../core/policy.ts";
import type { Caller } from "../../core/request.ts";
import { grantFinder, isGiven, leastCallers } from "../audience.ts";
import { reads } from "../conditions.ts";
import type { ToolFacts } from "../tool-facts.ts";
import { snakeCase, tellingArguments } from "./arguments.ts";
import type { Warning } from "./warning.ts";

const PRIVATE = /private|sensitive|secret|confidential|personal|pii/i;
const UNTRUSTED = /untrusted|tainted|injectable/i;
const OUTWARD_LABEL = /outward|outbound|egress|exfil/i;
const OUTWARD_NAME = /(^|_)(send|post|publish|upload|forward|share|tweet|webhook)(_|$)/;
const CALLERS_PER_GRANT = 10_000;

/** A caller, and the tools through which they read private data and untrusted text. */
type Exposure = { readonly caller: Caller; readonly secrets: string; readonly stranger: string };

export function exfiltrationWarnings(all: readonly ToolFacts[]): Warning[] {
  const tools = all.filter(({ tool }) => isGiven(tool));
  const exposed = exposedGrants(tools);
  return tools.flatMap((facts): Warning[] => {
    const { name, grants } = facts.tool;
    const exposure = grants.map((grant) => exposed.get(grant)).find(Boolean);
    if (exposure === undefined || !sendsUnasked(facts)) return [];
    const { caller, secrets, stranger } = exposure;
    const who = Object.keys(caller).length === 0 ? "anyone" : `the caller ${JSON.stringify(caller)}`;
    const message = `${who} can read private data with "${secrets}" and untrusted text with "${stranger}", and then send outward with "${name}" unasked`;
    const help =
      'Scope where it sends, such as with "from": ["user"], or add a rule that asks when the run has the untrusted label.';
    const place = ["tools", name];
    return [{ warning: "exfiltration", at: name, class: facts.tool.class, place, atKey: true, message, help }];
  });
}

function sendsUnasked(facts: ToolFacts): boolean {
  const { name, decision, labels, mutates, scopes } = facts.tool;
  if (decision !== "allow" || facts.rules.some(({ when }) => reads(when, "run", "labels"))) return false;
  const destinations = tellingArguments(facts).filter(({ purpose }) => purpose === "url" || purpose === "recipient");
  const isOutward =
    labels.some((label) => OUTWARD_LABEL.test(label)) || (mutates && OUTWARD_NAME.test(snakeCase(name)));
  // A read that takes `to` is a search, but any fetch tells a site what is in its URL.
  const free = destinations.some(({ purpose, isBound }) => !isBound && (mutates || isOutward || purpose === "url"));
  return free || (isOutward && destinations.length === 0 && scopes.length === 0);
}

/** The grants that reach a caller who has both kinds of reading. Callers are tried with one role each. */
function exposedGrants(tools: readonly ToolFacts[]): Map<Grant, Exposure> {
  const readers = (kind: RegExp) =>
    new Map(
      tools.flatMap(({ tool }) =>
        tool.labels.some((label) => kind.test(label)) ? tool.grants.map((grant) => [grant, tool.name] as const) : [],
      ),
    );
  const [privateReads, untrustedReads] = [readers(PRIVATE), readers(UNTRUSTED)];
  const exposed = new Map<Grant, Exposure>();
  if (privateReads.size === 0 || untrustedReads.size === 0) return exposed;
  const grants = [...new Set(tools.flatMap(({ tool }) => tool.grants))];
  const grantsOf = grantFinder(grants);
  for (const caller of distinctCallers(grants)) {
    const stated = Object.entries(caller).map(([field, value]) => ({ field, values: [value].flat() as string[] }));
    const held = grantsOf(stated).filter((grant) => reaches(grant, caller));
    const [secrets, stranger] = [privateReads, untrustedReads].map((by) =>
      held.map((grant) => by.get(grant)).find(Boolean),
    );
    if (secrets === undefined || stranger === undefined) continue;
    for (const grant of held) if (!exposed.has(grant)) exposed.set(grant, { caller, secrets, stranger });
  }
  return exposed;
}

function distinctCallers(grants: readonly Grant[]): Iterable<Caller> {
  const callers = new Map<string, Caller>();
  for (const { conditions } of grants) {
    let count = 0;
    for (const caller of leastCallers(conditions)) {
      if (++count > CALLERS_PER_GRANT) break;
      callers.set(JSON.stringify(caller), caller);
    }
  }
  return callers.values();
}
