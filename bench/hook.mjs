// One hook event, from starting the process to its end, with the coding preset and a SQLite state.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { binaryCommand } from "./harness/binary.mjs";
import { compare, ENV, REMIT, run, SCRATCH } from "./harness/measure.mjs";
import { atMost, figure, report, times } from "./harness/report.mjs";

const BARE = "`node -e 0`";
run([...REMIT, "init", "--preset", "coding"]);

const start =
  ([command, ...args], input) =>
  () =>
    execFileSync(command, args, { input, env: ENV });
const hook = (event, remit = REMIT) =>
  start(
    [...remit, "hook", "claude", "--policy", join(SCRATCH, "policy.json"), "--state", join(SCRATCH, "hook.db")],
    JSON.stringify({ session_id: "s", cwd: SCRATCH, ...event }),
  );
const call = (tool_name, tool_input, remit) =>
  hook({ hook_event_name: "PreToolUse", tool_use_id: "t", tool_name, tool_input }, remit);
const PASSING = { command: "git status && ls fixtures | wc -l" };

const timings = await compare(
  {
    [BARE]: start([process.execPath, "-e", "0"]),
    "A shell line that passes": call("Bash", PASSING),
    "A shell line that asks": call("Bash", { command: "curl https://example.com > page.html" }),
    "A file read": call("Read", { file_path: join(SCRATCH, "README.md") }),
    "A prompt": hook({ hook_event_name: "UserPromptSubmit", prompt: "Mend the failing test." }),
    "A shell line that passes, binary": call("Bash", PASSING, binaryCommand()),
  },
  { repeats: 41 },
);

const bare = timings[BARE];
report(
  "A hook call",
  Object.entries(timings).map(([name, { wall, cpu }]) => ({
    Event: name,
    Milliseconds: figure(wall),
    "Against Node": times(wall / bare.wall),
    "By CPU time": times(cpu / bare.cpu),
    ...(name !== BARE && atMost(wall / bare.wall, 2.5)),
  })),
);
