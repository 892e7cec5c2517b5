import { isList, isObject, type Json, member } from "../json.ts";
import { parseResultPath, valuesAt } from "../result/path.ts";
import { findLinks } from "./find-links.ts";

/** Picks values out of a result. */
export type Selector = (result: Json | undefined) => Json[];

/** Parts of a tool's result that give an origin. */
export interface Voucher {
  readonly kind: string;
  readonly selectors: readonly Selector[];
  /** `vouches` takes the values themselves; `mentions` takes the links in their text. */
  readonly takes: "values" | "links";
}

const FIRST_FILTER = /^(.*?)\[([^.[\]=!\s]+)(!?=)([^[\]\s"'=][^[\]"']*)\](?:\.(?=[^.[])|(?=\[|$))(.*)$/;

/** A result path in which `[status=sent]` or `[sender!=bot]` may stand for `[*]`. Undefined if it is none. */
export function parseSelector(text: string): Selector | undefined {
  const [, before, field = "", operator, wanted, after = ""] = FIRST_FILTER.exec(text) ?? [];
  const path = parseResultPath(before === undefined ? text : `${before}[*]`);
  if (path === undefined) return undefined;
  if (before === undefined) return (result) => valuesAt(result, path);
  const rest = parseSelector(after || "$");
  const passes = (item: Json) => {
    const value = member(item, field);
    if (value === undefined || isObject(value) || isList(value)) return false;
    return operator === "=" ? String(value) === wanted : value !== null && String(value) !== wanted;
  };
  return rest && ((result) => valuesAt(result, path).filter(passes).flatMap(rest));
}

export function vouchedTexts({ selectors, takes }: Voucher, result: Json | undefined): Set<string> {
  const texts = selectors.flatMap((select) => select(result)).flatMap(textsOf);
  return new Set(takes === "links" ? texts.flatMap((text) => [...findLinks(text)]) : texts);
}

/** A path that ends at a list names its elements. It never reaches into an object, whose fields it did not name. */
function textsOf(value: Json): string[] {
  if (isList(value)) return value.flatMap(textsOf);
  return typeof value === "number" || (typeof value === "string" && value !== "") ? [String(value)] : [];
}
