import type { Caller, Request } from "../../core/request.ts";
import { Unreadable } from "../../wire/limits.ts";
import { type Line, LineSplitter } from "../../wire/lines.ts";
import { requestFromLine } from "../../wire/request.ts";
import { jsonOf, utf8Of } from "../http/body.ts";
import { HttpRefusal } from "../http/refusal.ts";

export const MAX_BATCH = 1000;
export const NDJSON = "application/x-ndjson";

/** A body cut into requests that are not read yet, so that a flaw in one is not the others'. */
interface Batch {
  readonly form: "single" | "array" | "lines";
  readonly items: readonly Line[];
}

export function splitBody(body: Buffer, contentType = ""): Batch {
  if (/ndjson|jsonl/i.test(contentType)) {
    const splitter = new LineSplitter(body.length);
    return { form: "lines", items: withinLimit([...splitter.push(body), ...splitter.end()]) };
  }
  // Only white space, or a byte order mark, can stand before an array.
  const isArray = body[0] !== 0x7b && /^\s*\[/.test(body.toString());
  return isArray ? { form: "array", items: arrayItems(body).map(utf8Of) } : { form: "single", items: [utf8Of(body)] };
}

/** Only a single request that is refused is looked at again, to see whether it was meant as lines. */
export function requestsIn({ form, items }: Batch, caller: Caller | undefined): Request[] {
  return items.map((item) => {
    const request = requestFromLine(item, caller);
    if (request.op !== "invalid" || form !== "single" || !holdsSeveralLines(item)) return request;
    return { ...request, problem: `${request.problem} To send several lines, set Content-Type: ${NDJSON}.` };
  });
}

/** Whether the first line is whole JSON and more follows, unlike in one request that is spread over lines. */
function holdsSeveralLines(item: Line): boolean {
  if (item instanceof Unreadable) return false;
  const body = item.bytes;
  const end = body.indexOf("\n", body.indexOf("{"));
  return end >= 0 && body.includes("{", end) && !(jsonOf(body.subarray(0, end)) instanceof Unreadable);
}

export function withinLimit<T>(items: readonly T[]): readonly T[] {
  if (items.length <= MAX_BATCH) return items;
  throw new HttpRefusal(413, "too_large", `A batch holds at most ${MAX_BATCH} requests.`);
}

function arrayItems(body: Buffer): Buffer[] {
  // As Latin-1, each byte is one character, and JSON's punctuation is itself.
  const text = body.toString("latin1");
  const items: Buffer[] = [];
  let start = text.indexOf("[") + 1;
  let depth = 0;
  let isInString = false;
  for (let index = start; index < text.length; index++) {
    const character = text[index];
    if (character === '"') isInString = !isInString;
    else if (isInString) index += character === "\\" ? 1 : 0;
    else if (character === "{" || character === "[") depth++;
    else if (depth > 0) depth -= character === "}" || character === "]" ? 1 : 0;
    else if (character === "," || character === "]") {
      const isLast = character === "]";
      if (!isLast || text.slice(start, index).trim() !== "") items.push(body.subarray(start, index));
      withinLimit(items);
      start = index + 1;
      if (isLast && text.slice(start).trim() === "") return items;
      if (isLast) break;
    }
  }
  throw new HttpRefusal(400, "invalid_request", "The body is not one JSON array.");
}
