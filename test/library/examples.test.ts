import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { ROOT, remit, scratchEnv } from "../support/cli.ts";

function run(example: string, ...args: string[]) {
  const settings = { cwd: ROOT, env: scratchEnv(), encoding: "utf8", timeout: 50_000 } as const;
  return execFileSync(process.execPath, [`examples/${example}/run.mjs`, ...args], settings);
}

test.each(["examples/shop", "examples/operations", "examples/permit-executor", "fixtures/results"])(
  "the cases of %s pass",
  (folder) => {
    expect(remit(["verify", folder]).stdout).toMatch(/verification=PASS\n$/);
  },
);

test("the shop gives each role its own tools, and shows no card", () => {
  const output = run("shop");
  expect(output).toContain("customer at acme, has: my_orders\n");
  expect(output).toContain("owner at acme, has: get_order, refund_order, sales_report\n");
  expect(output).toContain('"outcome":"verified"');
  expect(output).not.toMatch(/4242|money is gone/);
});

test("a real process is restarted and seen to be healthy", () => {
  const output = run("operations");
  expect(output).toMatch(/"unhealthy".*operator signs.*"healthy".*restart_service: verified\n$/s);
  expect(output).not.toContain("hunter2");
});

test("a restart that reports success and leaves the service down comes out failed", () => {
  expect(run("operations", "--broken")).toMatch(/"Restart completed.".*"state":"down".*restart_service: failed\n$/s);
});

test("the agent cannot go round the executor", () => {
  expect(run("permit-executor").match(/(?<=: ).*/g)).toEqual([
    ...["out_of_scope", "unauthorized", "permit_invalid", "permit_mismatch", "paid", "permit_spent"],
    '{"to":"paper-supplier","amount":20,"account":"acme"}',
  ]);
});
