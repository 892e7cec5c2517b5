// The shop's own code. It checks no roles, and trusts `tenant` and `customer`, because the gate sets them.
const orders = [
  { tenant: "acme", id: "o1", customer: "cleo", status: "paid", total: 40, card: "4242 4242 4242 4242" },
  { tenant: "acme", id: "o2", customer: "dev", status: "paid", total: 250, card: "5555 5555 5555 4444" },
  { tenant: "birch", id: "o1", customer: "cleo", status: "shipped", total: 900, card: "3782 822463 10005" },
];

const ordersOf = (tenant) => orders.filter((order) => order.tenant === tenant);

function findOrder({ tenant, order }) {
  const found = ordersOf(tenant).find(({ id }) => id === order);
  if (!found) throw new Error(`No order ${order}.`);
  return found;
}

export const handlers = {
  my_orders: ({ tenant, customer }) => ordersOf(tenant).filter((order) => order.customer === customer),
  get_order: findOrder,
  refund_order(args) {
    findOrder(args).status = "refunded";
    return "Refund sent.";
  },
  sales_report: ({ tenant }) => ({
    sales: ordersOf(tenant).reduce((sum, { status, total }) => sum + (status === "refunded" ? 0 : total), 0),
  }),
  // Having a handler does not make it a tool.
  send_payout: () => "The money is gone.",
};
