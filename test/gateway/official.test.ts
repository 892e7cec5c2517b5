import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { official } from "../sources/servers.ts";
import { sql } from "../store/states.ts";
import { auditOf, CLIENTS, connect, project, textOf, toolsFrom } from "./client.ts";

const DOCUMENT = "demo://resource/static/document/architecture.md";
let folder: string;

beforeAll(async () => {
  folder = await project(
    {
      sources: {
        files: { mcp: official("filesystem", "data") },
        memory: { mcp: { ...official("memory"), env: { MEMORY_FILE_PATH: `\${MEMORY:-unused}` } } },
        everything: {
          mcp: {
            ...official("everything", "stdio"),
            resources: [DOCUMENT],
            prompts: ["simple-prompt"],
            sampling: true,
          },
        },
      },
      tools: {
        read_text_file: { class: "read", source: "files", scope: { path: { path: { under: ["data/open"] } } } },
        remember: { class: "write", source: "memory", as: "create_entities" },
        read_graph: { class: "read", source: "memory", returns: ["entities[*].name"] },
        ...toolsFrom(
          "everything",
          "read",
          "get-tiny-image",
          "trigger-long-running-operation",
          "trigger-sampling-request",
        ),
      },
    },
    { "data/open/a.txt": "hello", "data/closed.txt": "private" },
  );
});

describe.each(CLIENTS)("the %s client", (kind) => {
  test("uses the filesystem, memory and everything servers as one", async () => {
    const memory = join(folder, `${kind}.jsonl`);
    const sample = ({ messages }) => ({
      role: "assistant",
      model: "m",
      content: { type: "text", text: `heard ${messages[0].content.text}` },
    });
    const { client, call, names } = await connect(kind, folder, { env: { MEMORY: memory }, sample });
    expect(await names()).toEqual([
      "get-tiny-image",
      "read_graph",
      "read_text_file",
      "remember",
      "trigger-long-running-operation",
      "trigger-sampling-request",
    ]);

    expect(textOf(await call("read_text_file", { path: join(folder, "data/open/a.txt") }))).toBe("hello");
    const outside = await call("read_text_file", { path: join(folder, "data/closed.txt") });
    expect(outside).toMatchObject({ isError: true, _meta: { "dev.remit/decision": { code: "out_of_scope" } } });

    const args = { path: join(folder, "data/open/b.txt"), content: "x" };
    expect(await call("write_file", args)).toEqual(await call("never_existed", args));
    expect(existsSync(args.path)).toBe(false);

    await call("remember", { entities: [{ name: "Ana", entityType: "person", observations: ["card 4111"] }] });
    expect(readFileSync(memory, "utf8")).toContain("card 4111");
    const graph = await call("read_graph");
    expect([textOf(graph), graph.structuredContent]).toEqual([
      '{"entities":[{"name":"Ana"}]}',
      { entities: [{ name: "Ana" }] },
    ]);

    expect((await call("get-tiny-image")).content.map(({ type }) => type)).toContain("image");
    const steps = [];
    await call(
      "trigger-long-running-operation",
      { duration: 0.6, steps: 3 },
      { onprogress: (step) => steps.push(step) },
    );
    expect(steps[0]).toEqual({ progress: 1, total: 3 });
    expect(textOf(await call("trigger-sampling-request", { prompt: "a riddle" }))).toMatch(/heard .*a riddle/);

    expect((await client.listResources()).resources.map(({ uri }) => uri)).toEqual([DOCUMENT]);
    expect((await client.readResource({ uri: DOCUMENT })).contents[0].text).toContain("Architecture");
    await expect(client.readResource({ uri: DOCUMENT.replace("architecture", "features") })).rejects.toThrow(
      /not found/,
    );
    expect((await client.listPrompts()).prompts.map(({ name }) => name)).toEqual(["simple-prompt"]);
    expect((await client.getPrompt({ name: "simple-prompt" })).messages).toHaveLength(1);
    await expect(client.getPrompt({ name: "args-prompt", arguments: { city: "x" } })).rejects.toThrow(/no such prompt/);
    const records = auditOf(folder);
    const reads = records.filter(({ type, run }) => type === "read" && run === records.at(-1).run);
    expect(reads.map(({ decision, target }) => [decision, target])).toEqual([
      ["allow", { source: "everything", resource: DOCUMENT }],
      ["deny", undefined],
      ["allow", { source: "everything", prompt: "simple-prompt" }],
      ["deny", undefined],
    ]);
  });
});

test("a resource is not read if the read cannot be logged, and is read where no log is kept", async () => {
  const { client } = await connect("2.x legacy", folder);
  await sql(
    join(folder, "remit.db"),
    "CREATE TRIGGER full BEFORE INSERT ON remit_audit BEGIN SELECT RAISE(FAIL, 'full'); END",
  );
  await expect(client.readResource({ uri: DOCUMENT })).rejects.toThrow("cannot use its log");
  const unlogged = await connect("2.x legacy", folder, { args: ["--state", "memory"] });
  expect((await unlogged.client.readResource({ uri: DOCUMENT })).contents).toHaveLength(1);
});

test("resources, prompts and sampling are off unless the policy names them", async () => {
  const plain = await project({
    sources: { e: { mcp: official("everything", "stdio") } },
    tools: toolsFrom("e", "read", "echo"),
  });
  const { client } = await connect("2.x legacy", plain);
  expect(Object.keys(client.getServerCapabilities())).toEqual(["tools"]);
  await expect(client.request({ method: "resources/read", params: { uri: DOCUMENT } })).rejects.toThrow(/not found/);
  // The server offers this tool only to a client that can sample.
  expect(readFileSync(join(plain, "policy.lock.json"), "utf8")).not.toContain("trigger-sampling-request");
});
