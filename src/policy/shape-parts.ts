import * as z from "zod/mini";
import { DURATION } from "../core/duration.ts";

export const text = z.string().check(z.minLength(1));
export const names = z.array(text);
export const duration = z.string().check(z.regex(DURATION, 'must be a duration, such as "30s", "10m" or "1h30m"'));

/** Describes a key for the published JSON Schema, which editors show while completing. */
export function about<T extends z.ZodMiniType>(shape: T, description: string): T;
export function about<T extends z.ZodMiniType>(shape: T, description: string, need: "optional"): z.ZodMiniOptional<T>;
export function about(shape: z.ZodMiniType, description: string, need?: "optional"): z.ZodMiniType {
  const described = need ? z.optional(shape) : shape.clone();
  z.globalRegistry.add(described, { description });
  return described;
}
