// Read, ask, approve, restart a real process, and see whether it is healthy. A script stands in for the model.
//   node examples/operations/run.mjs            the restart works
//   node examples/operations/run.mjs --broken   it reports success, and the service is down
import { readFileSync } from "node:fs";
import { createGate, forModel, generateKey, signApproval } from "remit-gate";
import { start, status, stop } from "./supervisor.mjs";

// A real operator makes a key with `remit keygen`, keeps it away from the agent, and answers with `remit approve`.
const operator = generateKey();
const policy = JSON.parse(readFileSync(new URL("policy.json", import.meta.url), "utf8"));
policy.approvers.operator.keys.push(operator.publicKey);
const gate = await createGate({ policy, state: "memory" });

async function askOperator({ approval }) {
  console.log(`  the operator signs ${approval.tool} ${JSON.stringify(approval.arguments)}`);
  await gate.submit(approval, signApproval(approval, operator.privateKey));
}

async function restart() {
  await stop();
  await start(process.argv.includes("--broken") ? "broken" : "good");
  return "Restart completed.";
}

const dispatch = gate.guard({ read_status: status, restart_service: restart }, { wait: true, onWaiting: askOperator });
const conversation = { caller: { id: "agent-7", agent: "operations" }, run: "incident-1" };

async function modelAsks(tool, service) {
  console.log(`${tool} ${service}`);
  const answer = forModel(await dispatch({ ...conversation, tool, arguments: { service } }));
  console.log(`  ${JSON.stringify(answer)}`);
  return answer;
}

await start("stuck");
try {
  await modelAsks("restart_service", "billing");
  const { result } = await modelAsks("read_status", "api");
  if (result.state !== "healthy") await modelAsks("restart_service", "api");
  const { mutations } = await gate.decide({ ...conversation, op: "end" });
  for (const { tool, outcome } of mutations) console.log(`${tool}: ${outcome}`);
} finally {
  await stop();
  await gate.close();
}
