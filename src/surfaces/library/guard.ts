import { strayOption } from "../../core/suggest.ts";
import { quote } from "../../core/text.ts";
import { UserError } from "../../core/user-error.ts";
import { execute } from "../../executor/execute.ts";
import type { Runner } from "../../executor/execution.ts";
import type { Gate } from "../../gate/gate.ts";
import { invalidRequest, requestFromValue } from "../../wire/request.ts";
import type { Dispatch, DispatchOptions, Handlers } from "./types.ts";

const DEFAULT_TIMEOUT = 60_000;

const OPTIONS = ["timeout", "signal", "wait", "onWaiting", "confirm", "onError"] satisfies (keyof DispatchOptions)[];

export function guard(gate: Gate, handlers: Handlers, defaults: DispatchOptions = {}): Dispatch {
  const runner = runnerOf(handlers);
  refuseRespelt(gate, handlers);
  checkOptions(defaults);
  return async (value, options) => {
    const request = callFromValue(value);
    if (request.op === "invalid") return gate.answer(request);
    if (options) checkOptions(options);
    const timeout = options?.timeout ?? defaults.timeout ?? DEFAULT_TIMEOUT;
    return execute(gate, request, runner, { ...defaults, ...options, timeout });
  };
}

export function callFromValue(value: unknown) {
  const request = requestFromValue(value);
  if (request.op === "call" || request.op === "invalid") return request;
  return invalidRequest('Only a tool call can go here. Send an "op" to gate.decide.', request.id, request.caller);
}

function checkOptions(options: DispatchOptions): void {
  const stray = strayOption("The dispatcher", options, OPTIONS);
  if (stray) throw new UserError(stray);
  const { timeout, wait } = options;
  if (!((timeout ?? DEFAULT_TIMEOUT) > 0)) {
    throw new UserError("The timeout must be a number of milliseconds above 0, or Infinity.");
  }
  if (typeof wait === "string") throw new UserError('"wait" must be a number of milliseconds, or true.');
}

/** `getOrder` for `get_order` would leave the tool out in silence. Other spare handlers are fine, since a policy may drop a tool. */
function refuseRespelt({ policy: { tools } }: Gate, handlers: Handlers): void {
  const letters = (name: string) => name.toLowerCase().replace(/[-_.]/g, "");
  const spares = Object.keys(handlers).filter((name) => !tools.has(name));
  if (spares.length === 0) return;
  const unserved = [...tools.keys()].filter((name) => !Object.hasOwn(handlers, name));
  const byLetters = new Map(unserved.map((name) => [letters(name), name]));
  for (const spare of spares) {
    const meant = byLetters.get(letters(spare));
    if (meant) throw new UserError(`The handler ${quote(spare)} must be named as its tool is: ${quote(meant)}.`);
  }
}

/** Takes the object's own entries, once: `constructor` is no tool, and a later change to the object adds none. */
function runnerOf(handlers: Handlers): Runner {
  if (!handlers) throw new UserError("The handlers are missing. Give an object with a function for each tool.");
  const byName = new Map(Object.entries(handlers));
  for (const [name, handler] of byName) {
    if (typeof handler !== "function") throw new UserError(`The handler of ${quote(name)} is not a function.`);
  }
  return {
    serves: (tool) => byName.has(tool),
    run: async ({ arguments: args, ...context }) => ({
      ok: true,
      result: await byName.get(context.tool)?.call(handlers, args, context),
    }),
  };
}
