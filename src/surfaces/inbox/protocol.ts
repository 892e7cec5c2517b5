// What the page and the server say to each other. Both import this file.
import type { AuditRecord } from "../../audit/record.ts";
import type { ListedAction } from "../../core/approval/submit.ts";

/** The text that a key signs to sign in. Its first line differs from an answer's, so neither can pass for the other. */
export function signInText(challenge: string): string {
  return `remit-inbox-sign-in-v1\n${challenge}`;
}

/** The refusals that the page acts on, with their HTTP statuses and messages. */
export const REFUSALS = {
  signed_out: [401, "Sign a fresh challenge with an enrolled key."],
  not_enrolled: [403, "No approver in the policy has this key."],
  no_such_action: [404, "No such action waits for you. It may have expired or run."],
} as const;
export type RefusalCode = keyof typeof REFUSALS;

/** Where an action stands, as one approver sees it. Unlike its statement, this changes while it waits. */
export type Progress = Pick<ListedAction, "status" | "requires" | "signed"> & {
  /** Whether this approver's signature would count. */
  readonly mayAnswer: boolean;
};

export function awaits({ mayAnswer, signed }: Progress, approver: { readonly name: string }): boolean {
  return mayAnswer && !signed.includes(approver.name);
}

/** A line of the list. It is cut short, so nothing is ever signed from it. */
export type Summary = Pick<ListedAction, "id" | "tool" | "caller" | "expires"> &
  Progress & { readonly preview: string };

export interface Overview {
  readonly approver: { readonly name: string; readonly tenants?: readonly string[] | undefined };
  /** The server's clock, since a phone's may be wrong. */
  readonly now: number;
  /** How many wait for this approver's own answer. */
  readonly yours: number;
  /** How many were opened under another policy. */
  readonly stale: number;
  /** How many match the search. `actions` holds the first of them. */
  readonly matching: number;
  readonly actions: readonly Summary[];
  /** The action that the page has open, unless it is gone. */
  readonly open?: Progress | undefined;
}

export type LogEntry = Omit<AuditRecord, "v" | "chain" | "seq" | "prev" | "hash" | "policy">;

/** What one bounded look at the log found, newest first. It may be nothing, with more to come. */
export interface LogSlice {
  readonly entries: readonly LogEntry[];
  /** The `before` of the next look. Undefined at the start of the log. */
  readonly next?: number | undefined;
}

/** Whether each word of a search is somewhere in the text, in any letter case. */
export function matchesSearch(text: string, search: string): boolean {
  const lower = text.toLowerCase();
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => lower.includes(word));
}
