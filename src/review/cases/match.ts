import { isList, isObject, type Json, member, sameJson } from "../../core/json.ts";

export interface Difference {
  /** Where in the reply, such as `tools[1].name`. */
  readonly path: string;
  readonly expected: Json;
  /** Undefined if the reply has nothing there. */
  readonly actual: Json | undefined;
}

const EXACT = /^(?:approval\.|check\.)?arguments$/;

/** Objects match by the keys given, lists by length and position, `arguments` exactly. Null also matches no value. */
export function differences(expected: Json, actual: Json | undefined, path = ""): Difference[] {
  if (isObject(expected) && isObject(actual) && !EXACT.test(path)) {
    return Object.entries(expected).flatMap(([key, item = null]) =>
      differences(item, member(actual, key), path === "" ? key : `${path}.${key}`),
    );
  }
  if (isList(expected) && isList(actual) && expected.length === actual.length) {
    return expected.flatMap((item, index) => differences(item, actual[index], `${path}[${index}]`));
  }
  return sameJson(expected, actual ?? null) ? [] : [{ path, expected, actual }];
}
