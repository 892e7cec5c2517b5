import * as z from "zod/mini";
import { isObject, type Json, type JsonObject } from "../../core/json.ts";
import { duration, text } from "../../policy/shape-parts.ts";
import { shapeProblems } from "../../policy/shape-problems.ts";
import { readJson } from "../../wire/json.ts";
import { Unreadable } from "../../wire/limits.ts";

const name = z.optional(z.string());
const id = z.union([z.string(), z.number()]);
const answerFields = { name, as: text, refused: z.optional(z.boolean()) };

/** A step's kind is the first of these keys that it has. */
const STEP_SHAPES = {
  send: z.strictObject({
    name,
    send: z.custom<Json>(),
    expect: z.custom<JsonObject>(
      (value) => isObject(value) && Object.keys(value).length > 0,
      "must name a field of the reply",
    ),
  }),
  approve: z.strictObject({ approve: id, ...answerFields }),
  reject: z.strictObject({ reject: id, ...answerFields, reason: z.optional(z.string()) }),
  advance: z.strictObject({ name, advance: duration }),
  at: z.strictObject({
    name,
    at: z.iso.datetime({ offset: true, error: 'must be a time, such as "2030-01-01T09:00:00Z"' }),
  }),
  link: z.strictObject({ name, link: text, to: text }),
  file: z.strictObject({ name, file: text }),
};

export type CaseStep = z.infer<(typeof STEP_SHAPES)[keyof typeof STEP_SHAPES]>;

/** Stands for the policy's folder, so that cases about relative roots pass wherever the project is checked out. */
const POLICY_FOLDER = "$POLICY_FOLDER";

/** One line of a cases file, or what is wrong with it. */
export function readStep(line: string, policyFolder: string): CaseStep | { readonly problem: string } {
  const value = readJson(line.replaceAll(POLICY_FOLDER, () => JSON.stringify(policyFolder).slice(1, -1)));
  if (value instanceof Unreadable) {
    return { problem: `This step cannot be read. ${value.problem} Each line holds one whole step, in plain JSON.` };
  }
  const kinds = Object.keys(STEP_SHAPES) as (keyof typeof STEP_SHAPES)[];
  const kind = kinds.find((key) => isObject(value) && key in value);
  if (kind === undefined) return { problem: `A step is an object with one of: ${kinds.join(", ")}.` };
  if (kind === "send" && !("expect" in (value as JsonObject))) {
    return { problem: 'A "send" without "expect" checks nothing.' };
  }
  const problems = shapeProblems(STEP_SHAPES[kind], value).map(({ message, help }) =>
    `${message}. ${help ?? ""}`.trim(),
  );
  return problems.length > 0 ? { problem: problems.join(" ") } : (value as CaseStep);
}
