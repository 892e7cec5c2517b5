import type { Assignment, Command } from "unbash";
import { judgeCommand } from "../commands/run.ts";
import { type Field, isSingle, SOMETHING } from "../field.ts";
import { type Line, WHY } from "../line.ts";
import { after, either, merge, type Outcome, type ShellFunction, type World, withVariable } from "../world.ts";
import { assign, assignedValue, judgeExport } from "./assignments.ts";
import { judgeRedirects } from "./redirects.ts";
import { mentionsBraces } from "./slips.ts";
import { expandWord } from "./words.ts";

export function judgeSimpleCommand(node: Command, start: World, line: Line): Outcome {
  const words = [...(node.name ? [node.name] : []), ...node.args].flatMap((word) =>
    word.type === "Word" ? expandWord(word, start, line) : declared(word, start, line),
  );
  let world = start;
  const given: string[] = [];
  for (const assignment of node.prefix) {
    if (assignment.type !== "Assignment") continue;
    const { name } = assignment;
    const value = assignedValue(assignment, world, line);
    if (words.length > 0) {
      judgeExport(name, value, world, line, words);
      given.push(name);
    }
    // Whether a value given to one command outlasts it depends on the shell's mode.
    world = words.length > 0 ? withVariable(world, name, SOMETHING) : assign(name, value, world, line);
  }
  line.files.links.nextCommand();
  const { feedsInput } = line;
  const input = judgeRedirects(node.redirects, world, line);
  const callee = world.functions.get(words[0]?.text ?? "");
  const ended = callee
    ? callFunction(callee, words.slice(1), world, line)
    : judgeCommand(words, world, line, { input, inShell: true });
  // What `exec` redirects stays so, and `eval` may run it.
  if (!callee && !words.some(({ text }) => text === "exec" || text === "eval")) line.feedsInput = feedsInput;
  // `a=1 declare a=2` may set only the copy of `a` that the command was given.
  const forget = (state: World) => given.reduce((next, name) => withVariable(next, name, SOMETHING), state);
  const outcome = given.length > 0 ? { ok: ended.ok.map(forget), failed: ended.failed.map(forget) } : ended;
  // A command whose redirect fails does not run.
  return node.redirects.length > 0 ? merge([outcome, { ok: [], failed: [start] }]) : outcome;
}

/** An argument of `export` or its kin, which Bash does not split unless it has braces to expand. */
function declared(assignment: Assignment, world: World, line: Line): Field {
  if (assignment.value.type === "Word" && mentionsBraces(assignment.value)) line.refuse(WHY.syntax);
  return { text: `${assignment.name}=${assignedValue(assignment, world, line).text}` };
}

function callFunction(callee: ShellFunction, words: readonly Field[], caller: World, line: Line): Outcome {
  const counted = words.every(isSingle);
  const ended = line.grammar.call(
    callee,
    { ...caller, parameters: counted ? words : undefined, inFunction: true },
    line,
  );
  return either(
    after(ended).map((world) => ({
      ...world,
      parameters: caller.parameters,
      inFunction: caller.inFunction,
      // What it set may have been local.
      variables: new Map(
        [...world.variables].map(([name, value]) => [name, value === caller.variables.get(name) ? value : SOMETHING]),
      ),
    })),
  );
}
