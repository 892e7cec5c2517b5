import fc from "fast-check";
import { parseTree } from "jsonc-parser";
import { expect, test } from "vitest";
import { visible } from "../../src/core/text.ts";
import { readJson } from "../../src/wire/json.ts";
import { jsonText, writeReplies } from "../../src/wire/json-writer.ts";
import { Unreadable } from "../../src/wire/limits.ts";
import { LineSplitter, textOf } from "../../src/wire/lines.ts";

const problemOf = (text) => {
  const value = readJson(text);
  return value instanceof Unreadable ? value.problem : undefined;
};

const space = fc.constantFrom("", "", " ", "\t", "\r");
const string = fc.constantFrom(
  '"a"',
  '"\\u0061"',
  '"b"',
  '":"',
  '"\\":"',
  '"\\\\"',
  '" :"',
  '"__proto__"',
  '"{"',
  '""',
);
const number = fc.constantFrom(
  "0",
  "0.10",
  "-0",
  "19.99",
  "123456789012345",
  "1234567.89012345",
  "0.000001",
  "-1.5e3",
  "9007199254740992",
  "9007199254740993",
  "1e999",
  "1e300",
);
const { text: validText } = fc.letrec((tie) => ({
  text: fc.oneof({ maxDepth: 4 }, string, number, fc.constant("null"), tie("list"), tie("object"), tie("object")),
  list: fc.array(tie("text"), { maxLength: 3 }).map((items) => `[${items}]`),
  object: fc
    .array(fc.tuple(string, space, space, tie("text")), { maxLength: 3 })
    .map((members) => `{${members.map(([key, before, after, value]) => `${key}${before}:${after}${value}`)}}`),
}));
const damaged = fc
  .tuple(
    validText,
    fc.nat(),
    fc.nat(2),
    fc.constantFrom("", '"', "\\", "}", ":", ",", "[", "0", ".", "e", "é", "\n", "\u0000"),
  )
  .map(([text, at, cut, put]) => text.slice(0, at % text.length) + put + text.slice((at % text.length) + cut));

/** The reasons to refuse valid JSON, found with an independent parser. */
function flawsOf(node, text) {
  const keys = node.type === "object" ? node.children.map(({ children }) => children[0].value) : [];
  const literal = text.slice(node.offset, node.offset + node.length);
  const isRounded = /^-?\d+$/.test(literal) && BigInt(literal) !== BigInt(Number(literal));
  return [
    ...(new Set(keys).size < keys.length ? ["repeated"] : []),
    ...(node.type === "number" && !Number.isFinite(node.value) ? ["overflows"] : isRounded ? ["rounded"] : []),
    ...(node.children ?? []).flatMap((child) => flawsOf(child, text)),
  ];
}

test("the reader gives what JSON.parse gives, or refuses for a true reason", () => {
  const check = (text) => {
    let expected: unknown;
    try {
      expected = JSON.parse(text);
    } catch {
      return void expect(problemOf(text)).toMatch(/not JSON/);
    }
    const flaws = flawsOf(parseTree(text), text);
    if (flaws.length > 0) expect(problemOf(text)).toMatch(new RegExp(flaws.join("|")));
    else if (!/would be rounded/.test(problemOf(text) ?? "") || !/\d{16}/.test(text))
      expect(readJson(text)).toEqual(expected);
  };
  fc.assert(fc.property(fc.oneof(validText, damaged, fc.json({ maxDepth: 3 })), check), { seed: 7, numRuns: 10_000 });
});

test.each([
  "9007199254740991",
  "-9007199254740992",
  "1e21",
  "1000000000000000000000",
  "1.5e300",
  "0.1234567890123456789",
])("%s is read", (text) => expect(readJson(text)).toBe(Number(text)));

test.each([
  "9007199254740993",
  "-9007199254740993",
  "9007199254740993.0",
  "9.007199254740993e15",
  "1152921504606846976",
])("%s would not reach the tool as it is", (text) => expect(problemOf(`[${text}]`)).toContain("rounded"));

test("each limit lets through what is at it, and refuses one more", () => {
  const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);
  const values = (count) => `[${"0,".repeat(count - 2)}0]`;
  const members = (count) => `{${Array.from({ length: count - 1 }, (_, key) => `"${key}":0`)}}`;
  for (const text of [nested(64), values(100_000), members(100_000)]) expect(problemOf(text)).toBeUndefined();
  for (const depth of [65, 40_000, 2_000_000]) expect(problemOf(nested(depth))).toContain("64 levels");
  for (const text of [values(100_001), members(100_001)]) expect(problemOf(text)).toContain("100000 values");
});

test("a refusal keeps the line's id, unless the id is what is wrong", () => {
  const ids = ['{"id":1,"a":0,"a":0}', '{"a":0,"a":0,"id":1,"id":2}', '{"id":9007199254740993}'].map(
    (text) => readJson(text).id,
  );
  expect(ids).toEqual([1, null, null]);
});

