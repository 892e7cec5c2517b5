// What a coding agent sends, and the settings that its hooks are installed in. Commands are judged, never run.
import assert from "node:assert/strict";
import { parse } from "jsonc-parser";
import { once } from "../../src/core/once.ts";
import { UserError } from "../../src/core/user-error.ts";
import { policyFromText } from "../../src/policy/load.ts";
import { preset } from "../../src/policy/presets/coding.ts";
import { MemoryStore } from "../../src/store/memory/store.ts";
import { answerHook } from "../../src/surfaces/hooks/answer.ts";
import { HOSTS } from "../../src/surfaces/hooks/hosts/all.ts";
import { withHooks, withoutHooks } from "../../src/surfaces/hooks/install.ts";
import { filesInPatch, patchInShell } from "../../src/surfaces/hooks/patch.ts";
import { editJson, editText, pickWith } from "./mutate.ts";
import { gist, isJson, JSON_WORDS, type Parser, UNREAD, unlessRefused, wordsOf } from "./parser.ts";

const PATCH =
  "*** Begin Patch\n*** Update File: a.ts\n*** Move to: b.ts\n@@\n-a\n+b\n*** Add File: c\n+c\n*** End Patch";

/** A patch is refused, or every file that a plain reader finds in it is listed. */
export const patch: Parser = {
  seeds: () => [PATCH, `cd src && apply_patch <<'EOF'\n${PATCH}\nEOF\n`],
  words: ["*** ", "\n*** Delete File: d\n", "*** Add File: ", "\nEOF\n", "\r\n", "  ", "\n"],
  async run(input) {
    const text = patchInShell(input)?.patch ?? input;
    const files = await unlessRefused(() => filesInPatch(text));
    if (files instanceof UserError) return UNREAD;
    for (const line of text.split("\n")) {
      const file = /^ *\*\*\* (?:Add|Update|Delete) File: ([!-~]+)\r?$/.exec(line)?.[1];
      assert.ok(file === undefined || files.includes(file), "a file is not listed");
    }
    return Math.min(files.length, 9);
  },
};

const [DENIED_LINE, OUTSIDE] = ["git push -f", "/etc/hosts"];
const INPUTS = {
  shell: [{ command: DENIED_LINE }, { command: "ls src", workdir: "src", dir_path: "src" }],
  read: [{ file_path: OUTSIDE }, { path: "src/a.ts" }],
  write: [{ file_path: OUTSIDE, content: "a" }, { command: PATCH }],
  search: [{ pattern: "a", path: "src", glob: "*.{ts,js}" }],
  list: [{ pattern: "**/*.ts" }],
  fetch: [{ url: "https://example.com" }],
};

/** A call to a tool of each kind, in each host's spelling, and the host's other events. */
function eventsOf({ name, tools, settings }) {
  const common = { host: name, session_id: "s", cwd: "/srv/app", ...(name === "cursor" && { cursor_version: "2" }) };
  const calls = Object.entries(INPUTS).flatMap(([kind, inputs]) => {
    const [tool] = [...tools].find((each) => each[1] === kind) ?? [];
    return tool ? inputs.map((input) => ({ tool_name: tool, tool_input: input, tool_use_id: "t" })) : [];
  });
  const own = ({ tool_name, tool_input }) => ({ toolName: tool_name, toolArgs: JSON.stringify(tool_input) });
  const rest = { ...calls[1], prompt: "Hello", tool_response: { llmContent: "{}" }, tool_output: "[1]", command: "ls" };
  return [
    ...calls.map((call) => ({ ...common, hook_event_name: settings.events[0], ...call })),
    ...(name === "copilot" ? calls.map((call) => ({ ...common, sessionId: "s", timestamp: 1, ...own(call) })) : []),
    ...settings.events.slice(1).map((event) => ({ ...common, hook_event_name: event, ...rest })),
  ];
}

