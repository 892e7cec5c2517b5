// The review commands as the policy grows: in tools, and with a grant and a rule for each tool.
import { spawnSync } from "node:child_process";
import { compare, ENV, REMIT, scratchFile } from "./harness/measure.mjs";
import { figure, judged, report, times } from "./harness/report.mjs";
import { remitPolicy } from "./harness/workload.mjs";

const [SMALL, LARGE] = [1250, 5000];
const REQUEST = JSON.stringify({ tool: "service_action_1", caller: { roles: ["admin"], tenant: "acme" } });

function policyOf(count, maximum) {
  const policy = remitPolicy(count);
  Object.entries(policy.tools).forEach(([name, tool], index) => {
    tool.schema.properties.amount.maximum = maximum;
    tool.labels = [index % 2 === 0 ? "private" : "untrusted"];
    policy.grants.push({ to: { ids: [`agent-${index}`, `limit-${maximum}`] }, tools: [name] });
    policy.rules.push({ id: `own-${index}`, tools: [name], when: `args.amount == ${index}`, decision: "deny" });
  });
  return policy;
}

/** Exit code 1 is an answer too. */
function remit(...args) {
  const { status, stderr } = spawnSync(REMIT[0], [REMIT[1], ...args], {
    env: ENV,
    stdio: ["ignore", "ignore", "pipe"],
  });
  if (status !== 0 && status !== 1) throw new Error(`remit ${args[0]} failed: ${stderr}`);
}

const COMMANDS = {
  "tools (loading alone)": (file) => ["tools", "--policy", file],
  describe: (file) => ["describe", file],
  "describe --html": (file) => ["describe", file, "--html"],
  explain: (file) => ["explain", REQUEST, "--policy", file, "--state", "memory"],
  check: (file) => ["check", file],
  "diff, no change": (file) => ["diff", file, file],
  "diff, every tool wider": (file, wider) => ["diff", file, wider],
};

const jobs = {};
for (const count of [SMALL, LARGE]) {
  const files = [9000, 9001].map((maximum) => scratchFile(`${count}-${maximum}.json`, policyOf(count, maximum)));
  for (const [name, args] of Object.entries(COMMANDS)) jobs[`${name} ${count}`] = () => remit(...args(...files));
}
const timings = await compare(jobs, { repeats: Number(process.env.REPEATS ?? 3) });

report(
  "Reviewing a large policy",
  Object.keys(COMMANDS).map((name) => {
    const [small, large] = [timings[`${name} ${SMALL}`], timings[`${name} ${LARGE}`]];
    return {
      Command: name,
      [`${figure(SMALL)} tools, ms`]: figure(small.wall),
      [`${figure(LARGE)} tools, ms`]: figure(large.wall),
      "CPU, ms": figure(large.cpu),
      "Growth for 4x": times(large.cpu / small.cpu),
      ...judged(large.wall < 2000 && large.cpu / small.cpu < 5, "< 2 s, < 5x"),
    };
  }),
);
