import { NUMBER } from "../field.ts";
import { steers } from "../variables.ts";
import { type World, withVariable } from "../world.ts";

const TOKEN = /\s+|\d\w*|\$[?#$]|\$\{#\w+(?:\[[@*]\])?\}|\$\{(\w+)\}|\$?([A-Za-z_]\w*)|[-+*/%<>=!&|^~?:,()]/y;
const ALWAYS_NUMBERS = new Set(["RANDOM", "SECONDS", "LINENO", "UID", "EUID", "PPID"]);

export function holdsNumber(name: string, world: World): boolean {
  const value = world.variables.get(name);
  return value ? /^-?[\d\uFDD1]+$/.test(value.text) : ALWAYS_NUMBERS.has(name);
}

export const assigns = (expression: string) => /\+\+|--|<<=|>>=|(?<![=!<>])=(?!=)/.test(expression);

/**
 * The state after an arithmetic expression, or undefined if it could run a command. Bash evaluates the text of each
 * variable in it, and a subscript there may hold a substitution, so each variable must be known to hold a number.
 */
export function afterArithmetic(expression: string, world: World): World | undefined {
  const start = /^\s*([A-Za-z_]\w*)\s*=\s*(?:0|[1-9]\d{0,14})\s*$/.exec(expression)?.[1];
  const names = start ? [start] : namesIn(expression);
  if (!names || (!start && !names.every((name) => holdsNumber(name, world)))) return undefined;
  if (!assigns(expression)) return world;
  if (names.some(steers)) return undefined;
  return names.reduce((next, name) => withVariable(next, name, { text: NUMBER }), world);
}

function namesIn(expression: string): string[] | undefined {
  // Pieces that touch would be joined into another name.
  if (/[\w}]\$|\}\w/.test(expression)) return undefined;
  const names = new Set<string>();
  for (TOKEN.lastIndex = 0; TOKEN.lastIndex < expression.length; ) {
    const token = TOKEN.exec(expression);
    if (!token) return undefined;
    const name = token[1] ?? token[2];
    if (name) names.add(name);
  }
  return [...names];
}
