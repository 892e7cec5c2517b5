import { exact, type Field, SOMETHING, UNKNOWN } from "../field.ts";
import { canEnter, foldersAt } from "../files/folders.ts";
import { type Line, WHY } from "../line.ts";
import { asAssignment, assign, judgeExport } from "../syntax/assignments.ts";
import { judgeTest } from "../syntax/conditions.ts";
import { isHarmlessOption, isName } from "../variables.ts";
import { either, type Outcome, type World, withVariable } from "../world.ts";
import type { Call } from "./call.ts";

/** Follows a command that changes the shell's own state. Gives nothing for any other. */
export function runBuiltin(call: Call, world: World, line: Line): Outcome | undefined {
  const [name, ...args] = call.words;
  switch (name?.text) {
    case "cd":
    case "pushd":
    case "popd":
      return changeFolder(name.text, args, world, line);
    case "export":
    case "local":
    case "declare":
    case "typeset":
      return either([declare(name.text, args, world, line)]);
    case "read":
    case "unset":
    case "printf":
      return either([setVariables(call, world, line)]);
    case "test":
    case "[":
      judgeTest(name.text === "[" ? args.slice(0, -1) : args, world, line);
      return undefined;
    case "set":
      if (args.length === 0) line.refuse(WHY.secret);
      if (!args.every(isHarmlessSetting)) line.refuse(WHY.unknown);
      return either([{ ...world, parameters: undefined }]);
    case "shift":
      if (args.length > 0) line.jumps.push(world);
      return either([{ ...world, parameters: undefined }]);
    case "wait":
      // `wait -p` assigns to a variable.
      if (call.flags.some((flag) => flag.name === "-p") || call.unsure.length > 0) line.refuse(WHY.evaluated);
      return undefined;
    case "source":
    case ".":
      return either([{ ...world, variables: new Map(), parameters: undefined }]);
    case "break":
    case "continue":
    case "return":
      line.jumps.push(world);
      return undefined;
    case "exit":
      if (args.length < 2 && args.every(isExitStatus)) return either([]);
      line.jumps.push(world);
      return undefined;
    default:
      return undefined;
  }
}

function isHarmlessSetting({ text }: Field): boolean {
  return (/^[-+][euxvEC]*o?$/.test(text) && text.length > 1) || isHarmlessOption(text);
}

/** Digits, or the mark `NUMBER`. */
function isExitStatus({ text, many }: Field): boolean {
  return !many && /^[\d\uFDD1]+$/.test(text);
}

function changeFolder(name: string, args: readonly Field[], world: World, line: Line): Outcome {
  const operands = args.filter(({ text }, at) => !(name === "cd" && at < args.length - 1 && /^(-[LP]|--)$/.test(text)));
  const given = operands.length === 1 ? exact(operands[0]) : undefined;
  const named = given === "-" ? world.previous : given?.match(/^[^-+].*/s)?.[0];
  const path = name === "popd" ? (args.length === 0 ? world.stack.at(-1) : undefined) : named;
  const miss = path === undefined ? { why: WHY.unknown } : line.files.path(path, world.cwd);
  line.report(miss);
  if (path === undefined || miss) return either([world]);
  const stack = name === "cd" ? world.stack : name === "pushd" ? [...world.stack, world.cwd] : world.stack.slice(0, -1);
  return {
    ok: foldersAt(path, world.cwd, line.files).map((cwd) => ({ ...world, cwd, previous: world.cwd, stack })),
    failed: canEnter(path, world.cwd, line.files) ? [] : [world],
  };
}

function setVariables(call: Call, world: World, line: Line): World {
  const names = call.uses.filter(({ role }) => role === "variable").map(({ field }) => field.text);
  const [format, ...values] = call.name === "printf" ? call.operands.map(({ field }) => exact(field) ?? "%n") : [];
  // `printf %n` assigns to the variable that its argument names.
  if (values.length > 0 && /%[-+ #'\d.*$hjlLtz]*n/.test(format ?? "")) line.refuse(WHY.evaluated);
  return names.reduce((next, name) => assign(name, SOMETHING, next, line), world);
}

function declare(builtin: string, args: readonly Field[], start: World, line: Line): World {
  if (args.length === 0) line.refuse(WHY.secret);
  let world = start;
  for (const field of args) {
    const [name, given] = asAssignment(field) ?? [field.text];
    // Flags make a variable a number, a reference or read-only, and a value in brackets may be read as an array.
    const mayBeArray = given?.text.startsWith("(") || (builtin !== "export" && given?.text.startsWith(UNKNOWN));
    if (!isName(name) || field.many || mayBeArray) line.refuse(WHY.evaluated);
    const fails = builtin === "local" && !world.inFunction;
    const value =
      (fails ? undefined : given) ?? (builtin === "export" ? world.variables.get(name) : undefined) ?? SOMETHING;
    if (builtin === "export") judgeExport(name, value, world, line);
    world = builtin === "export" ? withVariable(world, name, value) : assign(name, value, world, line);
  }
  return world;
}
