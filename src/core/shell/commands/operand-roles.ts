// What each operand is to its program, by its place among the others.
import { ANYTHING } from "../field.ts";
import type { Role } from "../programs/program.ts";
import type { Call } from "./call.ts";
import type { Operand, Use } from "./call-parts.ts";

export function roleAt(index: number, call: Call): Role {
  const { operands: roles = [], instead } = call.program;
  return roles[index + (call.has(instead) ? 1 : 0)] ?? roles.at(-1) ?? "maybe";
}

/** An operand also gets the role that it would have if each doubtful one before it were a flag's value. */
export function usesOf(operands: readonly Operand[], call: Call): Use[] {
  const last = operands.length > 1 && call.fieldsAs("destination").length === 0 ? call.program.last : undefined;
  const uses: Use[] = [];
  let certainBefore = 0;
  operands.forEach(({ field, doubtful }, at) => {
    const [placed, shifted] = [roleAt(at, call), roleAt(certainBefore, call)];
    const role = (at === operands.length - 1 && last) || placed;
    uses.push({ role, field, isOperand: true, doubtful: doubtful || shifted !== placed });
    if (shifted !== placed && shifted !== "program") uses.push({ role: shifted, field });
    if (!doubtful) certainBefore++;
  });
  return last && operands.at(-1)?.doubtful ? [...uses, { role: last, field: ANYTHING }] : uses;
}
