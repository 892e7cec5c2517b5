// One workload, written as a Remit policy and as data for bench/opa/gate.rego.

const ROLES = ["support", "billing", "operations", "analyst", "admin"];
const REGIONS = ["eu-west", "eu-north", "us-east", "us-west", "ap-south", "sa-east"];
const NOTES = [
  "asked for by the customer in the chat",
  "follows up on the open support ticket",
  "part of the nightly clean-up of stale orders and their invoices",
];

/** Every tool pins the tenant. Half bound an amount and half list regions; a third need approval. */
function describeTools(count) {
  return Array.from({ length: count }, (_, index) => ({
    name: `service_action_${index}`,
    mutates: index % 3 === 0,
    roles: ROLES.filter((_, role) => role !== index % ROLES.length),
    ...(index % 2 === 0 ? { bound: 900 + (index % 50) } : { regions: REGIONS.toSpliced(index % REGIONS.length, 1) }),
  }));
}

export function remitPolicy(toolCount = 50) {
  const tools = describeTools(toolCount);
  const definition = ({ name, mutates, regions }) => ({
    class: mutates ? "mutation" : "read",
    description: `Runs ${name}`,
    schema: {
      type: "object",
      properties: {
        tenant: { type: "string" },
        amount: { type: "number" },
        region: { type: "string" },
        note: { type: "string" },
      },
      required: ["tenant", "amount", "region"],
    },
    pins: { tenant: "caller.tenant" },
    ...(regions && { scope: { region: { in: regions } } }),
    target: ["region"],
  });
  return {
    version: 1,
    classes: { read: { decision: "allow" }, mutation: { decision: "needs_approval" } },
    approvers: { operator: { keys: [] } },
    approval: { by: ["operator"] },
    tools: Object.fromEntries(tools.map((tool) => [tool.name, definition(tool)])),
    grants: ROLES.map((role) => ({
      to: { roles: [role] },
      tools: tools.filter(({ roles }) => roles.includes(role)).map(({ name }) => name),
    })),
    rules: tools
      .filter(({ bound }) => bound)
      .map(({ name, bound }) => ({
        id: `${name}_bound`,
        tools: [name],
        when: `args.amount > ${bound}`,
        decision: "deny",
      })),
  };
}

export function opaData(toolCount = 50) {
  const set = (values) => Object.fromEntries(values.map((value) => [value, true]));
  const entry = ({ mutates, roles, bound, regions }) => ({
    verdict: mutates ? "needs_approval" : "allow",
    roles: set(roles),
    ...(regions ? { regions: set(regions) } : { bound }),
  });
  return { tools: Object.fromEntries(describeTools(toolCount).map((tool) => [tool.name, entry(tool)])) };
}

/** A seeded source of whole numbers below a limit (Park and Miller's generator). */
export function seededRandom(seed = 1) {
  let state = seed;
  return (limit) => {
    state = (state * 48271) % 2147483647;
    return state % limit;
  };
}

/** The same requests on every run: 1,000 callers of 40 tenants, 20 runs each, and hardly two calls alike. */
export function* requests(count, toolCount = 50) {
  const below = seededRandom();
  for (let index = 0; index < count; index++) {
    const user = below(1000);
    const roles = [ROLES[user % ROLES.length], ...(user % 3 === 0 ? [] : [ROLES[(user + 2) % ROLES.length]])];
    yield {
      id: String(index),
      tool: `service_action_${below(toolCount)}`,
      arguments: {
        amount: below(100_000) / 100,
        region: REGIONS[below(REGIONS.length)],
        note: NOTES[below(NOTES.length)],
        ...(below(50) === 0 && { tenant: `tenant-${below(40)}` }),
      },
      caller: { id: `user-${user}`, roles, tenant: `tenant-${user % 40}` },
      run: `run-${user}-${below(20)}`,
    };
  }
}
