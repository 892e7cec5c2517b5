import { itemsOf, memberAt } from "../core/json.ts";
import type { Approvers } from "../core/policy.ts";
import { parseJsonc } from "./jsonc.ts";
import { readTextFile } from "./text-file.ts";

/**
 * For `Policy.approversNow`: the loaded approvers, each with the keys that `file` gives them at that moment. Only keys
 * are taken, since all else about an approver is in the digest that a signature covers.
 */
export function followingKeys(file: string, loadedText: string, loaded: Approvers): () => Approvers | undefined {
  let last: { text: string; approvers: Approvers | undefined } = { text: loadedText, approvers: loaded };
  return () => {
    try {
      const text = readTextFile(file, "policy");
      if (text !== last.text) last = { text, approvers: withKeysIn(text, loaded) };
      return last.approvers;
    } catch {
      return undefined;
    }
  };
}

function withKeysIn(text: string, loaded: Approvers): Approvers | undefined {
  const { value, problems } = parseJsonc(text);
  if (value === undefined || problems.length > 0) return undefined;
  const approvers = [...loaded.values()].map((approver) => {
    const keys = memberAt(value, ["approvers", approver.name, "keys"]);
    return { ...approver, keys: itemsOf(keys).filter((key) => typeof key === "string") };
  });
  const held = approvers.flatMap(({ keys }) => [...new Set(keys)]);
  // As at load, a key with two holders is an error.
  if (new Set(held).size < held.length) return undefined;
  return new Map(approvers.map((approver) => [approver.name, approver]));
}
