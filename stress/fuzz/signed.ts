// Formats that no edit may get past.
import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { formatRecord } from "../../src/audit/format.ts";
import { emptyHead, extendChain, parseRecord } from "../../src/audit/record.ts";
import { verifyLog } from "../../src/audit/verify.ts";
import { digestOf, signToken, verifyToken } from "../../src/core/approval/token.ts";
import { editJson } from "./mutate.ts";
import { gist, isJson, JSON_WORDS, type Parser, UNREAD } from "./parser.ts";

const STATEMENT = { id: "p1", expires: "", why: "", tool: "t", arguments: {}, caller: {}, policy: "" };
const TOKEN = signToken(generateKeyPairSync("ed25519").privateKey, STATEMENT, { verdict: "reject", note: "no" });
const answerIn = (text: string) => verifyToken(text, "p1", digestOf(STATEMENT));
const ANSWER = answerIn(TOKEN);

/** No edit of a token, or of the JSON inside it, makes it say anything that was not signed. */
export const token: Parser = {
  seeds: () => [TOKEN, JSON.stringify(ANSWER), JSON.stringify({ ...ANSWER, verdict: "approve" })],
  words: [...JSON_WORDS, '"verdict":"approve",', "approve", "=", "A"],
  edit: editJson,
  run(input) {
    const text = input.startsWith("r") ? input : `remit1.${Buffer.from(input).toString("base64url")}`;
    const answer = answerIn(text);
    if (answer !== undefined) return assert.deepEqual(answer, ANSWER);
    return isJson(Buffer.from(text.slice("remit1.".length), "base64url").toString()) ? "refused" : UNREAD;
  },
};

const FIELDS = { caller: { id: "a" }, run: "r", target: { a: 1 }, code: "c", approvers: ["b"], why: "w" };
const EVENTS = ["allow", "deny", "allow"].map((decision) => ({ type: "decision", tool: "é", decision, ...FIELDS }));
const RECORDS = extendChain(emptyHead(1), EVENTS, 0).lines;

/** A log that verifies holds the first records as they were written, and no others. Any record shows as one line. */
export const audit: Parser = {
  seeds: () => [`${RECORDS.join("\n")}\n`],
  words: [...JSON_WORDS, "\n", ...RECORDS.map((record) => `${record}\n`), '"type":"prune","through":', "prune"],
  edit: editJson,
  async run(input) {
    const all = input
      .split("\n")
      .map((text, position, { length }) => ({ text, position, ended: position < length - 1 }));
    const found = all.filter(({ text }) => text !== "");
    for (const record of found.flatMap(({ text }) => parseRecord(text) ?? [])) {
      assert.doesNotMatch(
        formatRecord(record, (_, text) => text),
        /\p{Cc}/u,
      );
    }
    const { fault, records, torn } = await verifyLog({ heads: async () => undefined, oldestFirst: () => [found] });
    const texts = found.slice(0, torn ? -1 : undefined).map(({ text }) => text);
    if (fault === undefined) return assert.deepEqual(texts, RECORDS.slice(0, records));
    return texts.every(isJson) ? gist(fault.problem) : UNREAD;
  },
};
