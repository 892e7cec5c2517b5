// One gate serves every shop and role. A script stands in for the model: node examples/shop/run.mjs
import { createGate, forModel } from "remit-gate";
import { handlers } from "./handlers.mjs";

const conversations = [
  {
    caller: { tenant: "acme", id: "cleo", roles: ["customer"] },
    modelAsks: [
      ["my_orders", {}],
      ["my_orders", { customer: "dev" }],
      ["refund_order", { order: "o1", amount: 40 }],
    ],
  },
  { caller: { tenant: "birch", id: "cleo", roles: ["customer"] }, modelAsks: [["my_orders", {}]] },
  {
    caller: { tenant: "acme", id: "sam", roles: ["staff"] },
    modelAsks: [
      ["get_order", { order: "o1", tenant: "birch" }],
      ["refund_order", { order: "o2", amount: 250 }],
      ["refund_order", { order: "o1", amount: 40 }],
    ],
  },
  {
    caller: { tenant: "acme", id: "olga", roles: ["owner"] },
    modelAsks: [
      ["sales_report", {}],
      ["send_payout", {}],
    ],
  },
];

function confirm({ approval }) {
  console.log(`    the user confirms ${approval.tool} ${JSON.stringify(approval.arguments)}`);
  return true;
}

const gate = await createGate({ policy: new URL("policy.json", import.meta.url), state: "memory" });
const dispatch = gate.guard(handlers, { confirm });

for (const { caller, modelAsks } of conversations) {
  const names = gate.tools(caller).map(({ name }) => name);
  console.log(`\n${caller.id}, ${caller.roles} at ${caller.tenant}, has: ${names.join(", ")}`);
  for (const [tool, args] of modelAsks) {
    console.log(`  ${tool} ${JSON.stringify(args)}`);
    const done = await dispatch({ tool, arguments: args, caller });
    console.log(`    ${JSON.stringify(forModel(done))}`);
  }
}
await gate.close();
