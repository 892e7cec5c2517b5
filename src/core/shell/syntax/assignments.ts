import type { Assignment } from "unbash";
import { type Field, SOMETHING, UNKNOWN } from "../field.ts";
import { type Line, WHY } from "../line.ts";
import { isHarmless, isName, steers } from "../variables.ts";
import { type World, withVariable } from "../world.ts";
import { isAssignmentSlip } from "./slips.ts";
import { expandValue, expandWord, searchInside } from "./words.ts";

export function assignedValue(assignment: Assignment, world: World, line: Line): Field {
  const { value, index, append } = assignment;
  if (isAssignmentSlip(assignment, line.source)) line.refuse(WHY.syntax);
  if (index) {
    line.jumps.push(world);
    searchInside(index, world, line);
    if (!/^\d+$/.test(index.text)) line.refuse(WHY.evaluated);
  }
  if (value.type === "Word") {
    const field = expandValue(value, world, line);
    return index || append ? SOMETHING : field;
  }
  for (const element of value.elements) {
    if (element.text.startsWith("[")) line.refuse(WHY.evaluated);
    expandWord(element, world, line);
  }
  return SOMETHING;
}

/** Sets a variable of the shell itself. */
export function assign(name: string, value: Field, world: World, line: Line): World {
  if (!isName(name)) line.refuse(WHY.evaluated);
  else if (steers(name)) judgeExport(name, value, world, line);
  return withVariable(world, name, value);
}

/** Judges a variable that programs will get. `program` is the one that gets it, if there is just one. */
export function judgeExport(name: string, value: Field, world: World, line: Line, program?: readonly Field[]): void {
  const isProgram = (word: string) => word !== "" && line.rules.knows(word.toLowerCase());
  const harmless = !value.text.includes(UNKNOWN) && isHarmless(name, value.text, isProgram);
  const splitsInput = name === "IFS" && program?.[0]?.text === "read";
  if (splitsInput) return;
  if (harmless || line.rules.namesVariable(name, value.text, program)) line.report(line.files.maybe(value, world.cwd));
  else line.refuse(WHY.variable);
}

/** Splits `NAME=value`. */
export function asAssignment(field: Field): [name: string, value: Field] | undefined {
  const cut = field.text.indexOf("=");
  if (cut < 1) return undefined;
  const unsure = field.many || field.glob !== undefined || /[=:]~/.test(field.text);
  return [field.text.slice(0, cut), unsure ? SOMETHING : { text: field.text.slice(cut + 1) }];
}
