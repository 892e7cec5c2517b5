import { quote } from "../core/text.ts";
import { UserError } from "../core/user-error.ts";
import type { Head } from "./record.ts";

/** A record that someone wrote down. A bare hash does not say where the record stood. */
export type NotedHead = Head | { readonly hash: string; readonly chain?: undefined; readonly seq?: undefined };

/** `SEQ:HASH` for the first chain and `CHAIN.SEQ:HASH` for the others, joined by commas. */
export function formatHeads(heads: readonly Head[]): string {
  return heads.map(({ chain, seq, hash }) => `${chain === 1 ? "" : `${chain}.`}${seq}:${hash}`).join(",");
}

export function parseHeads(text: string): NotedHead[] {
  return text.split(",").map((part) => {
    const [, chain = 1, seq, hash] = /^(?:(?:(\d+)\.)?(\d+):)?([0-9a-f]{64})$/.exec(part.trim().toLowerCase()) ?? [];
    if (!hash) {
      throw new UserError(`${quote(part)} is not a head. Give what \`remit audit head\` printed, or a record's hash.`);
    }
    return seq === undefined ? { hash } : { chain: Number(chain), seq: Number(seq), hash };
  });
}
