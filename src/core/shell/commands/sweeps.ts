import { exact, type Field } from "../field.ts";
import type { Sweep } from "../files/sweep.ts";
import type { Role } from "../programs/program.ts";
import { expandBraces } from "../syntax/braces.ts";
import type { Call } from "./call.ts";

/** How a command goes through the folders that have this role. */
export function sweepOf(call: Call, role: Role): Sweep {
  const { follows, unfiltered } = call.program;
  if (role === "target") return { destroys: true, follows };
  const wanted = call.fieldsAs("include").filter(({ text }) => !text.startsWith("!"));
  // A pattern brings back the hidden and ignored files that it matches.
  const skipsHidden = call.program.skipsHidden && wanted.length === 0;
  const skipsIgnored = call.program.skipsIgnored && wanted.length === 0;
  // A flag that the table lacks may add a pattern, or change how the others are read.
  if (unfiltered || call.flags.some(({ name, known }) => !known && name.startsWith("--"))) {
    return { follows, skipsHidden };
  }
  const excludes = call.fieldsAs("exclude");
  // A program that reads ignore files takes its patterns in their syntax.
  const includes = call.program.skipsIgnored === undefined ? call.fieldsAs("include") : wanted.flatMap(namePatterns);
  return { follows, skipsHidden, skipsIgnored, includes, excludes };
}

/** What the name of a file must match: `*.ts` or `*.js`, for `src/*.{ts,js}`. */
function namePatterns(field: Field): Field[] {
  const text = exact(field);
  if (text === undefined || /[[\\#]/.test(text)) return [field];
  return expandBraces(text).map((each) => ({ text: each.slice(each.lastIndexOf("/") + 1) }));
}
