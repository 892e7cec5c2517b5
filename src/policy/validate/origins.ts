import { BUILT_IN_KINDS } from "../../core/flow/origins.ts";
import { parseSelector } from "../../core/flow/voucher.ts";
import { oncePer } from "../../core/once.ts";
import { suggest } from "../../core/suggest.ts";
import { quote } from "../../core/text.ts";
import type { Place } from "../problem.ts";
import type { PolicyDocument, ToolDocument } from "../shape.ts";
import { checkEntries, type Validation } from "./context.ts";

const declaredKinds = oncePer(({ tools }: PolicyDocument) => {
  const kindsIn = (key: "vouches" | "mentions") =>
    new Set(Object.values(tools).flatMap((tool) => Object.keys(tool[key] ?? {})));
  return { vouches: kindsIn("vouches"), mentions: kindsIn("mentions") };
});

export function checkOriginKinds({ document, report }: Validation, place: Place, kinds: readonly string[] = []): void {
  kinds.forEach((kind, index) => {
    const { vouches, mentions } = declaredKinds(document);
    if (BUILT_IN_KINDS.includes(kind) || vouches.has(kind) || mentions.has(kind)) return;
    const help =
      suggest(kind, [...BUILT_IN_KINDS, ...vouches, ...mentions]) ??
      `Give a tool "vouches": { ${quote(kind)}: ["[*].field"] }.`;
    report({ place: [...place, index], message: `no tool vouches for the origin ${quote(kind)}`, help });
  });
}

export function checkVouchers(validation: Validation, toolPlace: Place, tool: ToolDocument): void {
  const { document, report } = validation;
  for (const key of ["vouches", "mentions"] as const) {
    for (const [kind, paths] of Object.entries(tool[key] ?? {})) {
      const place = [...toolPlace, key, kind];
      checkEntries(validation, place, paths, selectorProblem);
      if (BUILT_IN_KINDS.includes(kind)) {
        const help = "Choose another name, and list both in `from`.";
        report({ place, atKey: true, message: `only the user's own words have the origin ${quote(kind)}`, help });
      } else if (key === "mentions" && declaredKinds(document).vouches.has(kind)) {
        const help = "A link in free text deserves less trust than a named field. Give it a kind of its own.";
        report({ place, atKey: true, message: `${quote(kind)} is also a kind in "vouches"`, help });
      }
    }
  }
}

function selectorProblem(path: string): string | undefined {
  return parseSelector(path) ? undefined : 'Write a path such as "id", "[*].email" or "mail[status=sent].to".';
}
