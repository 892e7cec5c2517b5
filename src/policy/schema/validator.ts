import type { JsonObject } from "../../core/json.ts";
import { once } from "../../core/once.ts";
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

const MOST_SHARED = 2000;
/** Tools often have the same schema. One validator for them all is far likelier to be in the processor's cache. */
const shared = new Map<string, Validator>();

function sharedValidator(schema: JsonObject, pinned: readonly string[]): Validator {
  const key = JSON.stringify([pinned, schema]);
  const validate = shared.get(key) ?? build(schema, pinned);
  if (shared.size < MOST_SHARED) shared.set(key, validate);
  return validate;
}

function build(schema: JsonObject, pinned: readonly string[]): Validator {
  const { names, patterns, isOpen } = membersOf(schema);
  const matchers = patterns.map((pattern) => ecmaMatcher(nativeRegex(pattern)));
  const shown = () => [...names].filter((name) => !pinned.includes(name));
  const text = normalize(schema);
  const plain: JsonObject = JSON.parse(text);
  const passesWithKnownNames = quickPass(isOpen ? plain : { ...plain, additionalProperties: false });
  const passes = once(() => quickPass(plain));
  const compiled = once(() => compileSchema(text));
  return (args) => {
    renewAllowance();
    if (passesWithKnownNames(args)) return undefined;
    for (const name of isOpen ? [] : Object.keys(args)) {
      if (!names.has(name) && !matchers.some((matches) => matches(name))) return unknownArgument(name, shown());
    }
    renewAllowance();
    if (passes()(args)) return undefined;
    const validate = compiled();
    renewAllowance();
    return validate(args) ? undefined : missFrom(validate.errors ?? []);
  };
}

/** Checks a call's arguments. Nothing is built before the first call. A miss never offers a `pinned` name. */
export function argumentValidator(schema: ToolSchema, pinned: readonly string[] = []): Validator {
  if (schema === true) return () => undefined;
  let validate: Validator | undefined;
  return (args) => {
    try {
      validate ??= sharedValidator(schema ?? {}, pinned);
      return validate(args);
    } catch (error) {
      return error instanceof LimitError ? TOO_COSTLY : UNCHECKED;
    }
  };
}
