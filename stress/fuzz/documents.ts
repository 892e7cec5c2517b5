// Targets that read a whole document or line.
import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { emptyHead, extendChain } from "../../src/audit/record.ts";
import { verifyLog } from "../../src/audit/verify.ts";
import { digestOf, signToken, verifyToken } from "../../src/core/approval/token.ts";
import { UserError } from "../../src/core/user-error.ts";
import { compileExpression } from "../../src/policy/cel/compile.ts";
import { policyFromText } from "../../src/policy/load.ts";
import { filesInPatch, patchInShell } from "../../src/surfaces/hooks/patch.ts";
import { readJson } from "../../src/wire/json.ts";
import { Unreadable } from "../../src/wire/limits.ts";
import { LineSplitter } from "../../src/wire/lines.ts";
import { writeReplies } from "../../src/wire/reply-bytes.ts";
import { requestFromLine } from "../../src/wire/request.ts";
import { gateFor } from "../../test/support/gate.ts";
import { fixtureRequests, fixtureTexts, type Target, wordsOf } from "./target.ts";

const JSON_WORDS = wordsOf`{ } [ ] , : " {} [] "" null true false 0 -0 1.5 1e5 1e999 1e-400 0.1234567890123456789
  9007199254740993 123456789012345 \u0061 \ud800 \" \\ "id": "a":1, "__proto__": "constructor": "toString" /* */ //`;
const requestLines = () => fixtureRequests().map((line) => (typeof line === "string" ? line : JSON.stringify(line)));

function unlessUserError<T>(run: () => T): T | UserError {
  try {
    return run();
  } catch (error) {
    if (error instanceof UserError) return error;
    throw error;
  }
}

export const json: Target = {
  seeds: () => [...requestLines(), "[0.1,19.99,-3,1e2,100000000000000.5]"],
  words: JSON_WORDS,
  run(input) {
    const value = readJson(input);
    if (!(value instanceof Unreadable)) return assert.deepEqual(value, JSON.parse(input));
    if (value.problem.startsWith("It is not JSON")) assert.throws(() => JSON.parse(input));
    return value.problem.slice(0, 28);
  },
};

const { gate } = gateFor(JSON.parse(fixtureTexts("policy.json", "fixtures/callers")[0]));

/** Where the chunks end changes nothing, and each request gets one line that says just what the gate answered. */
export const lines: Target = {
  seeds: requestLines,
  words: [...JSON_WORDS, "\n", "\r\n", "ÿ", ...wordsOf`"op":"end", "call": "approval":true, "caller": "run":"r",`],
  async run(input, random) {
    const bytes = Buffer.from(input, input.includes("ÿ") ? "latin1" : "utf8");
    const read = (size: number) => {
      const splitter = new LineSplitter(400);
      const found = [];
      for (let at = 0; at < bytes.length; at += size) found.push(...splitter.push(bytes.subarray(at, at + size)));
      return [...found, ...splitter.end()].map((line) => requestFromLine(line));
    };
    const requests = read(bytes.length);
    assert.deepEqual(read(1 + random(80)), requests);
    const replies = await gate.answerAll(requests);
    let written = "";
    writeReplies(replies, (chunk) => {
      written += chunk;
    });
    const echoed = written.split("\n").slice(0, -1);
    assert.deepEqual(JSON.parse(`[${echoed}]`), JSON.parse(JSON.stringify(replies)));
    assert.ok(!written.includes('"code":"state_unavailable"'), "the gate failed");
    return replies[0]?.reason?.slice(0, 30);
  },
};

/** A policy loads and its schemas run, or it is refused with a message. */
export const policy: Target = {
  seeds: () => fixtureTexts("policy.json").map((text) => text.replace(/\n\s*/g, "")),
  words: [...JSON_WORDS, ...wordsOf`"$ref":"#", "anyOf":[], "pattern":"(a+)+$", "optional":true, "source":"x",`],
  run(input) {
    const loaded = unlessUserError(() => policyFromText(input, "/policies/policy.json"));
    if (loaded instanceof UserError) return /: (?:error: )?([a-z ]{0,24})/.exec(loaded.message)?.[1];
    for (const tool of loaded.policy.tools.values()) tool.validate({ to: "a", amount: 1 });
  },
};

