import { resolve } from "node:path";
import type { Caller } from "../core/request.ts";
import { UserError } from "../core/user-error.ts";
import { isFilePath } from "../store/open.ts";
import { type SharedOptions, sharedState } from "./options.ts";

export interface HookOptions extends SharedOptions {
  readonly caller?: Caller;
  readonly skipPrompts?: boolean;
  readonly deadline: number;
}

export function hookState(options: SharedOptions, needsState: boolean, project: string): string {
  const state = sharedState(options);
  if (state === "memory" && needsState) {
    throw new UserError("This policy has budgets or flow, and each hook is a new process: --state cannot be memory.");
  }
  return isFilePath(state) ? resolve(project, state) : state;
}
