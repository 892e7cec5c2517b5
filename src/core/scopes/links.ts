import { findLinks } from "../flow/find-links.ts";
import { isAddress } from "../flow/spelling.ts";
import { firstFew, quote } from "../text.ts";
import { denies } from "./combine.ts";
import type { Miss, ScopeCheck } from "./scope.ts";

const HAS_SCHEME = /^[a-z][a-z\d+.-]*:(?!\d+(?:[/?#]|$))/i;
const SHOWN_LINKS = 5;

export function linksScope(inner: ScopeCheck): ScopeCheck {
  return (value, context, otherwise) => {
    if (typeof value !== "string") return { why: "is not text", detail: quote(value) };
    const strays: string[] = [];
    let strictest: Miss | undefined;
    for (const link of findLinks(value)) {
      const url = HAS_SCHEME.test(link) || isAddress(link) ? link : `https://${link.replace(/^\/\//, "")}`;
      const miss = inner(url, context, otherwise);
      // A bare host may be listed as it is written.
      if (miss === undefined || (url !== link && inner(link, context, otherwise) === undefined)) continue;
      strays.push(link);
      if (strictest === undefined || (denies(miss, otherwise) && !denies(strictest, otherwise))) strictest = miss;
    }
    if (strictest === undefined) return undefined;

    return { ...strictest, why: `has a link that ${strictest.why}`, detail: firstFew(strays, SHOWN_LINKS, quote) };
  };
}
