import { isList, isObject, type Json } from "../../../core/json.ts";
import { visible } from "../../../core/text.ts";
import { UserError } from "../../../core/user-error.ts";
import { diagnose } from "../../../policy/diagnostics.ts";
import { parseJsonc } from "../../../policy/jsonc.ts";
import type { Place } from "../task.ts";

/** One line of JSON lines, or one element of a list. */
export interface Item {
  readonly place: Place;
  /** Undefined if it is not JSON. */
  readonly value: Json | undefined;
  /** Only a line has it. */
  readonly text?: string;
}

/** Splits one JSON document, or JSON lines of which some may be broken. */
export function itemsIn(text: string, file: string): Item[] {
  if (text.trim() === "") throw new UserError(visible(`The transcript ${file} is empty.`));
  const whole = parsed(text);
  if (whole !== undefined) return numbered(whole);
  const lines = text.split(/\r\n?|\n/);
  // In a document that is laid out over lines, an inner object may also fill one.
  const isDocument = /^\s*(\[|\{\s*[\r\n]|\{\s*"\w+"\s*:\s*\[\s*[\r\n])/.test(text);
  const items = isDocument
    ? []
    : lines.flatMap((line, index) =>
        line.trim() === "" ? [] : { place: { line: index + 1 }, value: parsed(line), text: line },
      );
  return items.some(({ value }) => isObject(value)) ? items : numbered(typedDocument(text, file));
}

export function numbered(value: Json, within: Place = {}): Item[] {
  if (!isList(value)) return [{ place: within, value }];
  return value.map((item, index) => ({ place: { ...within, message: index + 1 }, value: item }));
}

function parsed(text: string): Json | undefined {
  // A thrown error for each line would make a large file of prose slow to refuse.
  if (!/^\s*[[{]/.test(text)) return undefined;
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Takes comments and trailing commas. An error shows none of the text, which may hold secrets. */
function typedDocument(text: string, file: string): Json {
  // The start is enough to say what is wrong with a file that is no JSON at all.
  const { value, problems } = parseJsonc(/^\s*[[{/]/.test(text) ? text : text.slice(0, 1000));
  const [first] = diagnose(file, text, problems.slice(0, 1));
  if (first === undefined) return value ?? null;
  const where = `${file}:${first.line}:${first.column}`;
  throw new UserError(visible(`${where}: ${first.message}. A transcript is JSON, JSON lines or a SQLite state.`));
}
