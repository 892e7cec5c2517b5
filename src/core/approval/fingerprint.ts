import { isList, type Json } from "../json.ts";
import type { Action } from "./action.ts";

/** Enough of a random hex text to tell it from any other. */
const HEX_DIGITS = 16;

// Two lanes of 32 bits each. Hashing is synchronous, so one set serves every call.
const lanes = new Int32Array(2);
let size = 0;

/**
 * A 64-bit name for one of a caller's actions, whatever the order of its keys, and about how long its JSON is.
 *
 * It only finds the action's record, and grants nothing: a signature covers the whole action, and is checked against
 * the request. So it can be far cheaper than canonical JSON and SHA-256. The store's secret seeds it.
 */
export function fingerprint(secret: string, action: Action): { key: string; size: number } {
  const { tool, arguments: args, run, cwd, sealed, policy } = action;
  const { roles, surface, agent, task } = action.caller;
  startFrom(secret, policy);
  for (const part of [tool, args, run, cwd, sealed, roles, surface, agent, task]) mixValue(part ?? null);
  const first = lanes[0] as number;
  const second = lanes[1] as number;
  return { key: String.fromCharCode(first, first >>> 16, second, second >>> 16), size };
}

let seed = { secret: "", policy: "", first: 0, second: 0, size: 0 };

function startFrom(secret: string, policy: string): void {
  if (secret !== seed.secret || policy !== seed.policy) {
    lanes[0] = lanes[1] = size = 0;
    mixText(secret, HEX_DIGITS);
    mixText(policy, HEX_DIGITS);
    seed = { secret, policy, first: lanes[0], second: lanes[1], size };
  }
  lanes[0] = seed.first;
  lanes[1] = seed.second;
  size = seed.size;
}

const number = new Float64Array(1);
const numberWords = new Int32Array(number.buffer);

function mixValue(value: Json): void {
  if (typeof value === "string") {
    mixText(value, value.length);
  } else if (typeof value === "number") {
    // Adding zero turns -0 into 0, which is how JSON writes it.
    number[0] = value + 0;
    mix(-1, numberWords[0] as number);
    mix(-2, numberWords[1] as number);
  } else if (typeof value !== "object" || value === null) {
    mix(-3, value === null ? 2 : Number(value));
  } else if (isList(value)) {
    mix(-4, value.length);
    for (const item of value) mixValue(item);
  } else {
    // Each member is hashed from the same start, and the results are added up, so their order does not count.
    const first = lanes[0] as number;
    const second = lanes[1] as number;
    let firstSum = 0;
    let secondSum = 0;
    for (const key in value) {
      const item = value[key];
      if (item === undefined) continue;
      mixText(key, key.length);
      mixValue(item);
      firstSum = (firstSum + (lanes[0] as number)) | 0;
      secondSum = (secondSum + (lanes[1] as number)) | 0;
      lanes[0] = first;
      lanes[1] = second;
    }
    mix(-5, firstSum);
    mix(-6, secondSum);
  }
}

function mixText(text: string, length: number): void {
  let first = lanes[0] as number;
  let second = lanes[1] as number;
  for (let index = 0; index < length; index++) {
    const code = text.charCodeAt(index);
    first = Math.imul(first ^ code, 0x9e3779b1);
    second = Math.imul(second + (first >>> 15), 0x85ebca6b) ^ (second >>> 13);
  }
  lanes[0] = first;
  lanes[1] = second;
  size += length;
  mix(-7, length);
}

function mix(tag: number, word: number): void {
  const first = (Math.imul((lanes[0] as number) ^ word, 0x9e3779b1) + tag) | 0;
  const second = Math.imul((lanes[1] as number) + (first >>> 15) + word, 0x85ebca6b);
  lanes[0] = first ^ (second >>> 16);
  lanes[1] = second ^ (second >>> 13);
  size += 3;
}
