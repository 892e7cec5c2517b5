import { fork } from "node:child_process";
import { once } from "node:events";

let running;

export async function start(mode) {
  const child = fork(new URL("service.mjs", import.meta.url), [mode]);
  const exited = once(child, "exit");
  const [port] = await once(child, "message");
  running = { child, exited, port };
}

export async function stop() {
  running.child.kill();
  await running.exited;
}

/** A service that does not answer is an observation too, so this does not throw. */
export async function status() {
  try {
    return await (await fetch(`http://127.0.0.1:${running.port}/health`)).json();
  } catch {
    return { state: "down" };
  }
}
