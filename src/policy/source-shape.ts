import * as z from "zod/mini";

export const sourceShape = z.strictObject({
  identity: z.optional(z.boolean()),
});

export type SourceDocument = z.infer<typeof sourceShape>;
