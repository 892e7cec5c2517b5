// What the warm-up runs. Code that it reaches is cached; any other is compiled when it is first called.
import type { PolicyDocument } from "../policy/shape.ts";

export const POLICY: PolicyDocument = {
  version: 1,
  classes: { read: { decision: "allow" }, mutation: { decision: "needs_approval" } },
  approvers: { operator: { keys: [], groups: ["oncall"] } },
  approval: { by: ["oncall"], ttl: "10m" },
  tools: {
    status: { class: "read" },
    refund: {
      class: "mutation",
      description: "Refund an order",
      schema: {
        type: "object",
        properties: {
          tenant: { type: "string" },
          region: { enum: ["eu", "us"] },
          amount: { type: "number", minimum: 0 },
        },
        required: ["tenant", "amount"],
      },
      pins: { tenant: "caller.tenant" },
      scope: { region: { in: ["eu"] } },
      target: ["region"],
    },
  },
  grants: [
    { to: "anyone", tools: ["status"] },
    { to: { roles: ["support"] }, tools: ["refund"] },
  ],
  rules: [{ id: "large", tools: ["refund"], when: "args.amount > 500", decision: "deny" }],
};

const caller = { id: "ada", roles: ["support"], tenant: "acme" };
const calls = [
  { id: 1, tool: "status" },
  { id: 2, tool: "refund", arguments: { region: "eu", amount: 5 }, caller, run: "r" },
  { id: 3, tool: "refund", arguments: { region: "us", amount: 900 }, caller, run: "r" },
];

export function rehearsals(folder: string): { args: string[]; lines: unknown[] }[] {
  const event = { hook_event_name: "PreToolUse", session_id: "s", cwd: `${folder}/coding`, tool_use_id: "t" };
  const shell = (command: string) => ({ ...event, tool_name: "Bash", tool_input: { command } });
  const events = [
    shell('cd fixtures && git status && ls *.md | wc -l; grep -rn "x" . 2>&1 | head -5; npm test || curl x > "$PWD/y"'),
    { ...event, tool_name: "Read", tool_input: { file_path: "README.md" } },
    { ...shell("ls"), hook_event_name: "PostToolUse", tool_response: {} },
  ];
  const coding = ["--policy", "coding/policy.json"];
  return [
    { args: ["decide"], lines: calls },
    { args: ["init", "--preset", "coding", ...coding], lines: [] },
    ...events.map((line) => ({ args: ["hook", "claude", ...coding], lines: [line] })),
    { args: ["tools", "--caller", JSON.stringify(caller)], lines: [] },
  ];
}
