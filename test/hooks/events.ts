import { join } from "node:path";
import { remit, scratchFolder } from "../support/cli.ts";

export const HOSTS = ["claude", "codex", "gemini", "cursor", "copilot"] as const;
export type HostName = (typeof HOSTS)[number];

/** Each host's event before a tool runs, with the fields that its documentation gives. */
export function before(host: HostName, name: string, input: unknown, cwd: string, more = {}): object {
  const call = { cwd, tool_name: name, tool_input: input };
  const claude = { session_id: "s1", hook_event_name: "PreToolUse", ...call, tool_use_id: "t1" };
  const events = {
    claude,
    codex: { ...claude, turn_id: "1", transcript_path: null, permission_mode: "default" },
    gemini: { session_id: "s1", hook_event_name: "BeforeTool", timestamp: "2026-01-01T00:00:00Z", ...call },
    cursor: {
      conversation_id: "s1",
      hook_event_name: "preToolUse",
      cursor_version: "2.4",
      workspace_roots: [cwd],
      tool_use_id: "t1",
      ...call,
    },
    copilot: { sessionId: "s1", timestamp: 1, cwd, toolName: name, toolArgs: JSON.stringify(input) },
  };
  return { ...events[host], ...more };
}

export const SHELL = { claude: "Bash", codex: "Bash", gemini: "run_shell_command", cursor: "Shell", copilot: "bash" };

/** What the host does with a reply. `open` is a call that goes on because the hook failed or was not understood. */
export function effectOf(host: HostName, { status, stdout, stderr }) {
  if (status === 2 && stdout === "" && /^[^{[\s]/.test(stderr)) return "block";
  if (status !== 0) return "open";
  if (stdout === "") return host === "cursor" ? "open" : "pass";
  const reply = JSON.parse(stdout);
  const { permissionDecision, permissionDecisionReason } =
    (host === "copilot" ? reply : reply.hookSpecificOutput) ?? {};
  if (host === "cursor") return { allow: "pass", deny: "deny" }[reply.permission] ?? (reply.continue ? "pass" : "open");
  if (host === "gemini") return reply.decision === "deny" && reply.reason ? "deny" : "open";
  if (permissionDecision === "deny" && permissionDecisionReason) return "deny";
  return host === "codex" ? "open" : (permissionDecision ?? "open");
}

/** A scratch project with the coding preset, or with this policy. */
export function project(policy?: object, files = {}) {
  const folder = scratchFolder({ ...files, ...(policy && { "policy.json": policy }) });
  if (policy === undefined) remit(["init", "--preset", "coding"], { cwd: folder });
  const where = ["--policy", join(folder, "policy.json"), "--state", join(scratchFolder(), "remit.db")];
  function send(host: HostName, event: unknown, flags: string[] = [], readAs = host) {
    const input = typeof event === "string" || event instanceof Uint8Array ? event : JSON.stringify(event);
    const reply = remit(["hook", host, ...where, ...flags], { input, cwd: folder });
    return { ...reply, text: reply.stdout + reply.stderr, effect: effectOf(readAs, reply) };
  }
  const call = (host: HostName, name: string, input: unknown, more = {}) =>
    send(host, before(host, name, input, folder, more));
  return { folder, where, send, call };
}

/** A policy that gives these tools to anyone. */
export function policyOf(tools: Record<string, object>, more = {}) {
  return {
    version: 1,
    classes: { work: { decision: "allow" }, risky: { decision: "needs_approval" }, off: { decision: "never" } },
    approval: { by: "host" },
    tools: Object.fromEntries(
      Object.entries(tools).map(([name, tool]) => [name, { class: "work", schema: true, ...tool }]),
    ),
    grants: [
      {
        to: "anyone",
        tools: Object.keys(tools).filter((name) => !("class" in tools[name] && tools[name].class === "off")),
      },
    ],
    ...more,
  };
}

export const patchOf = (...lines: string[]) => ["*** Begin Patch", ...lines, "*** End Patch"].join("\n");
