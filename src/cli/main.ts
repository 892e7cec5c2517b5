import { keepHeapSmall } from "../surfaces/small-heap.ts";
import { type Commands, exitWith, runProgram } from "./program.ts";

const COMMANDS: Commands = {
  decide: () => import("./decide.ts"),
  verify: () => import("./verify.ts"),
  init: () => import("./init.ts"),
  tools: () => import("./tools.ts"),
  describe: () => import("./describe.ts"),
  explain: () => import("./explain.ts"),
  check: () => import("./check.ts"),
  diff: () => import("./diff.ts"),
  eval: () => import("./eval.ts"),
  keygen: () => import("./keygen.ts"),
  approvals: () => import("./approvals.ts"),
  approve: () => import("./approve.ts"),
  reject: () => import("./reject.ts"),
  sync: () => import("./sync.ts"),
  mcp: () => import("./mcp.ts"),
  hook: () => import("./hook.ts"),
  serve: () => import("./serve.ts"),
  inbox: () => import("./inbox.ts"),
  audit: () => import("./audit.ts"),
  state: () => import("./state.ts"),
  completion: () => import("./completion.ts"),
};

keepHeapSmall();
const [first, file] = process.argv.slice(2);
if (first === "read-sqlite" && file) import("./read-sqlite.ts").then((it) => it.answerQueries(file)).catch(exitWith);
else runProgram(COMMANDS);
