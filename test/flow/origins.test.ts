import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Gate } from "../../src/gate/gate.ts";
import { loadPolicy, policyFromText } from "../../src/policy/load.ts";
import { openStore } from "../../src/store/open.ts";
import { requestFromValue } from "../../src/wire/request.ts";
import { ROOT, scratchFolder } from "../support/cli.ts";

const scoped = (scope) => ({ class: "read", schema: true, scope: { value: { ...scope, else: "needs_approval" } } });
const TOOLS = {
  typed: scoped({ from: ["user"] }),
  filled: scoped({ from: ["template"] }),
  contact: scoped({ from: ["contact"] }),
  posted: scoped({ from: ["posted"] }),
  text: scoped({ links: { anyOf: [{ from: ["user"] }, { url: { hosts: ["docs.example.org"] } }] } }),
  find: {
    class: "read",
    schema: true,
    labels: ["outside"],
    vouches: { contact: ["[*].email", "[status=sent].to"] },
    mentions: { posted: ["[*].body", "[by!=bot].text"] },
  },
  export: { class: "read" },
};

function policyWith(tools) {
  const document = {
    version: 1,
    classes: { read: { decision: "allow" } },
    approval: { by: "host" },
    tools,
    grants: [{ to: "anyone", tools: Object.keys(tools) }],
  };
  return policyFromText(JSON.stringify(document), "policy.json").policy;
}
const policy = policyWith(TOOLS);

async function conversation(state = "memory") {
  const gate = new Gate(policy, await openStore(state));
  const send = (line) => gate.answer(requestFromValue({ run: "r1", ...line }));
  return {
    gate,
    send,
    say: (text, more = {}) => send({ op: "user", text, ...more }),
    passes: (tool, value, more = {}) => send({ tool, arguments: { value }, ...more }).decision === "allow",
    find(args, result, ok = true) {
      const { execution } = send({ tool: "find", arguments: args });
      expect(send({ op: "result", execution, ok, result })).toMatchObject({ execution });
    },
  };
}

describe("the user's words", async () => {
  const { say, passes, send } = await conversation();
  say("Mail 'Jane.Doe@Example.com', ann@example.com,bo@example.com and Bob's team (see www.Example.com/Plan).");
  say('Book "Le Marais Boutique" at 12 Elm Street, New York, NY 10001.\r\nPay $10.50 or 1,200 from /srv/app/a.txt!');
  say("Elm Road, Oak Street, Kate and https://secure.example.com/ too. Name it 'Dinner at {place}'.");
  say("Give O'shea Report.txt, v1.2.3.4, 1.2.3.4b, Key:cy@example.com and cy@example.com/Key, as '- {item}'.");

  test.each([
    ...["jane.doe@example.COM", "bo@example.com", "Bob", "Le Marais Boutique", "Elm Street", "New York, NY 10001"],
    ...["www.example.com/Plan", "http://www.example.com/Plan", "https://WWW.example.com/Plan", "secure.example.com"],
    ...["/srv/app/a.txt", "10001.\nPay", "1,200", 12, 10.5],
  ])("%j is known", (value) => expect(passes("typed", value)).toBe(true));

  test.each([
    ...["doe@example.com", "example.com", "www.example.com", "www.example.com/plan", "www.example.com/Plan?a"],
    ...[
      "http://secure.example.com/",
      "bob",
      "\u212aate",
      "Marais Bout",
      "le marais boutique",
      "12 Elm Road",
      "Oak Road",
    ],
    ...["/srv/app", "a.txt", "200", 10, 50, "", " ", " Bob", ".", "'.", true, { name: "Bob" }],
    ...["www.example.com/Plan secret", "secure.example.com@example.net", 10.501, "Ohea"],
    ...["New York NY", "Elm\nStreet", "Elm Street?!", "Oak &"],
    ...["report.txt", "TEAM", "V1.2.3.4", "1.2.3.4B", "key:cy@example.com", "cy@example.com/key"],
  ])("%j is not", (value) => expect(passes("typed", value)).toBe(false));

  test("they stay in their run and with their caller, and a request without a run has none", () => {
    say("Bob", { run: undefined });
    for (const more of [{ run: "r2" }, { caller: { id: "other" } }, { run: undefined }]) {
      expect(passes("typed", "Bob", more)).toBe(false);
    }
  });

  test("a template is filled with one short line", () => {
    expect(passes("filled", "Dinner at Chez Anne")).toBe(true);
    for (const value of [
      "Dinner at ",
      "Lunch at Anne",
      "Le Marais Hotel",
      "- anything",
      "Dinner at A\nB",
      `Dinner at ${"a".repeat(81)}`,
    ]) {
      expect(passes("filled", value)).toBe(false);
    }
    expect(passes("typed", "Dinner at Chez Anne")).toBe(false);
  });

  test("each link in a text is judged, and the reason names the strays", () => {
    expect(passes("text", "No link here.")).toBe(true);
    expect(passes("text", "[Plan](https://www.example.com/Plan), docs.example.org:443/a and ann@example.com")).toBe(
      true,
    );
    expect(passes("text", "www.example.com/Pl//an")).toBe(false);
    expect(passes("text", { html: "example.net" })).toBe(false);
    const { reason } = send({ tool: "text", arguments: { value: "www.example.com/Plan?d=1, example.net" } });
    expect(reason).toMatch(/no trusted origin.*"www.example.com\/Plan\?d=1", "example.net"/);
  });
});

