import { itemsOf, member, memberAt } from "../core/json.ts";
import { quote } from "../core/text.ts";
import { UserError } from "../core/user-error.ts";
import { loadJsonc, parseJsonc } from "./jsonc.ts";
import { type LoadedPolicy, policyFromText } from "./load.ts";
import { readTextFile } from "./text-file.ts";

type Enrolment = LoadedPolicy & { readonly isNewName?: boolean };

/**
 * The policy with one more key for an approver, who is added if new. Only the result has to load, so a policy can name
 * an approver before they are enrolled. Nothing is written.
 */
export function withKey(file: string, name: string, key: string, groups: readonly string[]): Enrolment {
  let text = readTextFile(file, "policy");
  const { value, problems } = parseJsonc(text);
  if (problems.length > 0) return policyFromText(text, file);
  const approver = memberAt(value, ["approvers", name]);
  if (approver === undefined) refuseOtherCase(name, Object.keys(member(value, "approvers") ?? {}));
  const append = (list: string, item: string) => {
    if (itemsOf(member(approver, list)).includes(item)) return;
    text = inserted(text, ["approvers", name, list, -1], item, false);
  };
  try {
    if (approver === undefined) {
      text = inserted(text, ["approvers", name], { keys: [key], ...(groups.length > 0 && { groups }) }, true);
    } else {
      append("keys", key);
      for (const group of groups) append("groups", group);
    }
  } catch {
    // The policy has the wrong shape there. Loading it says how.
  }
  return { ...policyFromText(text, file), isNewName: approver === undefined };
}

/** A second entry would lack the first one's groups and tenants, and one person could count twice in a quorum. */
function refuseOtherCase(name: string, known: readonly string[]): void {
  const meant = known.find((other) => other.toLowerCase() === name.toLowerCase());
  if (meant === undefined) return;
  throw new UserError(`The policy spells this approver ${quote(meant)}. Use that name, or another for another person.`);
}

/** The editor's own formatting would also lay out the neighbouring lines anew, so the insertion is done by hand. */
function inserted(text: string, path: (string | number)[], value: unknown, onItsOwnLine: boolean): string {
  const { applyEdits, modify } = loadJsonc();
  const edits = modify(text, path, value, {}).map((edit) => {
    const before = text.slice(0, edit.offset);
    const isMultiline = onItsOwnLine && /^[ \t]*\r?\n/.test(text.slice(edit.offset + edit.length));
    const indent = /^[ \t]*/.exec(before.slice(before.lastIndexOf("\n") + 1))?.[0] ?? "";
    const gap = isMultiline ? `${text.includes("\r\n") ? "\r\n" : "\n"}${indent}` : " ";
    return { ...edit, content: edit.content.replace(/^,/, `,${gap}`) };
  });
  return applyEdits(text, edits);
}
