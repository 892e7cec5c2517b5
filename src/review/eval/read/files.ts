import { closeSync, openSync, readSync, statSync } from "node:fs";
import { basename, extname, relative } from "node:path";
import { AuditReader } from "../../../audit/reader.ts";
import { parseRecord } from "../../../audit/record.ts";
import { member } from "../../../core/json.ts";
import { visible } from "../../../core/text.ts";
import { UserError } from "../../../core/user-error.ts";
import { readTextFile } from "../../../policy/text-file.ts";
import { openLog } from "../../../store/open-log.ts";
import { filesUnder } from "../../files-under.ts";
import { EXPECT_SUFFIX } from "../expectations.ts";
import type { SeenTask } from "../task.ts";
import { Conversation } from "./conversation.ts";
import { type Item, itemsIn, numbered } from "./items.ts";
import { LoggedRuns } from "./log.ts";
import { messagesIn, readMessage } from "./messages.ts";
import { readSession } from "./sessions.ts";

export interface TranscriptFile {
  readonly file: string;
  /** Its path under the folder that was named, without the extension. */
  readonly name: string;
}

/** One task as it was recorded: a conversation to replay, or a run that the gate has judged already. */
export interface Recording {
  /** As a report may show it. */
  readonly file: string;
  /** Tells it from the others in its file: a run's name, or a conversation's number. */
  readonly run?: string | undefined;
  readonly content: Conversation | SeenTask;
}

const TRANSCRIPT = /\.(json|jsonl|ndjson|log|db|sqlite)$/i;
const OWN_FILE = /^(policy(\.lock|\.schema)?|package(-lock)?)\.json$|\.cases\.ndjson$/;
const LOG_KEYS = ["v", "chain", "seq", "hash"];
const SQLITE = "SQLite format 3\0";
const FORMATS =
  "Remit reads OpenAI, Anthropic, Gemini and Bedrock messages, Claude Code and Codex sessions, and its own log.";

export function transcriptsAt(paths: readonly string[]): TranscriptFile[] {
  const found = paths.flatMap(transcriptsIn);
  if (found.length === 0) throw new UserError(visible(`${paths[0]} holds expectations. Name the transcripts.`));
  return found;
}

function transcriptsIn(path: string): TranscriptFile[] {
  const stem = (file: string) => file.slice(0, file.length - extname(file).length).replaceAll("\\", "/");
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
    // A shell pattern such as `runs/*` brings the expectations along.
    return path.endsWith(EXPECT_SUFFIX) ? [] : [{ file: path, name: stem(basename(path)) }];
  }
  const found = filesUnder(path, isTranscript).map((file) => ({ file, name: stem(relative(path, file)) }));
  if (found.length === 0) throw new UserError(visible(`There is no transcript in ${path}.`));
  return found;
}

function isTranscript(name: string): boolean {
  return TRANSCRIPT.test(name) && !OWN_FILE.test(name) && !name.endsWith(EXPECT_SUFFIX);
}

/** Gives at least one task, or throws a `UserError`. */
export async function readTranscript(file: string): Promise<Recording[]> {
  if (isSqlite(file)) return readStore(file);
  const items = itemsIn(readTextFile(file, "transcript"), file);
  if (items.some(({ value }) => LOG_KEYS.every((key) => member(value, key) !== undefined))) {
    return readLogFile(file, items);
  }
  const session = readSession(items);
  const conversations = session ? [session] : readConversations(items);
  if (conversations.length === 0 || conversations.every(({ format }) => format === undefined)) {
    throw new UserError(visible(`The transcript ${file} holds no message of a known format. ${FORMATS}`));
  }
  const runOf = (index: number) => (conversations.length > 1 ? String(index + 1) : undefined);
  return conversations.map((content, index) => ({ file, run: runOf(index), content }));
}

/** Each `{"messages": […]}` is a conversation, and all other items together are one. */
function readConversations(items: readonly Item[]): Conversation[] {
  const loose: Item[] = [];
  const groups: Item[][] = [];
  for (const item of items) {
    const messages = messagesIn(item.value);
    if (messages === undefined) loose.push(item);
    else groups.push(numbered(messages, item.place));
  }
  return (loose.length > 0 ? [...groups, loose] : groups).map((messages) => {
    const conversation = new Conversation();
    for (const { place, value } of messages) {
      conversation.place = place;
      readMessage(value, conversation);
    }
    if (!conversation.hasAnswer) conversation.gap("The conversation holds no message from the model.");
    return conversation;
  });
}

function readLogFile(file: string, items: readonly Item[]): Recording[] {
  const runs = new LoggedRuns();
  for (const { place, value, text } of items) runs.add(parseRecord(text ?? JSON.stringify(value)), place);
  return loggedTasks(file, runs);
}

/** The log of a SQLite or PostgreSQL state. */
export async function readStore(state: string): Promise<Recording[]> {
  const source = await openLog({ state });
  const reader = new AuditReader(source);
  const runs = new LoggedRuns();
  try {
    for await (const record of reader.records()) runs.add(record, { record: record.seq });
  } finally {
    await reader.close();
  }
  if (reader.unreadable > 0) runs.gaps.push({ place: {}, why: "Some of the log cannot be read." });
  return loggedTasks(source.location, runs);
}

/** A broken record may be any run's. The first is enough to say so. */
function loggedTasks(file: string, runs: LoggedRuns): Recording[] {
  const all = runs.all();
  if (all.length === 0) throw new UserError(visible(`The log ${file} holds no call.`));
  return all.map(({ name, calls }) => ({ file, run: name, content: { calls, gaps: runs.gaps.slice(0, 1) } }));
}

function isSqlite(file: string): boolean {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return false;
  const start = Buffer.alloc(SQLITE.length);
  const descriptor = openSync(file, "r");
  readSync(descriptor, start);
  closeSync(descriptor);
  return start.toString("latin1") === SQLITE;
}