test("lines come out the same however the bytes are cut", () => {
  const parts = ["{}", "é😀", "\ufeff{}", "", " \r", "12345678", "12345678\r", "123456789", "x".repeat(40)];
  const line = fc.constantFrom(...parts.map((part) => Buffer.from(part)), Buffer.of(0xff));
  const expected = (bytes) => {
    const text = bytes.toString().replace("\ufeff", "");
    if (text.trim() === "") return [];
    return text.trimEnd().length > 8 ? "too long" : text === "\ufffd" ? "UTF-8" : text;
  };
  const check = (lines, size) => {
    const bytes = Buffer.concat(lines.flatMap((one, index) => (index === 0 ? [one] : [Buffer.from("\n"), one])));
    const splitter = new LineSplitter(8);
    const found = [];
    const read = (one) => found.push(one.problem?.match(/too long|UTF-8/)[0] ?? textOf(one));
    for (let at = 0; at < bytes.length; at += size) splitter.push(bytes.subarray(at, at + size)).forEach(read);
    splitter.end().forEach(read);
    expect(found).toEqual(lines.flatMap(expected));
  };
  fc.assert(fc.property(fc.array(line), fc.integer({ min: 1, max: 60 }), check), { seed: 7, numRuns: 1000 });
});

test("every decimal is read to the very double that JSON.parse gives", () => {
  const decimal = fc.stringMatching(/^-?(0|[1-9]\d{0,14})(\.\d{1,17})?$/);
  fc.assert(
    fc.property(decimal, (text) => Object.is(readJson(text), JSON.parse(text))),
    { seed: 7, numRuns: 20_000 },
  );
});

test("strings that share a place in the reader's cache stay themselves", () => {
  const words = Array.from({ length: 30_000 }, (_, index) => index.toString(index % 2 ? 2 : 36).slice(index % 3));
  expect(readJson(JSON.stringify(["Aa", "BB", "", ...words, ...words]))).toEqual(["Aa", "BB", "", ...words, ...words]);
});

test("replies are written as JSON.stringify would write them, whatever their size", () => {
  const large = fc
    .tuple(fc.constantFrom("x", '"', "é"), fc.constantFrom(2048, 2049, 100_000))
    .map(([text, times]) => text.repeat(times));
  const wide = fc.nat(300).map((length) => Array(length).fill("\\".repeat(1000)));
  const reply = fc.oneof(
    fc.jsonValue({ maxDepth: 2, stringUnit: "binary" }),
    fc.jsonValue({ maxDepth: 3 }),
    fc.array(fc.integer().map((cents) => cents / 100)),
    fc.array(fc.nat(2000).map((mills) => mills / 1000)),
    large,
    wide,
  );
  const check = (results) => {
    const replies = results.map((result, id) => ({ id, none: undefined, result }));
    let text = "";
    writeReplies(replies, (lines) => {
      text += lines;
    });
    return text === replies.map((one) => `${visible(JSON.stringify(one))}\n`).join("");
  };
  fc.assert(fc.property(fc.array(reply), check), { seed: 7, numRuns: 150 });
});

test("a text is read rightly whatever its length, its place in the bytes, and what was read before it", () => {
  const texts = Array.from({ length: 40 }, (_, length) => ["a".repeat(length), `${"a".repeat(length)}b`]).flat();
  const odd = ['"', "\\", "\u007f", "é", "\n", "!", "#", "]"].flatMap((mark) =>
    texts.slice(0, 16).map((text) => text + mark),
  );
  const many = Array.from({ length: 20_000 }, (_, index) => `user-${index % 9000}`);
  const values = [...texts, ...odd, ...many].flatMap((text) => [text, text, text]);
  expect(readJson(JSON.stringify(values))).toEqual(values);
  for (const text of [...texts, ...odd]) expect(readJson(JSON.stringify(text))).toBe(text);
  for (let code = 0; code < 0x20; code++)
    expect(problemOf(`["abcde${String.fromCharCode(code)}", 1, 2]`)).toMatch(/not JSON/);
});

test("a long text keeps its value when a piece ends inside a character", () => {
  const reply = { id: 1, result: [{ "\u202e": `x${"😀\u{e0041}".repeat(50_000)}` }, []] };
  const chunks = [];
  writeReplies([reply], (bytes) => chunks.push(Buffer.from(bytes)));
  const text = Buffer.concat(chunks).toString();
  expect([JSON.parse(text), visible(text.trimEnd())]).toEqual([reply, text.trimEnd()]);
});

test("jsonText gives what JSON.stringify gives", () => {
  const odd = fc.constantFrom(undefined, Infinity, Number.NaN, -0, "\u007f", "\ud800", "x".repeat(3000));
  const member = fc.oneof(fc.jsonValue({ maxDepth: 2 }), odd, fc.array(odd));
  const value = fc.dictionary(fc.oneof(fc.string(), fc.constantFrom("why", "tool", "7")), member);
  fc.assert(
    fc.property(value, (one) => jsonText(one) === JSON.stringify(one)),
    { seed: 7, numRuns: 2000 },
  );
});

test("a string does not run on into the next line", () => {
  const bytes = Buffer.from('"abc"   ');
  expect(readJson({ bytes, start: 0, end: 4 })).toBeInstanceOf(Unreadable);
});

test("members that come again are written as they were the first time, even after a flood of others", () => {
  const reason = (index) => `"${"x".repeat(index % 300)}\\ ${index % 1500}`;
  const replies = Array.from({ length: 6000 }, (_, id) => ({
    id,
    reason: reason(id),
    [`key${id % 1500}`]: { tool: id },
  }));
  let written = "";
  writeReplies([...replies, ...replies], (bytes) => {
    written += bytes;
  });
  expect(written).toBe(
    replies
      .map((reply) => `${JSON.stringify(reply)}\n`)
      .join("")
      .repeat(2),
  );
});
