import { join } from "node:path";
import { expect, test } from "vitest";
import { parseJsonc } from "../../src/policy/jsonc.ts";
import { loadPolicy } from "../../src/policy/load.ts";
import { readLock } from "../../src/policy/lock.ts";
import { compileSource, shapingSettings } from "../../src/policy/source.ts";
import { loadExpectations } from "../../src/review/eval/expectations.ts";
import { ROOT, remit, scratchFolder } from "../support/cli.ts";
import { blocksIn, isWholePolicy } from "./manual.ts";

const SECTIONS = ["classes", "approvers", "approval", "tools", "grants", "rules", "budgets", "sources", "accept"];
const SOURCE_KINDS = ["mcp", "openapi", "graphql", "sql"];

const fileWith = (content) => join(scratchFolder({ "file.json": content }), "file.json");

function parse(text: string) {
  const { value, problems } = parseJsonc(text);
  expect(problems).toEqual([]);
  return value;
}

/** A policy with the names that fragments take for granted, and each member of the fragment where it belongs. */
function around(fragment) {
  const example = { class: "routine", schema: true, scope: {} };
  const policy = {
    version: 1,
    classes: { read: { decision: "allow" }, routine: { decision: "allow" }, mutation: { decision: "needs_approval" } },
    approval: { by: "host" },
    sources: {},
    tools: { example, read_status: { class: "read", schema: true } },
    grants: [],
  };
  for (const [key, value] of Object.entries(fragment)) {
    if (SECTIONS.includes(key)) policy[key] = Array.isArray(value) ? value : { ...policy[key], ...value };
    else if (key === "scope") example.scope = value;
    else if (key === "headers") policy.sources.example = { mcp: "https://example.com/mcp", headers: value };
    else if (SOURCE_KINDS.some((kind) => kind in value)) policy.sources[key] = value;
    else if ("class" in value) policy.tools[key] = value;
    else example.scope[key] = value;
  }
  return policy;
}

/** Loads a policy beside a lock that has each of its sources' tools. No source is asked. */
function load(policy) {
  const sources = {};
  for (const [name, source] of Object.entries(policy.sources ?? {})) {
    const used = Object.entries(policy.tools).filter(([, tool]) => tool.source === name);
    const definition = { schema: { type: "object", additionalProperties: true } };
    const settings = shapingSettings(compileSource(name, source, []));
    sources[name] = { settings, tools: Object.fromEntries(used.map(([key, { as }]) => [as ?? key, definition])) };
  }
  const folder = scratchFolder({ "policy.json": policy, "policy.lock.json": { version: 1, sources } });
  return loadPolicy(join(folder, "policy.json"));
}

test.each(blocksIn("json", "jsonc"))("the JSON at $place loads", ({ code }) => {
  const starter = () => loadPolicy(join(ROOT, "policy.json"));
  if (isWholePolicy(code)) expect(load(parse(code)).policy.tools.size).toBeGreaterThan(0);
  else if (!code.startsWith("{")) expect(load(around(parse(`{${code}}`))).policy.tools.size).toBeGreaterThan(0);
  else if (code.includes('"readOnly"')) expect(loadExpectations(fileWith(code), starter())).toHaveProperty("readOnly");
  else if (code.includes('"settings"')) expect(readLock(fileWith(parse(code)))?.size).toBe(1);
  // A reply or a client's settings. A policy that lands here was not recognised.
  else expect(parse(code)).not.toHaveProperty("classes");
});

test.each(blocksIn("cel"))("the conditions at $place load", ({ code }) => {
  const conditions = code.trim().split("\n");
  const rules = conditions.map((when, index) => ({ id: `r${index}`, tools: ["example"], when, decision: "deny" }));
  expect(load(around({ rules })).policy.tools.get("example").rules).toHaveLength(conditions.length);
});

test.each(blocksIn("jsonl"))("the cases at $place pass", ({ code }) => {
  expect(remit(["verify", scratchFolder({ "example.cases.ndjson": code })]).stdout).toMatch(/verification=PASS\n$/);
});
