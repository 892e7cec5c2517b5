import { buildSchema, graphql } from "graphql";
import { httpServer } from "./servers.ts";

export const SDL = `
  type Query {
    "One order"
    order(id: ID!): Order
    orders(first: Int! = 10, where: Filter): OrderPage!
    search(text: String!): [Hit!]!
    broken: String
  }
  type Mutation { refund(input: Refund!): RefundPayload, order(id: ID!): Boolean }
  type Order { id: ID!, tenant: String, total: Float, customer: Customer, price(currency: String!): Float }
  type Customer { id: ID!, card: String, total: Int }
  type OrderPage { count: Int, nodes: [Order!]! }
  type RefundPayload { clientMutationId: String, order: Order }
  union Hit = Order | Customer
  enum Status { OPEN, PAID }
  input Filter { status: Status, and: [Filter!] }
  input Refund { order: ID!, amount: Float! }
`;

/** A real GraphQL server whose orders belong to the tenant in the `X-Tenant` header. */
export function graphqlShop(sdl = () => SDL) {
  return httpServer(({ body, headers }) => {
    const order = ({ id }) => ({ id, tenant: headers["x-tenant"], total: 5, customer: { id: "c", card: "4111" } });
    const rootValue = {
      order,
      orders: ({ first }) => ({ count: first, nodes: [order({ id: "1" })] }),
      refund: ({ input }) => ({ order: order({ id: input.order }) }),
      broken: () => new Error("out of order"),
    };
    const { query, variables } = JSON.parse(body);
    return graphql({ schema: buildSchema(sdl()), source: query, variableValues: variables, rootValue });
  });
}