/** Whether, on the plainest reading, the host is about to run the denied line or touch the file outside the project. */
function mustStop({ hook_event_name: name, tool_name: tool, tool_input: input, toolName }, host): boolean {
  if (name !== host.settings.events[0] || toolName !== undefined) return false;
  const kind = host.tools.get(tool);
  return kind === "shell" ? input?.command === DENIED_LINE : /read|write/.test(kind) && input?.file_path === OUTSIDE;
}

const coding = once(() => policyFromText(preset.policy, "/srv/app/policy.json"));

/** An event is answered or blocked with a cause, and no other field gets a forbidden call through. */
export const hookEvent: Parser = {
  seeds: () => Object.values(HOSTS).flatMap((host) => eventsOf(host).map((event) => JSON.stringify(event))),
  words: [...JSON_WORDS, ...wordsOf`Stop Bash mcp__a__b ~ .. ** {a,b} {1..99999} [ @ file:// %2e .env out/ / C:\ !`],
  edit: editJson,
  async run(input) {
    const event = (isJson(input) && JSON.parse(input)) || {};
    const host = Object.values(HOSTS).find(({ name }) => name === event.host) ?? HOSTS.claude;
    const options = { loaded: coding(), store: new MemoryStore({}), onStoreError: assert.ifError };
    const reply = await unlessRefused(() => answerHook(host, input, options));
    if (reply instanceof UserError) return isJson(input) ? host.name + gist(reply.message) : UNREAD;
    const text = JSON.stringify(reply) ?? "";
    if (mustStop(event, host)) assert.match(text, /"(deny|ask)"/, "a forbidden call passes");
    return host.name + gist(text.replace(/.*Remit/, "").replaceAll('"', ""));
  },
};

const OTHER_HOOK = { matcher: "Bash", hooks: [{ type: "command", command: "lint" }] };
const install = (text: string, host) => withHooks(text, "settings.json", host, ["remit", "hook", host.name]);
const parsed = (text: string) => parse(text, [], { allowTrailingComma: true });

/** Installing adds a hook to each event, once. Neither it nor uninstalling loses a setting or a comment. */
export const settings: Parser = {
  seeds: () => [
    JSON.stringify({ model: "a", hooks: { PreToolUse: [OTHER_HOOK], Stop: [] } }, null, "\t"),
    '{\r\n  /* KEEP */ "hooks": { "preToolUse": [{ "command": "a" }, ], // KEEP\r\n }, "version": 1 // KEEP\r\n}',
    "// KEEP\n{ /* KEEP */ }",
    ...Object.values(HOSTS).map((host) => install('{"a": [1]}', host)),
  ],
  words: [...JSON_WORDS, "hooks", "PreToolUse"],
  edit: (random, corpus, words) =>
    random(2) ? editJson(random, corpus, words) : editText(random, corpus, ["/* a */", "// a\n", "\r\n", " ", ","]),
  async run(input, random) {
    const host = pickWith(random)(Object.values(HOSTS));
    const installed = await unlessRefused(() => install(input, host));
    if (installed instanceof UserError) return installed.message.includes("left alone") ? "misshapen" : UNREAD;
    assert.equal(install(installed, host), installed, "a second install changes it");
    const removed = withoutHooks(installed, "settings.json");
    const guards = (text: string) => text.split("echo Blocked by Remit.").length - 1;
    assert.ok(guards(installed) - guards(removed) >= host.settings.events.length, "a hook is missing, or stays");
    const own = (text: string) => {
      const { hooks = {}, version, ...rest } = parsed(text);
      const lists = Object.entries(hooks).filter(([, list]) => list?.length !== 0);
      return [rest, Object.fromEntries(lists), text.split("KEEP").length];
    };
    assert.deepEqual(own(removed), own(withoutHooks(input, "settings.json")), "something is lost");
    return input.replace(/[^,/\]}]/g, "").slice(-8);
  },
};
