import { expect, test } from "vitest";
import { schemaProblems } from "../../src/policy/schema/check.ts";
import { scratchFolder } from "../support/cli.ts";
import { graphqlShop, SDL } from "./graphql-shop.ts";
import { open } from "./open.ts";

test("each field is a tool, and its selection stops at related objects", async () => {
  const { tools, skipped } = await open({ graphql: (await graphqlShop()).url });
  expect(skipped).toEqual({});
  expect(Object.fromEntries(Object.entries(tools).map(([name, { call }]) => [name, call.document]))).toEqual({
    broken: "query{broken}",
    order: "query($id:ID!){order(id:$id){id tenant total}}",
    orders: "query($first:Int$where:Filter){orders(first:$first where:$where){count nodes{id tenant total}}}",
    search: "query($text:String!){search(text:$text){__typename ...on Customer{card id}...on Order{id tenant}}}",
    mutation_order: "mutation($id:ID!){order(id:$id)}",
    refund: "mutation($input:Refund!){refund(input:$input){clientMutationId order{id tenant total}}}",
  });
  expect(Object.values(tools).flatMap(({ schema }) => schemaProblems(schema))).toEqual([]);
  expect(tools.refund.schema.properties.input.required).toEqual(["amount", "order"]);
  expect([tools.order.annotations, tools.refund.annotations]).toEqual([
    { readOnlyHint: true },
    { readOnlyHint: false },
  ]);
});

test("an SDL file gives the same definitions as introspection", async () => {
  const { url } = await graphqlShop();
  const fromFile = await open({ graphql: { url, schema: "shop.graphql" } }, scratchFolder({ "shop.graphql": SDL }));
  expect(fromFile.tools).toEqual((await open({ graphql: url })).tools);
});

test("arguments travel as variables, and the server's defaults apply", async () => {
  const { call } = await open({ graphql: (await graphqlShop()).url, headers: { "X-Tenant": "caller.tenant" } });
  const id = '1") { customer { card } } x: order(id: "2';
  expect((await call("order", { id }, { tenant: "acme" })).value).toEqual({ id, tenant: "acme", total: 5 });
  expect((await call("orders", {}, { tenant: "acme" })).value.count).toBe(10);
  expect((await call("broken", {}, { tenant: "acme" })).result).toEqual({
    content: [{ type: "text", text: '{"errors":["out of order"],"data":null}' }],
    isError: true,
  });
});

test("select replaces a selection, and must fit the field", async () => {
  const { url } = await graphqlShop();
  const select = { order: "id customer { id }", orders: "{ nope }", refund: '{ order { id } } order(id: "1")' };
  const { call, skipped } = await open({ graphql: { url, select } });
  expect((await call("order", { id: "7" })).value).toEqual({ id: "7", customer: { id: "c" } });
  expect(skipped).toEqual({
    orders: expect.stringContaining('"nope"'),
    refund: "its selection reaches beyond the field",
  });
  await expect(open({ graphql: { url, select: { ordr: "id" } } })).rejects.toThrow(/"ordr"/);
});

test("a field that joins the selection upstream makes the tool absent", async () => {
  let sdl = SDL;
  const { upstream } = await open({ graphql: (await graphqlShop(() => sdl)).url, refresh: "0s" });
  expect([...(await upstream.absentFor({}))]).toEqual([]);
  sdl = SDL.replace("card: String", "card: String, pin: String");
  expect([...(await upstream.absentFor({}))]).toEqual(["search"]);
});

test("a mutation that leads to further mutations needs a selection", async () => {
  const sdl = `type Query { me: User }
    type Mutation {
      admin: Admin, cart(id: ID!): CartMutations, team(id: ID!): Team, again: Mutation, wipe: Int
      leave: User, logout: LogoutResult, token(name: String!): Token
    }
    type Admin { wipe: Boolean }
    type CartMutations { empty: Boolean }
    type Team { disband: Boolean, rename(to: String!): Boolean }
    type User { id: ID, photo(size: Int!): String }
    type LogoutResult { user: User, team: Team }
    type Token { secret: String }`;
  const { url } = await graphqlShop(() => sdl);
  const { tools, skipped } = await open({ graphql: { url, select: { cart: "empty" } } });
  expect(Object.keys(skipped).sort()).toEqual(["admin", "again", "team"]);
  expect(skipped.admin).toContain('needs a "select"');
  expect(["cart", "leave", "logout", "token"].map((name) => tools[name].call.document)).toEqual([
    "mutation($id:ID!){cart(id:$id){empty}}",
    "mutation{leave{id}}",
    "mutation{logout{user{id}}}",
    "mutation($name:String!){token(name:$name){secret}}",
  ]);
});

test("a payload that leads back to the root does not select the other tools' fields", async () => {
  const sdl = SDL.replace("clientMutationId: String,", "query: Query, next: Mutation,").replace(
    "type Mutation {",
    "$& wipe: Int,",
  );
  const { tools } = await open({ graphql: (await graphqlShop(() => sdl)).url });
  expect(tools.refund.call.document).toBe("mutation($input:Refund!){refund(input:$input){order{id tenant total}}}");
});
