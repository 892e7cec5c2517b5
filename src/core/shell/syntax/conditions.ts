import type { TestExpression } from "unbash";
import { exact, type Field, isSingle } from "../field.ts";
import { type Line, WHY } from "../line.ts";
import { isName } from "../variables.ts";
import type { World } from "../world.ts";
import { afterArithmetic } from "./arithmetic.ts";
import { isRegexSlip } from "./slips.ts";
import { expandValue } from "./words.ts";

const ON_FILE = /^-[abcdefghkprsuwxGLNOS]$/;
const ON_FILES = /^-(nt|ot|ef)$/;
const ON_NUMBERS = /^-(eq|ne|lt|le|gt|ge)$/;
const ON_TEXTS = /^(==?|!=|<|>)$/;

/** Judges `[[ … ]]`. */
export function judgeCondition(test: TestExpression, world: World, line: Line): void {
  switch (test.type) {
    case "TestLogical":
      for (const operand of test.operands) judgeCondition(operand, world, line);
      return;
    case "TestNot":
    case "TestGroup":
      judgeCondition(test.type === "TestNot" ? test.operand : test.expression, world, line);
      return;
    case "TestUnary":
      judgeUnary(test.operator, expandValue(test.operand, world, line), world, line);
      return;
    case "TestBinary":
      if (test.operator === "=~") {
        if (isRegexSlip(test.right)) line.refuse(WHY.syntax);
        // What stands in its brackets is parsed only now, and may be left unclosed.
        line.jumps.push(world);
      }
      for (const side of [test.left, test.right]) {
        const field = expandValue(side, world, line);
        if (ON_FILES.test(test.operator)) line.report(line.files.file(field, world.cwd));
        // Unlike `test`, this evaluates each side as arithmetic.
        if (ON_NUMBERS.test(test.operator) && afterArithmetic(field.text.replace(/^\uFDD1$/, "0"), world) !== world) {
          line.refuse(WHY.evaluated);
        }
      }
  }
}

/** Judges the arguments of `test` or `[`. */
export function judgeTest(all: readonly Field[], world: World, line: Line): void {
  const fields = all[0]?.text === "!" && all.length > 2 ? all.slice(1) : all;
  const operator = exact(fields[1]) ?? "";
  const plain = fields.every(isSingle);
  if (plain && fields.length === 3 && (ON_TEXTS.test(operator) || ON_NUMBERS.test(operator))) return;
  fields.forEach((field, at) => {
    const before = exact(fields[at - 1]) ?? "";
    const nextToFiles = ON_FILES.test(before) || ON_FILES.test(fields[at + 1]?.text ?? "");
    // An unknown word could be `-v`, whose operand Bash evaluates.
    if (!plain || (exact(field) === undefined && at < fields.length - 1)) line.refuse(WHY.unknown);
    if (nextToFiles) line.report(line.files.file(field, world.cwd));
    else if (before !== "-a" || at === 1) judgeUnary(before, field, world, line);
  });
}

function judgeUnary(operator: string, operand: Field, world: World, line: Line): void {
  if (ON_FILE.test(operator)) line.report(line.files.file(operand, world.cwd));
  if ((operator === "-v" || operator === "-R") && !isName(operand.text)) line.refuse(WHY.evaluated);
}
