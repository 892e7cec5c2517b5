import { type JsonObject, member } from "../../core/json.ts";
import { once } from "../../core/once.ts";
import type { Compilation } from "../compilation.ts";
import { LimitError, renewAllowance } from "../regex/allowance.ts";
import { ecmaMatcher, nativeRegex } from "../regex/matcher.ts";
import { membersOf, type ToolSchema } from "./arguments.ts";
import { compileSchema } from "./engine.ts";
import { missFrom, type SchemaMiss, unknownArgument } from "./miss.ts";
import { normalize } from "./normalize.ts";
import { quickPass } from "./quick.ts";

type Validator = (args: JsonObject) => SchemaMiss | undefined;

const TOO_COSTLY: SchemaMiss = {
  why: "checking the arguments reached a limit",
  detail: "The arguments take too long to check against the schema; send shorter or fewer values.",
};
const UNCHECKED: SchemaMiss = {
  why: "the arguments could not be checked",
  detail: "The arguments could not be checked against the tool's schema.",
};

function build(schema: JsonObject, pinned: readonly string[]): Validator {
  const { names, patterns, isOpen } = membersOf(schema);
  const matchers = patterns.map((pattern) => ecmaMatcher(nativeRegex(pattern)));
  const shown = () => [...names].filter((name) => !pinned.includes(name));
  const text = normalize(schema);
  const plain: JsonObject = JSON.parse(text);
  const passes = quickPass(isOpen || plain.additionalProperties === false ? plain : closed(plain, names));
  const compiled = once(() => compileSchema(text));
  return (args) => {
    renewAllowance();
    if (passes(args)) return undefined;
    for (const name of isOpen ? [] : Object.keys(args)) {
      if (!names.has(name) && !matchers.some((matches) => matches(name))) return unknownArgument(name, shown());
    }
    const validate = compiled();
    renewAllowance();
    return validate(args) ? undefined : missFrom(validate.errors ?? []);
  };
}

/** The schema, refusing each argument that no part of it names. */
function closed(schema: JsonObject, names: Iterable<string>): JsonObject {
  const properties = Object.fromEntries([...names].map((name) => [name, member(schema.properties, name) ?? true]));
  return { ...schema, properties, additionalProperties: false };
}

/** Checks a call's arguments. Nothing is built before the first call. A miss never offers a `pinned` name. */
export function argumentValidator(schema: ToolSchema, pinned: readonly string[] = [], within?: Compilation): Validator {
  if (schema === true) return () => undefined;
  const make = () => build(schema ?? {}, pinned);
  let validate: Validator | undefined;
  return (args) => {
    try {
      validate ??= within?.share("validator", [schema, pinned], make) ?? make();
      return validate(args);
    } catch (error) {
      return error instanceof LimitError ? TOO_COSTLY : UNCHECKED;
    }
  };
}