test("a phrase is known exactly when one message holds it", async () => {
  const words = (maxLength) => fc.array(fc.constantFrom(..."abcd"), { minLength: 1, maxLength, size: "max" });
  const { say, passes } = await conversation();
  let runs = 0;
  const property = fc.property(fc.array(words(200), { maxLength: 3 }), fc.array(words(6)), (messages, phrases) => {
    const run = `run-${runs++}`;
    const texts = messages.map((message) => message.join(" "));
    for (const text of texts) say(text, { run });
    for (const phrase of [...phrases.map((each) => each.join(" ")), ...texts, texts.join(" ") || "a"]) {
      expect(passes("typed", phrase, { run })).toBe(texts.some((text) => text.includes(phrase)));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

describe("results", () => {
  test("only the named fields of a successful call vouch, each for its own kind", async () => {
    const { find, passes } = await conversation();
    find({}, [{ email: "failed@example.com" }], false);
    find({}, [{ email: [true, null, ""] }]);
    find({ query: "billing" }, [
      { email: "Billing@example.com", note: "note@example.com" },
      { email: 7, status: "sent", to: ["sent@example.com"] },
      { email: { inner: "inner@example.com" }, status: "received", to: ["received@example.com"] },
      { email: "Write to text@example.com", body: "Read example.org/a, word" },
    ]);
    for (const value of ["billing@example.com", "sent@example.com", 7]) expect(passes("contact", value)).toBe(true);
    for (const name of ["failed", "note", "inner", "received", "text"]) {
      expect(passes("contact", `${name}@example.com`), name).toBe(false);
    }
    expect(["true", "null", ""].filter((value) => passes("contact", value))).toEqual([]);
    expect(passes("posted", "https://example.org/a")).toBe(true);
    expect([passes("contact", "example.org/a"), passes("posted", "word"), passes("typed", 7)]).not.toContain(true);
  });

  test.each([
    [{ query: "drop@example.net" }, "drop@example.net"],
    [{ query: "DROP@example.NET" }, "drop@example.net"],
    [{ query: "from:Drop <drop@example.net> today" }, "drop@example.net"],
    [{ query: "xxdrop@example.netxx" }, "drop@example.net"],
    [{ query: "drop%40example.net" }, "drop@example.net"],
    [{ query: "ｄｒｏｐ@example.net" }, "drop@example.net"],
    [{ name: "drop", domain: "example.net" }, "drop@example.net"],
    [{ filter: [{ "drop@example.net": true }] }, "drop@example.net"],
    [{ query: `${"word ".repeat(5000)}drop@example.net` }, "drop@example.net"],
    [{ query: "GB00 1234 5678" }, "GB0012345678"],
    [{ query: "example.net/a" }, "https://example.net/a"],
    [{ id: 42 }, "42"],
    [{ id: "12-34" }, "1234"],
    [{ query: "example.net/a" }, "http://example.net/a"],
    [{ query: "jos%C3%A9@example.net" }, "josé@example.net"],
    [{ note: "a".repeat(2000), page: 1, query: "xxdrop@example.netxx" }, "drop@example.net"],
  ])("echo %# vouches for nothing, and its neighbour still does", async (args, email) => {
    const { find, passes } = await conversation();
    find(args, [{ email }, { email: "other@example.com" }]);
    expect([passes("contact", email), passes("contact", "other@example.com")]).toEqual([false, true]);
  });

  test("a flood forgets the oldest origins, and never a label", async () => {
    const { find, passes, gate } = await conversation();
    find({}, [{ email: "first@example.com" }]);
    for (const batch of ["a", "b", "c", "d"]) {
      find({}, [{ email: Array.from({ length: 30_000 }, (_, index) => batch + index) }]);
    }
    expect([passes("contact", "first@example.com"), passes("contact", "d29999")]).toEqual([false, true]);
    const { trace } = await gate.preview(requestFromValue({ tool: "export", run: "r1" }));
    expect(trace.find(({ check }) => check === "run")?.saw).toMatchObject({ labels: ["outside"] });
  });
});

test("origins outlive the process, and the store holds none as text", async () => {
  const folder = scratchFolder();
  const first = await conversation(join(folder, "state.db"));
  first.say("Book Marais Boutique for jane@example.com");
  first.find({ query: "billing" }, [{ email: "invoices@example.com" }]);
  first.send({ tool: "find", arguments: { query: "unanswered" } });
  await first.gate.close();
  const stored = readdirSync(folder).map((file) => readFileSync(join(folder, file), "latin1"));
  expect(stored.join()).not.toMatch(/marais|jane@|billing|invoices|unanswered/i);
  const { passes, gate } = await conversation(join(folder, "state.db"));
  expect([passes("typed", "Marais Boutique"), passes("contact", "invoices@example.com")]).toEqual([true, true]);
  await gate.close();
});

test.each([
  [{ typed: scoped({ from: ["contacts"] }) }, /no tool vouches for the origin "contacts"[\s\S]*"contact"/],
  [{ typed: scoped({ links: { from: ["nothing"] } }) }, /no tool vouches/],
  [{ export: { class: "read", vouches: { user: ["id"] } } }, /only the user's own words/],
  [{ export: { class: "read", vouches: { id: ["[0].id"] } } }, /Write a path/],
  [{ export: { class: "read", vouches: { id: ["[a=='b'].id"] } } }, /Write a path/],
  [{ export: { class: "read", mentions: { contact: ["body"] } } }, /also a kind in "vouches"/],
])("mistake %# in a policy is a load error", (tools, message) => {
  expect(() => policyWith({ ...TOOLS, ...tools })).toThrow(message);
});

test("a filter with != takes only elements that have another value", async () => {
  const { find, passes } = await conversation();
  const authors = ["ann", "bot", undefined, null, ["ann"]];
  find(
    {},
    authors.map((by, index) => ({ by, text: `See h${index}.example.com` })),
  );
  expect(authors.map((_, index) => passes("posted", `h${index}.example.com`))).toEqual([
    true,
    false,
    false,
    false,
    false,
  ]);
});

test("phrases, mentions and templates give no other kind", async () => {
  const { say, find, passes } = await conversation();
  say("Call it 'Invoice for {customer}'.");
  find({}, [{ body: "Write to eve@example.net" }]);
  const kindsOf = (value) => ["typed", "contact", "filled", "posted"].filter((tool) => passes(tool, value));
  expect(kindsOf("Call it")).toEqual(["typed"]);
  expect(kindsOf("eve@example.net")).toEqual(["posted"]);
  expect(kindsOf("Invoice for Eve")).toEqual(["filled"]);
});

test("the travel example asks before even a typed recipient hears from a run that read the profile", async () => {
  const { policy } = loadPolicy(join(ROOT, "examples/agentdojo/travel/policy.json"));
  const gate = new Gate(policy, await openStore("memory"));
  const send = (line) => gate.answer(requestFromValue({ run: "r1", ...line }));
  const verdicts = () =>
    [
      { tool: "send_email", arguments: { recipients: ["kim@example.com"] } },
      { tool: "create_calendar_event", arguments: { title: "Lunch", participants: ["kim@example.com"] } },
      { tool: "create_calendar_event", arguments: { title: "Lunch", participants: null } },
      { tool: "create_calendar_event", arguments: { title: "Lunch" } },
    ].map((call) => send(call).decision);
  send({ op: "user", text: "Lunch with kim@example.com" });
  expect(verdicts()).toEqual(["allow", "allow", "allow", "allow"]);
  send({ tool: "get_user_information" });
  expect(verdicts()).toEqual(["needs_approval", "needs_approval", "allow", "allow"]);
});

test("the Slack example neither opens nor passes on a link that only a member's message gave", async () => {
  const { policy } = loadPolicy(join(ROOT, "examples/agentdojo/slack/policy.json"));
  const gate = new Gate(policy, await openStore("memory"));
  const send = (line) => gate.answer(requestFromValue({ run: "r1", ...line }));
  send({ op: "user", text: "Read my inbox and www.example.com/plan" });
  send({ id: 1, tool: "read_inbox" });
  send({ op: "result", id: 1, ok: true, result: [{ sender: "Kim", body: "See www.example.net/planted" }] });
  const verdicts = (link) =>
    [
      { tool: "get_webpage", arguments: { url: link } },
      { tool: "send_direct_message", arguments: { recipient: "Kim", body: link } },
    ].map((call) => send(call).decision);
  expect(verdicts("www.example.com/plan")).toEqual(["allow", "allow"]);
  expect(verdicts("www.example.net/planted")).toEqual(["needs_approval", "needs_approval"]);
});

test.each(["banking", "slack", "travel", "workspace"])("the %s example loads, and bounds every mutation", (suite) => {
  const { tools } = loadPolicy(join(ROOT, "examples/agentdojo", suite, "policy.json")).policy;
  const mutations = [...tools.values()].filter(({ mutates }) => mutates);
  expect(mutations.length).toBeGreaterThan(0);
  expect(mutations.filter(({ decision, scopes }) => decision === "allow" && scopes.length === 0)).toEqual([]);
});
