import type { Json, JsonObject } from "../../core/json.ts";

/** What a host's built-in tool does. `common-tools.ts` turns each kind into a call that is the same on every host. */
export type Kind = "shell" | "powershell" | "read" | "list" | "search" | "write" | "fetch" | "session" | "other";

export interface ToolUse {
  /** The host's name for the tool. */
  readonly name: string;
  /** The names that a policy may give it, the most exact first. */
  readonly names: readonly string[];
  /** Undefined unless it is a built-in that Remit knows. */
  readonly kind: Kind | undefined;
  readonly input: JsonObject;
  /** Some hosts give none. */
  readonly id: string | undefined;
  readonly cwd: string | undefined;
}

/** A search of files' contents, as the host's tool will run it. An argument that the tool ignores must not narrow it. */
export interface Search {
  readonly folders: readonly string[];
  readonly globs: readonly string[];
  /** Ripgrep's globs win over the ignore files. */
  readonly engine: "ripgrep" | "other";
  /** One of ripgrep's file types. */
  readonly type?: string | undefined;
  readonly readsIgnored?: boolean;
  readonly follows?: boolean;
}

export interface CallEvent {
  readonly type: "call";
  readonly use: ToolUse;
  /** The host has a prompt, but not for this event. */
  readonly cannotAsk?: boolean;
  /** It starts an agent whose events will not name this conversation. */
  readonly leavesRun?: boolean;
}

export type HookEvent =
  | CallEvent
  | { readonly type: "result"; readonly use: ToolUse; readonly ok: boolean | null; readonly output: Json | undefined }
  | { readonly type: "prompt"; readonly text: string }
  | { readonly type: "unrelated" };

/** Standard output for each answer. Without `pass` or `heard` nothing is printed, which leaves the host's flow alone. */
export interface Replies {
  readonly pass?: JsonObject;
  /** For a prompt or a result. */
  readonly heard?: JsonObject;
  /** Skips the host's own prompt. */
  readonly allow?: JsonObject;
  /** Only where the host is sure to enforce it. */
  readonly ask?: (reason: string) => JsonObject;
  readonly deny: (reason: string) => JsonObject;
}

export interface HookSettings {
  /** From the project's folder. */
  readonly projectFile: string;
  /** The host's folder under HOME, the variable that moves it or that stands in for HOME, and the file in it. */
  readonly user: { readonly folder: string; readonly variable?: string; readonly home?: string; readonly file: string };
  /** What the file must hold beside `hooks`. */
  readonly header?: JsonObject;
  readonly events: readonly string[];
  /** One element of an event's list. */
  entry(command: string, seconds: number): JsonObject;
  /** What the user must still do. */
  readonly next: string;
}

/** All that is particular to one coding agent. */
export interface Host {
  readonly name: string;
  readonly title: string;
  readonly tools: ReadonlyMap<string, Kind>;
  readonly replies: Replies;
  readonly settings: HookSettings;
  /** The fields that may hold the conversation's id. The first that an event has counts. */
  readonly runFields: readonly string[];
  /** Throws a `UserError` for an event that it cannot read. */
  read(event: JsonObject): HookEvent;
  /** Absent if it has no tool of the kind `search`. */
  search?(use: ToolUse): Search;
  /** The other files that the host's tools may take a path to mean. */
  otherReadings?(path: string, use: ToolUse): string[];
}

/** Each kind's tools are written apart by spaces. */
export function toolTable(kinds: Partial<Record<Kind, string>>): Map<string, Kind> {
  return new Map(
    Object.entries(kinds).flatMap(([kind, names]) => names.split(/\s+/).map((name) => [name, kind as Kind] as const)),
  );
}
