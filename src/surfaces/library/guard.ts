import { quote } from "../../core/text.ts";
import { UserError } from "../../core/user-error.ts";
import { execute } from "../../executor/execute.ts";
import type { Runner } from "../../executor/execution.ts";
import type { Gate } from "../../gate/gate.ts";
import { invalidRequest, requestFromValue } from "../../wire/request.ts";
import type { Dispatch, DispatchOptions, Handlers } from "./types.ts";

const DEFAULT_TIMEOUT = 60_000;

export function guard(gate: Gate, handlers: Handlers, defaults: DispatchOptions = {}): Dispatch {
  const runner = runnerOf(handlers);
  return async (value, options) => {
    const request = callFromValue(value);
    if (request.op === "invalid") return gate.answer(request);
    const timeout = options?.timeout ?? defaults.timeout ?? DEFAULT_TIMEOUT;
    if (!(timeout > 0)) throw new UserError("The timeout must be a number of milliseconds above 0, or Infinity.");
    return execute(gate, request, runner, { ...defaults, ...options, timeout });
  };
}

export function callFromValue(value: unknown) {
  const request = requestFromValue(value);
  if (request.op === "call" || request.op === "invalid") return request;
  return invalidRequest('Only a tool call can go here. Send an "op" to gate.decide.', request.id, request.caller);
}

/** Takes the object's own entries, once: `constructor` is no tool, and a later change to the object adds none. */
function runnerOf(handlers: Handlers): Runner {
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
