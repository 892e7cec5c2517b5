import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";

const STALL_MILLISECONDS = 1500;

function statusOf(pid) {
  try {
    const text = readFileSync(`/proc/${pid}/status`, "utf8");
    const field = (name) => Number(text.match(`\n${name}:\\s*(\\d+)`)?.[1] ?? 0);
    return { pid, parent: field("PPid"), mebibytes: field("RssAnon") / 1024, threads: field("Threads") };
  } catch {
    return { pid, mebibytes: 0, threads: 0 };
  }
}

/** The process that a sandbox such as bwrap has started, or else the process itself. */
function innermost(pid) {
  const child = readdirSync("/proc")
    .filter(Number)
    .map(statusOf)
    .find(({ parent }) => parent === Number(pid));
  return child ? innermost(child.pid) : pid;
}

/**
 * Feeds chunks of lines to a command as fast as it takes them, while its reader stalls twice.
 * Gives the number of lines that came back and, from Linux's /proc, the peaks of its anonymous memory and threads.
 */
export async function peakUnderLoad([command, ...args], chunks, options = {}) {
  const child = spawn(command, args, { ...options, stdio: ["pipe", "pipe", "inherit"] });
  const ended = Promise.all([once(child, "close"), pipeline(Readable.from(chunks), child.stdin)]);
  const peak = { lines: 0, mebibytes: 0, threads: 0 };
  const stalls = [0, 100_000];
  let pid;
  const sampler = setInterval(() => {
    const { mebibytes, threads } = statusOf(pid);
    peak.mebibytes = Math.max(peak.mebibytes, mebibytes);
    peak.threads = Math.max(peak.threads, threads);
  }, 10);

  for await (const replies of child.stdout) {
    pid ??= innermost(child.pid);
    for (let at = replies.indexOf(10); at >= 0; at = replies.indexOf(10, at + 1)) peak.lines++;
    if (peak.lines > stalls[0]) {
      stalls.shift();
      await sleep(STALL_MILLISECONDS);
    }
  }
  clearInterval(sampler);
  const [[status]] = await ended;
  if (status !== 0) throw new Error(`${command} ended with status ${status}.`);
  return peak;
}
