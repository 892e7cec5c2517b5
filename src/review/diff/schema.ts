import { canonicalJson, isObject, type JsonObject, sameJson } from "../../core/json.ts";
import { oncePer } from "../../core/once.ts";
import { membersOf, type ToolSchema } from "../../policy/schema/arguments.ts";
import { normalize } from "../../policy/schema/normalize.ts";
import { listed } from "../words.ts";
import { beyond, type Finding } from "./finding.ts";
import { firstGap } from "./subschema.ts";

const ANY_OBJECT = { additionalProperties: true };

const membersIn = oncePer((schema: JsonObject) => membersOf(schema));

/** Without annotations, and with references numbered in an order that the file's layout does not affect. */
const normalized = oncePer((schema: JsonObject): JsonObject => {
  const text = normalize(schema);
  return JSON.parse(text.includes('"$ref"') ? normalize(JSON.parse(canonicalJson(schema))) : text);
});

/** How the new schema may admit arguments that the old one refuses. Empty if it is proved not to. */
export function schemaFindings(before: ToolSchema, after: ToolSchema): Finding[] {
  if (before === true || sameJson(before, after)) return [];
  const about = (message: string, unproved = false): Finding[] => [
    { key: "schema", message, unproved, check: "schema" },
  ];
  const [old, now] = [before ?? {}, after === true ? ANY_OBJECT : (after ?? {})];
  const [oldMembers, members] = [membersIn(old), membersIn(now)];
  if (!oldMembers.isOpen) {
    if (members.isOpen) return about("Arguments that the schema does not name are now accepted.");
    const added = [
      ...beyond([...members.names], [...oldMembers.names]),
      ...beyond(members.patterns, oldMembers.patterns),
    ];
    if (added.length > 0) return about(`The schema now accepts ${listed(added.map((name) => `"${name}"`))}.`);
  }
  const [outer, inner] = [normalized(old), normalized(now)];
  if (sameJson(outer, inner)) return [];
  const isClosed = !members.isOpen && members.patterns.length === 0;
  const gap = firstGap(outer, { ...(isClosed ? closed(inner, members.names) : inner), type: "object" });
  if (gap === undefined) return [];
  const subject = gap.path.length > 0 ? `The schema of "${gap.path.join(".")}"` : "The schema";
  return about(`${subject} may no longer keep to ${gap.demand}.`, true);
}

/** Spells out that the gate refuses arguments that the schema does not name. */
function closed(schema: JsonObject, names: ReadonlySet<string>): JsonObject {
  const named = Object.fromEntries([...names].map((name) => [name, true]));
  const properties = { ...named, ...(isObject(schema.properties) && schema.properties) };
  return { ...schema, properties, additionalProperties: false };
}
