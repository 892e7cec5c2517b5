import { Command, MemorySaver } from "@langchain/langgraph";
import { createAgent, FakeToolCallingModel, HumanMessage, tool } from "langchain";
import { expect, onTestFinished, test, vi } from "vitest";
import { remitMiddleware } from "../../src/adapters/langchain.ts";
import { adapterContract, type Driver, shop } from "./contract.ts";

for (const name of ["LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING", "LANGCHAIN_TRACING_V2"]) {
  vi.stubEnv(name, undefined);
}

/** Each turn is a list of calls. */
function scripted(...turns) {
  const toolCalls = turns.map((turn) => turn.map(({ id, tool, args }) => ({ id, name: tool, args })));
  return new FakeToolCallingModel({ toolCalls: [...toolCalls, []] });
}

const config = { configurable: { thread_id: "t1" } };
const hello = { messages: [{ role: "user", content: "Hello" }] };
const track = (order) => ({ id: "c1", tool: "track", args: { order } });

const start: Driver = async (options, script, prompt = "Hello") => {
  const model = scripted(...script.map((step) => [step]));
  const bound = vi.spyOn(model, "bindTools");
  const checkpointer = new MemorySaver();
  const go = (input) =>
    createAgent({ model, checkpointer, middleware: [remitMiddleware(options())] }).invoke(input, config);
  let result = await go({ messages: [{ role: "user", content: prompt }] });
  return {
    isPaused: () => result.__interrupt__ !== undefined,
    async resume(approved) {
      result = await go(new Command({ resume: { type: approved ? "approve" : "reject" } }));
    },
    offered: () => Object.fromEntries(bound.mock.calls[0][0].map(({ name, schema }) => [name, schema])),
    told: () => JSON.stringify(result.messages.filter(({ type }) => type === "tool")),
  };
};

adapterContract(start);

test("calls of one turn pause apart, and none runs twice", async () => {
  const { options, ran } = await shop();
  const turn = ["read-order", "cancel-order", "cancel-order"].map((tool, index) => ({
    id: `c${index}`,
    tool,
    args: { order: `o${index}` },
  }));
  const agent = createAgent({
    model: scripted(turn),
    checkpointer: new MemorySaver(),
    middleware: [remitMiddleware(options())],
  });
  const { __interrupt__: waiting } = await agent.invoke(hello, config);
  const answers = waiting.map(({ id, value }) => [id, { type: value.args.order === "o2" ? "approve" : "reject" }]);
  await agent.invoke(new Command({ resume: Object.fromEntries(answers) }), config);
  expect(ran.map(({ order }) => order)).toEqual(["o0", "o2"]);
});

test("a tool given to the agent round the gate is neither offered nor run, and no checkpointer is needed to say so", async () => {
  const { options } = await shop();
  const run = vi.fn(() => "ran");
  const model = scripted([{ id: "c1", tool: "extra", args: {} }]);
  const bound = vi.spyOn(model, "bindTools");
  onTestFinished(() => bound.mockRestore());
  const tools = [tool(run, { name: "extra", description: "", schema: { type: "object" } })];
  const { messages } = await createAgent({ model, tools, middleware: [remitMiddleware(options())] }).invoke(hello);
  expect(run).not.toHaveBeenCalled();
  expect(bound.mock.calls[0][0].map(({ name }) => name)).not.toContain("extra");
  expect(messages[2].content).toContain("unknown_tool");
});

test("a summary is not the user's words", async () => {
  const { options, ran } = await shop();
  const summary = new HumanMessage({
    content: "Summary: track o9 next",
    additional_kwargs: { lc_source: "summarization" },
  });
  const agent = createAgent({ model: scripted([track("o9")]), middleware: [remitMiddleware(options())] });
  const { messages } = await agent.invoke({ messages: [summary, new HumanMessage("Go on")] });
  expect(ran).toEqual([]);
  expect(messages[3].content).toContain("out_of_scope");
});

test("the input of an agent that another agent calls as a tool is not the user's", async () => {
  const { options, ran } = await shop();
  const helper = createAgent({ model: scripted([track("o9")]), middleware: [remitMiddleware(options())] });
  const delegate = async () =>
    (await helper.invoke({ messages: [new HumanMessage("Track o9 now")] })).messages[2].content;
  const tools = [tool(delegate, { name: "helper", description: "", schema: { type: "object" } })];
  const { messages } = await createAgent({ model: scripted([{ id: "c0", tool: "helper", args: {} }]), tools }).invoke(
    hello,
  );
  expect(ran).toEqual([]);
  expect(messages[2].content).toContain("out_of_scope");
});

test.each([true, { decisions: [{ type: "approve" }] }])("resuming with %o names the shape it needs", async (resume) => {
  const { options, ran } = await shop();
  const model = scripted([{ id: "c1", tool: "cancel-order", args: {} }]);
  const agent = createAgent({ model, checkpointer: new MemorySaver(), middleware: [remitMiddleware(options())] });
  await agent.invoke(hello, config);
  const { messages } = await agent.invoke(new Command({ resume }), config);
  expect(ran).toEqual([]);
  expect(JSON.parse(messages[2].content).reason).toContain('{ type: "approve" }');
});
