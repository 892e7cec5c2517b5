import { expect, test } from "vitest";
import { issuer, serve } from "./server.ts";

const subject = { type: "user", id: "ana", properties: { tenant: "acme" } };
const resource = (id, properties?) => ({ type: "tool", id, properties });
const asking = (tool, args?, more = {}) => ({
  subject,
  action: { name: "tools/call", properties: args && { arguments: args } },
  resource: resource(tool),
  ...more,
});
const essence = ({ decision, context }) => [decision, context.code];

test("only an allow of the very arguments that the enforcer will run is true", async () => {
  const { args, sign } = await issuer();
  const { send, url } = await serve({ args: args() });
  const evaluate = async (body, headers?) => (await send("/access/v1/evaluation", body, headers)).json();
  expect(essence(await evaluate(asking("look")))).toEqual([true, "allowed"]);
  expect(essence(await evaluate(asking("restart")))).toEqual([false, "approval_required"]);
  expect(essence(await evaluate(asking("nothing")))).toEqual([false, "unknown_tool"]);
  expect(essence(await evaluate(asking("orders")))).toEqual([false, "invalid_request"]);
  expect(essence(await evaluate(asking("orders", { tenant: "acme" })))).toEqual([true, "allowed"]);
  const asProperties = { ...asking("orders"), resource: resource("orders", { tenant: "other" }) };
  expect(essence(await evaluate(asProperties))).toEqual([false, "pinned_argument"]);
  expect(await evaluate(asking("orders", {}, { context: { use_arguments: true } }))).toMatchObject({
    decision: true,
    context: { arguments: { tenant: "acme" } },
  });
  expect(essence(await evaluate(asking("look"), { token: await sign() }))).toEqual([true, "allowed"]);
  expect(essence(await evaluate(asking("look"), { token: await sign({ sub: "bo" }) }))).toEqual([
    false,
    "invalid_request",
  ]);
  const selfConfirmed = asking("confirm", undefined, { context: { approval: true } });
  expect(essence(await evaluate(selfConfirmed, { token: await sign() }))).toEqual([false, "approval_required"]);

  const twoPlaces = { ...asking("look", { a: 1 }), resource: resource("look", { b: 2 }) };
  for (const body of [{}, twoPlaces, { ...asking("look"), resource: { type: "file", id: "look" } }]) {
    const response = await send("/access/v1/evaluation", body, { "x-request-id": "7" });
    expect([response.status, response.headers.get("x-request-id")]).toEqual([400, "7"]);
  }
  const discovery = await (await send("/.well-known/authzen-configuration")).json();
  expect(discovery.access_evaluation_endpoint).toBe(`${url}/access/v1/evaluation`);
});

test("a batch spends nothing after its stop", async () => {
  const { send } = await serve();
  const decisions = async (evaluations_semantic, ...tools) => {
    const evaluations = tools.map((tool) => ({ resource: resource(tool) }));
    const response = await send(
      "/access/v1/evaluations",
      asking("", {}, { evaluations, options: { evaluations_semantic } }),
    );
    return (await response.json()).evaluations.map(({ decision }) => decision);
  };
  expect(await decisions("deny_on_first_deny", "look", "nothing", "scarce")).toEqual([true, false]);
  expect(await decisions("permit_on_first_permit", "nothing", "look", "scarce")).toEqual([false, true]);
  expect(await decisions(undefined, "scarce", 7, "scarce", "scarce")).toEqual([true, false, true, false]);
});
