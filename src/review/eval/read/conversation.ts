import { itemsOf, type Json, type JsonObject, member } from "../../../core/json.ts";
import type { Host } from "../../../surfaces/hooks/host.ts";
import type { Gap, Place } from "../task.ts";

export interface Result {
  readonly output: Json | undefined;
  /** Undefined where the format has no such flag. */
  readonly isError?: boolean | undefined;
  /** Set where a coding agent says whether it started the tool. */
  readonly started?: boolean | undefined;
}

export interface Call {
  readonly type: "call";
  readonly place: Place;
  readonly time: number | undefined;
  readonly cwd: string | undefined;
  readonly id: string | undefined;
  readonly tool: string | undefined;
  /** Undefined if the wire would refuse the call as unreadable. */
  readonly arguments: JsonObject | undefined;
  result?: Result;
}

type Entry =
  | Call
  | { readonly type: "result"; readonly time: number | undefined; readonly call: Call }
  | { readonly type: "user"; readonly time: number | undefined; readonly text: string };

/** What was said in one task, in order, whatever the format. A reader sets where it is, and then adds what it finds. */
export class Conversation {
  readonly entries: Entry[] = [];
  readonly gaps: Gap[] = [];
  /** Undefined until a reader knows something. */
  format: string | undefined;
  host: Host | undefined;
  /** The model has said or called something. */
  hasAnswer = false;
  place: Place = {};
  time: number | undefined;
  cwd: string | undefined;
  /** By id, or by name where calls have none. */
  readonly #waiting = new Map<string | undefined, { readonly calls: Call[]; answered: number }>();

  user(text: string): void {
    if (text !== "") this.entries.push({ type: "user", time: this.time, text });
  }

  call(givenId: unknown, tool: string | undefined, args: JsonObject | undefined): void {
    const { place, time, cwd } = this;
    const id = idOf(givenId);
    const call: Call = { type: "call", place, time, cwd, id, tool, arguments: args };
    this.entries.push(call);
    this.hasAnswer = true;
    // Some models use an id again in a later message, and an earlier call must not take that one's result.
    const queue = this.#waiting.get(id ?? tool);
    if (queue?.calls[0]?.place === place) queue.calls.push(call);
    else this.#waiting.set(id ?? tool, { calls: [call], answered: 0 });
  }

  result(id: unknown, result: Result): void {
    const queue = this.#waiting.get(idOf(id));
    const call = queue?.calls[queue.answered++];
    if (call === undefined) {
      this.gap("No call waits for this result.");
    } else {
      call.result = result;
      this.entries.push({ type: "result", time: this.time, call });
    }
  }

  gap(why: string): void {
    this.gaps.push({ place: this.place, why });
  }
}

function idOf(id: unknown): string | undefined {
  return (typeof id === "string" && id !== "") || typeof id === "number" ? String(id) : undefined;
}

export function textAt(value: unknown, key: string): string | undefined {
  const found = member(value, key);
  return typeof found === "string" ? found : undefined;
}

/** Content is text, or a list of blocks of which some hold text. */
export function textsOf(content: Json | undefined): string[] {
  if (typeof content === "string") return [content];
  return itemsOf(content).flatMap((block) => textAt(block, "text") ?? []);
}
