import type { Function as Definition } from "unbash";
import { oncePer } from "../once.ts";
import { type Field, SOMETHING } from "./field.ts";
import { LIMITS, limit } from "./limits.ts";

/** One state that the shell could be in. A command that may fail, such as `cd`, leaves several. */
export interface World {
  readonly cwd: string | undefined;
  /** Where `cd -` leads. */
  readonly previous?: string | undefined;
  /** What `pushd` has saved. */
  readonly stack: readonly (string | undefined)[];
  /** The variables that the line has set. Any other comes from an environment that cannot be seen. */
  readonly variables: ReadonlyMap<string, Field>;
  readonly functions: ReadonlyMap<string, ShellFunction>;
  /** `$1` and on, if they are known. */
  readonly parameters?: readonly Field[] | undefined;
  readonly inFunction?: boolean | undefined;
}

export interface ShellFunction {
  readonly definition: Definition;
  /** The text that its positions refer to. */
  readonly source: string;
}

/** The states after a command, by its exit status. */
export interface Outcome {
  readonly ok: readonly World[];
  readonly failed: readonly World[];
}

export function newShell(cwd: string | undefined): World {
  return { cwd, stack: [], variables: new Map(), functions: new Map() };
}

/** Bash sets these again by itself. */
const FLEETING = new Set(["_", "REPLY"]);

export function withVariable(world: World, name: string, value: Field): World {
  limit(world.variables.size + 1, "variables");
  const kept = FLEETING.has(name) || value.text.length > LIMITS.text ? SOMETHING : value;
  return { ...world, variables: new Map(world.variables).set(name, kept) };
}

export function either(worlds: readonly World[]): Outcome {
  return { ok: worlds, failed: worlds };
}

export function after(outcome: Outcome): readonly World[] {
  return union(outcome.ok, outcome.failed);
}

export function merge(outcomes: readonly Outcome[]): Outcome {
  return { ok: union(...outcomes.map(({ ok }) => ok)), failed: union(...outcomes.map(({ failed }) => failed)) };
}

export function union(...lists: (readonly World[])[]): readonly World[] {
  const worlds = [...new Set(lists.flat())];
  if (worlds.length < 2) return worlds;
  const distinct = [...new Map(worlds.map((world) => [keyOf(world), world])).values()];
  limit(distinct.length, "worlds");
  return distinct;
}

const keyOf = oncePer((world: World) =>
  JSON.stringify([
    world.cwd,
    world.previous,
    world.stack,
    world.parameters,
    [...world.variables],
    [...world.functions.values()].map(({ definition, source }) => source.slice(definition.pos, definition.end)),
  ]),
);
