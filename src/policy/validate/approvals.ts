import { PUBLIC_KEY } from "../../core/approval/token.ts";
import { parseDuration } from "../../core/duration.ts";
import { suggest } from "../../core/suggest.ts";
import { quote } from "../../core/text.ts";
import type { Place } from "../problem.ts";
import type { ApprovalDocument } from "../shape.ts";
import type { Validation } from "./context.ts";

export function checkApproval(validation: Validation, place: Place, approval: ApprovalDocument | undefined): void {
  if (approval === undefined) return;
  const { report, document } = validation;
  const { by, ttl, quorum = 1, excludeCaller } = approval;
  if (ttl !== undefined && parseDuration(ttl) === 0) {
    report({ place: [...place, "ttl"], message: "a ttl of zero leaves no time" });
  }
  if (by === "host") {
    const message = "the host's prompt is one person's yes, and Remit cannot tell whose";
    if (quorum > 1) report({ place: [...place, "quorum"], message, help: 'Name approvers in "by".' });
    if (excludeCaller) report({ place: [...place, "excludeCaller"], message, help: 'Name approvers in "by".' });
    return;
  }
  const known = Object.entries(document.approvers ?? {}).flatMap(([name, { groups = [] }]) => [name, ...groups]);
  by.forEach((name, index) => {
    if (known.includes(name)) return;
    const help = name === "host" ? 'For the host\'s own prompt, write "by": "host".' : suggest(name, new Set(known));
    report({ place: [...place, "by", index], message: `unknown approver or group ${quote(name)}`, help });
  });
}

export function checkApprovers({ document, report }: Validation): void {
  const holders = new Map<string, string>();
  for (const [name, { keys }] of Object.entries(document.approvers ?? {})) {
    if (name === "host") {
      report({ place: ["approvers", name], atKey: true, message: '"host" stands for the host\'s own prompt' });
    }
    keys.forEach((key, index) => {
      const place = ["approvers", name, "keys", index];
      const holder = holders.get(key) ?? name;
      if (!PUBLIC_KEY.test(key)) {
        report({ place, message: "this is not a public key", help: "`remit keygen` adds one." });
      } else if (holder !== name) {
        report({ place, message: `${quote(holder)} has this key too, so one person would count twice` });
      }
      holders.set(key, holder);
    });
  }
}
