import type { Redirection } from "unbash";
import { exact, type Field } from "../field.ts";
import { type Line, WHY } from "../line.ts";
import type { World } from "../world.ts";
import { isRedirectSlip } from "./slips.ts";
import { expandHereDoc, expandValue, expandWord } from "./words.ts";

/** Judges the files that redirects name. Gives the text that becomes standard input, if the line spells it out. */
export function judgeRedirects(redirects: readonly Redirection[], world: World, line: Line): Field | undefined {
  let input: Field | undefined;
  for (const redirect of redirects) {
    const { descriptor, operator } = redirect;
    // `{name}>file` assigns to a variable, whose subscript Bash evaluates.
    if (descriptor?.type === "FileDescriptorVariable") line.refuse(WHY.evaluated);
    if (isRedirectSlip(redirect, line.source)) line.refuse(WHY.syntax);
    const text = judgeRedirect(redirect, world, line);
    if (descriptor?.type === "FileDescriptor" ? descriptor.value === 0 : operator.startsWith("<")) {
      input = text;
      line.feedsInput = true;
    }
  }
  return input;
}

function judgeRedirect(redirect: Redirection, world: World, line: Line): Field | undefined {
  if (redirect.type === "HereDoc") return expandHereDoc(redirect, world, line);
  if (!redirect.target) return void line.refuse(WHY.syntax);
  if (redirect.type === "HereString") return expandValue(redirect.target, world, line);
  for (const field of expandWord(redirect.target, world, line)) {
    if (redirect.operator.endsWith("&")) {
      if (/^(\d+-?|-)$/.test(exact(field) ?? "")) continue;
      // Bash expands the word after `>&` a second time.
      if (!/^[\w./-]+$/.test(field.text)) line.refuse(WHY.evaluated);
    }
    line.report(line.files.file(field, world.cwd));
    if (redirect.operator !== "<" && field.text !== "/dev/null") line.files.changed = true;
  }
  return undefined;
}
