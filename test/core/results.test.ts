import { expect, test } from "vitest";
import { planCheck } from "../../src/core/result/outcome.ts";
import { parseResultPath } from "../../src/core/result/path.ts";
import { gateFor, load, policyWith } from "../support/gate.ts";

const schema = { properties: { service: {}, size: {}, password: {}, tenant: {} } };
const outcome = { tool: "status", arguments: { service: "args.service" }, expect: "result.size == args.size" };
const policy = policyWith(
  {
    status: { class: "read", schema, pins: { tenant: "caller.tenant" } },
    scale: { class: "mutation", schema, secret: ["password"], outcome: { ...outcome, within: "1m" } },
  },
  { classes: { read: { decision: "allow" }, mutation: { decision: "allow" } } },
);

function conversation() {
  const gate = gateFor(policy);
  const send = (line) => gate.send({ run: "r", caller: { tenant: "acme" }, ...line });
  const report = (execution, result?) => send({ op: "result", execution, ok: true, result });
  return {
    report,
    carryOut: (tool, args, result?) => report(send({ tool, arguments: args }).execution, result),
    standings: () => send({ op: "end" }).mutations.map(({ outcome }) => outcome),
  };
}

test.each(["status", "scale"])("a call of %s takes one result", (tool) => {
  const { carryOut, report } = conversation();
  const { execution } = carryOut(tool, { service: "api", size: 1 });
  expect(report(execution, "again")).toMatchObject({ code: "invalid_request" });
});

test("a read with pins proves only the mutation that named it", () => {
  const { carryOut, standings } = conversation();
  for (const service of ["api", "web"]) carryOut("scale", { service, size: 1 });
  carryOut("status", { service: "web" }, { size: 1 });
  expect(standings()).toEqual(["unverified", "verified"]);
});

test("a mutation still waits for its read once that has proved another", () => {
  const { carryOut, standings } = conversation();
  for (const size of [1, 2]) carryOut("scale", { service: "api", size });
  for (const size of [1, 2]) carryOut("status", { service: "api" }, { size });
  expect(standings()).toEqual(["verified", "verified"]);
});

test("only the arguments that `expect` reads are kept for the check", () => {
  const { outcome } = load(policy).policy.tools.get("scale");
  expect(planCheck(outcome, { args: { service: "api", size: 1, password: "hush" } }).args).toEqual({ size: 1 });
});

test.each(["", "a[0]", "[0].a", "$.a", "$[*]", "*", "a.*.b"])("%j is no path into a result", (text) => {
  expect(parseResultPath(text)).toBeUndefined();
});
