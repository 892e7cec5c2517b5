import { isGiven } from "../audience.ts";
import { asksPlainly, type ToolFacts } from "../tool-facts.ts";
import { type Argument, type Purpose, tellingArguments } from "./arguments.ts";
import type { Warning } from "./warning.ts";

const UNBOUND: Partial<Record<Purpose, { warning: Warning["warning"]; noun: string; bound: string }>> = {
  tenant: { warning: "unpinned-tenant", noun: "a tenant", bound: '{ "in": "[caller.tenant]" }' },
  path: { warning: "unscoped-path", noun: "a path", bound: '{ "path": { "under": ["/srv/app"] } }' },
  url: { warning: "unscoped-url", noun: "a URL", bound: '{ "url": { "hosts": ["example.com"] } }' },
  command: { warning: "unscoped-command", noun: "a shell line", bound: '{ "shell": { "allow": ["git status"] } }' },
};

export function toolWarnings(facts: ToolFacts): Warning[] {
  const { name, decision, mutates, grants, needs, approval } = facts.tool;
  if (decision === "never") return [];
  const about = (warning: Warning["warning"], message: string, help: string): Warning => {
    return { warning, at: name, class: facts.tool.class, place: ["tools", name], atKey: true, message, help };
  };
  if (!isGiven(facts.tool)) {
    const help = 'Add it to a grant, remove it, or give it a class whose decision is "never".';
    return [about("ungranted-tool", `no grant gives "${name}" to any caller`, help)];
  }
  const warnings = tellingArguments(facts).flatMap((argument) => argumentWarning(facts, argument) ?? []);
  const isOpen = grants.some(({ conditions }) => conditions.length === 0);
  if (mutates && isOpen && (decision === "allow" || needs.length === 0)) {
    const how = decision === "allow" ? "may run it without approval" : "may ask for it, even with no identity";
    const help =
      'Grant it to a selector, such as { "roles": ["operator"] }. If it only reads, set its class\'s "mutates" to false.';
    warnings.push(about("open-mutation", `"${name}" changes something, and anyone ${how}`, help));
  }
  if (approval === undefined && asksPlainly(facts)) {
    const help = 'Set "approval" on the tool, its class or the policy, such as { "by": "host" }.';
    warnings.push(about("no-approver", `"${name}" can need approval, and nobody is named to give it`, help));
  }
  return warnings;
}

function argumentWarning({ tool }: ToolFacts, { path, purpose, isBound }: Argument): Warning | undefined {
  const kind = UNBOUND[purpose];
  if (kind === undefined || isBound) return undefined;
  const name = path.join(".");
  const canPin = purpose === "tenant" && path.length === 1;
  return {
    warning: kind.warning,
    at: `${tool.name}.${name}`,
    class: tool.class,
    place: ["tools", tool.name, "schema", ...path.flatMap((key) => ["properties", key])],
    atKey: true,
    message: `"${name}" of "${tool.name}" looks like ${kind.noun}, and the model may choose any`,
    help: canPin ? `Add "pins": { "${name}": "caller.tenant" }.` : `Add "scope": { "${name}": ${kind.bound} }.`,
  };
}