const VARIABLES = {
  args: { amount: 5, to: ["a", "b"], text: "hello", nested: { n: null } },
  caller: { id: "a", roles: ["x"], claims: { limit: 3 } },
  tool: { name: "t", class: "c" },
  run: { labels: [], calls: 1 },
  now: 0,
};

export const cel: Target = {
  seeds: () => [
    "args.amount * 2 > caller.claims.limit && !('x' in caller.roles)",
    "args.to.all(t, t.matches('^[a-z]+$')) || size(args.text) % 2 == 1",
    "has(args.nested.n) ? args['text'].startsWith(\"h\") : now.getHours() < 9",
    "args.to.map(t, {'k': t}).exists(m, m.k == string(int(1.5)))",
    "now - timestamp('2020-01-01T00:00:00Z') > duration('1h')",
  ],
  words: wordsOf`( ) [ ] . .? ! - + / % && || ?: == in 1 1u 0x1f 1e308 null true r'\' b'a' ''' // args caller run.labels
    .filter(x,true) .exists_one(x,x) .size() .split('') .join() dyn( type( double( .__proto__ .constructor cel.bind(`,
  run(input) {
    const compiled = compileExpression(input, "boolean");
    if ("problem" in compiled) return compiled.problem.message.slice(0, 16);
    let value: unknown;
    try {
      value = compiled.evaluate(VARIABLES);
    } catch (error) {
      return error.message.slice(0, 16);
    }
    assert.equal(typeof value, "boolean");
  },
};

const PATCH =
  "*** Begin Patch\n*** Update File: a.ts\n*** Move to: b.ts\n@@\n-a\n+b\n*** Add File: c\n+c\n*** End Patch";

/** A patch is refused, or every file that a plain reader finds in it is listed. */
export const patch: Target = {
  seeds: () => [PATCH, `cd src && apply_patch <<'EOF'\n${PATCH}\nEOF\n`],
  words: ["*** ", "\n*** Delete File: d\n", "*** Add File: ", "\nEOF\n", "\r\n", "  ", "\n"],
  run(input) {
    const text = patchInShell(input)?.patch ?? input;
    const files = unlessUserError(() => filesInPatch(text));
    if (files instanceof UserError) return files.message.slice(0, 20);
    for (const line of text.split("\n")) {
      const file = /^ *\*\*\* (?:Add|Update|Delete) File: ([!-~]+)\r?$/.exec(line)?.[1];
      assert.ok(file === undefined || files.includes(file), "a file is not listed");
    }
    return Math.min(files.length, 9);
  },
};

const STATEMENT = { id: "p1", expires: "", why: "", tool: "t", arguments: {}, caller: {}, policy: "" };
const TOKEN = signToken(generateKeyPairSync("ed25519").privateKey, STATEMENT, { verdict: "reject", note: "no" });
const answerIn = (text: string) => verifyToken(text, "p1", digestOf(STATEMENT));
const ANSWER = answerIn(TOKEN);

/** No edit of a token, or of the JSON inside it, makes it say anything that was not signed. */
export const token: Target = {
  seeds: () => [TOKEN, JSON.stringify(ANSWER)],
  words: [...JSON_WORDS, '"verdict":"approve",', "=", "A"],
  run(input) {
    const answer = answerIn(input.startsWith("r") ? input : `remit1.${Buffer.from(input).toString("base64url")}`);
    if (answer !== undefined) assert.deepEqual(answer, ANSWER);
  },
};

const EVENTS = ["allow", "deny", "allow"].map((decision) => ({ type: "decision", tool: "é", decision }));
const RECORDS = extendChain(emptyHead(1), EVENTS, 0).lines;

/** A log that verifies holds the first records as they were written, and no others. */
export const audit: Target = {
  seeds: () => [`${RECORDS.join("\n")}\n`],
  words: [...JSON_WORDS, "\n", ...RECORDS.map((record) => `${record}\n`), '"type":"prune","through":'],
  async run(input) {
    const all = input
      .split("\n")
      .map((text, position, { length }) => ({ text, position, ended: position < length - 1 }));
    const found = all.filter(({ text }) => text !== "");
    const { fault, records, torn } = await verifyLog({ heads: async () => undefined, oldestFirst: () => [found] });
    const texts = found.slice(0, torn ? -1 : undefined).map(({ text }) => text);
    if (fault === undefined) assert.deepEqual(texts, RECORDS.slice(0, records));
    return fault?.problem.slice(0, 20);
  },
};
