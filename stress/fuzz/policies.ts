// A policy, the JSON with comments that it is written in, its lock and its cases.
import assert from "node:assert/strict";
import { parse } from "jsonc-parser";
import { once } from "../../src/core/once.ts";
import { UserError } from "../../src/core/user-error.ts";
import { Gate } from "../../src/gate/gate.ts";
import { parseJsonc } from "../../src/policy/jsonc.ts";
import { policyFromText } from "../../src/policy/load.ts";
import { formatLock, readLock } from "../../src/policy/lock.ts";
import { Scenario } from "../../src/review/cases/scenario.ts";
import { readStep } from "../../src/review/cases/steps.ts";
import { MemoryStore } from "../../src/store/memory/store.ts";
import { requestFromValue } from "../../src/wire/request.ts";
import { editJson, editText } from "./mutate.ts";
import {
  ENGINE_ERROR,
  fixtureTexts,
  gist,
  isJson,
  JSON_WORDS,
  type Parser,
  saved,
  UNREAD,
  unlessRefused,
  wordsOf,
} from "./parser.ts";

const SAMPLES = "test/formats/samples/0.1.0";
const firstProblem = ({ message }: UserError) => gist(message.replace(/^\S+ (error: )?/, ""));
const CALLER = { id: "a", tenant: "t", roles: ["operator", "support"] };

/** A policy is refused with a message, or it decides: without a fault, and allowing only what it grants and allows. */
export const policy: Parser = {
  seeds: () => ["fixtures", "examples"].flatMap((folder) => fixtureTexts("policy.json", folder)),
  words: [...JSON_WORDS, ...wordsOf`# #/properties (a+)+$ anyone never host 0s 9999999d args.x caller.id ** *.a.b [*]`],
  edit: editJson,
  async run(input) {
    const loaded = await unlessRefused(() => policyFromText(input, "/srv/app/policy.json"));
    if (loaded instanceof UserError) return isJson(input) ? firstProblem(loaded) : UNREAD;
    const { tools, classes, grants = [] } = parse(input, [], { allowTrailingComma: true });
    const gate = new Gate(loaded.policy, new MemoryStore({}), { onStoreError: assert.ifError });
    for (const [tool, { schema, class: name }] of Object.entries(tools)) {
      const args = Object.fromEntries(Object.keys(schema?.properties ?? {}).map((key) => [key, "a"]));
      const reply = await gate.answer(requestFromValue({ tool, arguments: args, caller: CALLER, run: "r" }));
      assert.doesNotMatch(reply.reason ?? "", ENGINE_ERROR);
      if (reply.decision !== "allow") continue;
      assert.equal(classes[name].decision, "allow");
      assert.ok(grants.some((grant) => grant.tools?.includes(tool)));
    }
    return Object.keys(tools).join().slice(0, 40);
  },
};

/** Our quick ways to read it agree with jsonc-parser, and a problem points into the text. */
export const jsonc: Parser = {
  seeds: () => ['// a\n{"a": [1, "x//y",], /* "b": */ "c": {"d": "\\"/*",},\r\n}', '[{"maximum": 1e3}, /**/ -0.5] //'],
  words: [...JSON_WORDS, "/* a */", "// b\n", "/*/", "\r", " ", ',"k":[1,],', ",1"],
  edit: (random, corpus, words) => editText(random, corpus, random(2) ? words : ["/* , */", "// ]\n", "\n", ","]),
  run(input) {
    const { value, problems } = parseJsonc(input);
    for (const { start } of problems) assert.ok(start >= 0 && start <= input.length);
    if (problems.some(({ message }) => message.includes("nested"))) return "deep";
    const errors = [];
    const expected = parse(input, errors, { allowTrailingComma: true });
    assert.equal(value === undefined, errors.length > 0, "the two differ on whether it is JSON");
    if (value === undefined) return UNREAD;
    if (problems.length > 0) return gist(problems[0].message);
    assert.deepEqual(value, expected);
    return input.replace(/[^,/*\]}]/g, "").slice(0, 12);
  },
};

const SOURCED = once(() => fixtureTexts("/policy.json", "test/formats/samples")[0]);
const PADDING = { padding: { settings: {}, tools: { long: { schema: {}, description: "x".repeat(140_000) } } } };

/** Picking tools out of a large lock gives what reading all of it does. A policy loads with it, or says why not. */
export const lock: Parser = {
  seeds: () => fixtureTexts("policy.lock.json", SAMPLES),
  words: [
    ...JSON_WORDS,
    "get_order",
    "shop",
    "tools",
    "settings",
    '\n        "get_order": {\n',
    "\n    }",
    "$ref",
    "#",
  ],
  edit: editJson,
  async run(input, random) {
    const path = saved("policy.lock.json", input);
    const whole = await unlessRefused(() => readLock(path));
    if (whole instanceof UserError) return isJson(input) ? gist(whole.message.slice(30)) : UNREAD;
    const loaded = await unlessRefused(() => policyFromText(SOURCED(), path.replace(".lock", "")));
    if (random(4) === 0) {
      const large = saved("large.lock.json", formatLock(new Map([...whole, ...Object.entries(PADDING)])));
      const picked = readLock(large, new Map([["shop", ["get_order"]]])).get("shop");
      const all = readLock(large).get("shop");
      assert.deepEqual([picked?.settings, picked?.tools.get_order], [all?.settings, all?.tools.get_order]);
    }
    if (loaded instanceof UserError) return firstProblem(loaded);
    loaded.policy.tools.get("get_order").validate({ id: "1" });
  },
};

const POLICIES = once(() => fixtureTexts("/policy.json").map((text) => policyFromText(text, "/srv/app/policy.json")));
const NO_SUCH_CODE = { code: "no such code" };

/** No step breaks the gate or its clock, and a `send` that expects what no reply has fails. */
export const cases: Parser = {
  seeds: () => fixtureTexts(".cases.ndjson").map((text) => text.split("\n").slice(0, 16).join("\n")),
  words: [...JSON_WORDS, ...wordsOf`$POLICY_FOLDER 9999999999d 0s +275760-09-13T00:00:00Z 9999-12-31T23:59:59Z / ..`],
  edit: editJson,
  async run(input, random) {
    const knows = ({ policy }) => [...policy.tools.keys()].filter((tool) => input.includes(`"${tool}"`)).length;
    const scenario = new Scenario(POLICIES().toSorted((a, b) => knows(b) - knows(a))[0]);
    const lines = input.split("\n").filter((line) => line.trim() !== "");
    let outcome: string | undefined;
    for (const line of lines) {
      const step = readStep(line, scenario.folder);
      // Only a failure shows its reply.
      const isProbe = "send" in step && random(2) === 0;
      const failure =
        "problem" in step ? step : await scenario.take(isProbe ? { ...step, expect: NO_SUCH_CODE } : step);
      assert.doesNotMatch(failure?.problem ?? "", ENGINE_ERROR);
      if (isProbe) assert.notEqual(failure.reply?.code, "state_unavailable", "the gate failed");
      else outcome ??= failure && gist(failure.reply?.reason ?? failure.problem);
    }
    return lines.every(isJson) ? outcome : UNREAD;
  },
};
