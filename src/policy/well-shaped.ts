import published from "../../policy.schema.json";
import type { Json } from "../core/json.ts";
import { once } from "../core/once.ts";
import { quickPass } from "./schema/quick.ts";
import type { SourceDocument } from "./source-shape.ts";

// Building the zod shapes would be a quarter of the start. So a policy is first held against the JSON Schema that is
// generated from them, and zod looks only where that leaves a doubt.

export const loadShape = once(() => require("./shape.ts") as typeof import("./shape.ts"));
const loadSourceShape = once(() => require("./source-shape.ts") as typeof import("./source-shape.ts"));

const { type, properties, required, additionalProperties } = published;

/** True means that zod would find nothing wrong. False only means that it must look. */
export const isPlainlyWellShaped = quickPass({ type, properties, required, additionalProperties } as Json);

export function isSourceDocument(value: unknown): value is SourceDocument {
  const isPlain = quickPass(properties.sources.additionalProperties as Json)(value as Json);
  return isPlain || loadSourceShape().sourceShape.safeParse(value).success;
}
