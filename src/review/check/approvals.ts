import { counted } from "../../core/text.ts";
import type { LoadedPolicy } from "../../policy/load.ts";
import type { Place } from "../../policy/problem.ts";
import type { ApprovalDocument } from "../../policy/shape.ts";
import { signersOf } from "../tool-facts.ts";
import type { Warning } from "./warning.ts";

type Settings = { readonly at: string; readonly place: Place; readonly approval: ApprovalDocument | undefined };

export function approvalWarnings(loaded: LoadedPolicy): Warning[] {
  const { approval, approvers = {}, classes, tools, rules = [] } = loaded.document;
  const named = (section: string, entries: Record<string, Pick<Partial<Settings>, "approval">>) =>
    Object.entries(entries).map(([at, { approval }]) => ({ at, place: [section, at], approval }));
  const settings: Settings[] = [
    { at: "approval", place: [], approval },
    ...named("classes", classes),
    ...named("tools", tools),
    ...rules.map(({ id, approval }, index) => ({ at: id, place: ["rules", index], approval })),
  ];
  const keyless = Object.keys(approvers).filter((name) => approvers[name]?.keys.length === 0);
  return [...keyless.map(keyWarning), ...settings.flatMap((each) => quorumWarning(loaded, each) ?? [])];
}

function keyWarning(name: string): Warning {
  return {
    warning: "approver-without-key",
    at: name,
    place: ["approvers", name],
    atKey: true,
    message: `approver "${name}" has no key, and so cannot sign`,
    help: `Run \`remit keygen ${name} --out FILE\`.`,
  };
}

/** Approvers count whether or not they have a key yet, since that is a warning of its own. */
function quorumWarning(loaded: LoadedPolicy, { at, place, approval }: Settings): Warning | undefined {
  if (approval === undefined || approval.by === "host") return undefined;
  const { quorum = 1 } = approval;
  const tenantLists = signersOf(loaded, approval).map((name) => loaded.policy.approvers.get(name)?.tenants);
  const byTenant = new Map<string, number>();
  for (const tenant of tenantLists.flatMap((tenants) => [...new Set(tenants)])) {
    byTenant.set(tenant, (byTenant.get(tenant) ?? 0) + 1);
  }
  const forAll = tenantLists.filter((tenants) => tenants === undefined).length;
  const most = forAll + [...byTenant.values()].reduce((a, b) => Math.max(a, b), 0);
  if (most >= quorum) return undefined;
  return {
    warning: "unmeetable-quorum",
    at,
    place: [...place, "approval", "quorum"],
    message: `this needs ${counted(quorum, "approver")}, and at most ${most} may answer for one caller`,
    help: 'Name more approvers in "by", or lower "quorum".',
  };
}
