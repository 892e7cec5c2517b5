import type * as z from "zod/mini";
import { isList, type Json, member } from "../core/json.ts";
import { suggest } from "../core/suggest.ts";
import { quote } from "../core/text.ts";
import type { Place, Problem } from "./problem.ts";

type Issue = z.core.$ZodIssue;

const TYPE_NAMES: Record<string, string> = {
  array: "a list",
  object: "an object",
  record: "an object",
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
};

/** Checks a document against a zod shape, and says what is wrong in its author's words. */
export function shapeProblems(shape: z.ZodMiniType, document: Json): Problem[] {
  const { error } = shape.safeParse(document, { error: knownKeysAsMessage });
  return error?.issues.flatMap((issue) => problemsOf(issue, [], document)) ?? [];
}

const DEFAULT_MESSAGE = "Invalid input";

// Only while an issue is being raised can one see which shape raised it, and so which keys it takes.
function knownKeysAsMessage(issue: z.core.$ZodRawIssue): string {
  if (issue.code !== "unrecognized_keys") return DEFAULT_MESSAGE;
  return Object.keys((issue.inst as z.core.$ZodObject)._zod.def.shape).join(" ");
}

function problemsOf(issue: Issue, within: Place, document: Json): Problem[] {
  const place = [...within, ...(issue.path as Place)];
  const value = place.reduce<Json | undefined>(
    (at, part) => (isList(at) ? at[Number(part)] : member(at, String(part))),
    document,
  );
  const subject = subjectOf(place);
  if (value === undefined) {
    return [{ place, message: `${subject} is missing`, help: `It must be ${expectationOf(issue)}.` }];
  }
  if (issue.code === "unrecognized_keys") {
    const known = issue.message.split(" ");
    return issue.keys.map((key) => ({
      place: [...place, key],
      atKey: true,
      message: `unknown key ${quote(key)}`,
      help: suggest(key, known) ?? `The keys here are: ${known.join(", ")}.`,
    }));
  }
  if (issue.code === "invalid_union") {
    // The branch that has the value's type is the one that the author meant.
    const meant = issue.errors.find((branch) => !branch.some(isWrongKind));
    if (meant !== undefined) return meant.flatMap((inner) => problemsOf(inner, place, document));
  }
  if (issue.message !== DEFAULT_MESSAGE) return [{ place, message: `${subject} ${issue.message}` }];
  const help = issue.code === "invalid_value" ? nearValue(value, issue.values) : undefined;
  return [{ place, message: `${subject} must be ${expectationOf(issue)}, not ${describe(value)}`, help }];
}

function isWrongKind({ code, path }: Issue): boolean {
  return path.length === 0 && (code === "invalid_type" || code === "invalid_value");
}

function expectationOf(issue: Issue): string {
  switch (issue.code) {
    case "invalid_type":
      return TYPE_NAMES[issue.expected] ?? issue.expected;
    case "invalid_value":
      return issue.values.map((value) => JSON.stringify(value)).join(" or ");
    case "invalid_union":
      return issue.errors.flatMap(([first]) => (first ? expectationOf(first) : [])).join(" or ");
    case "too_small":
      return issue.origin === "number" ? `at least ${issue.minimum}` : "something";
    case "too_big":
      return `at most ${issue.maximum}`;
    default:
      return "something else";
  }
}

function nearValue(value: Json, known: readonly unknown[]): string | undefined {
  const names = known.filter((item) => typeof item === "string");
  return typeof value === "string" ? suggest(value, names) : undefined;
}

function subjectOf(place: Place): string {
  const last = place.at(-1);
  if (last === undefined) return "the file";
  return typeof last === "number" ? `this item of ${subjectOf(place.slice(0, -1))}` : quote(last);
}

function describe(value: Json): string {
  if (typeof value !== "object" || value === null) return value === "" ? "empty" : quote(value);
  return isList(value) ? "a list" : "an object";
}
