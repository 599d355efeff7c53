import { z } from "zod";
import { text } from "@/server/engine/plan";
import { PROVIDERS } from "@/server/ports/model";

export { PROVIDERS };

const perMillion = z.number().min(0).max(100_000);

const baseUrlSchema = z
  .url({ protocol: /^https?$/, error: "must be an http or https address" })
  .max(2_000)
  .refine((url) => !/^[^/]*\/\/[^/]*@|[?#]/.test(url), "must not hold a password or a query")
  .transform((url) => url.replace(/(\/chat\/completions)?\/*$/, ""));

const modelFields = {
  name: text(200).min(1, "Enter the model's name."),
  baseUrl: baseUrlSchema.optional(),
  price: z.object({ input: perMillion, output: perMillion }).optional(),
};

export const keySchema = z
  .string()
  .trim()
  .max(4_000)
  .regex(/^[\x21-\x7e]*$/, "has a space or an unusual character in it. Copy it again.");

/** A model as a person names it. */
export const modelInputSchema = z.object({
  provider: z.enum(PROVIDERS),
  ...modelFields,
  key: keySchema.optional(),
});
export type ModelInput = z.infer<typeof modelInputSchema>;

export const storedModelSchema = z.object({
  provider: z.enum([...PROVIDERS, "demo"]),
  ...modelFields,
  baseUrl: z.string().optional(),
});

export const connectionSchema = z.object({ id: z.string(), model: storedModelSchema, hasKey: z.boolean() });
export type Connection = z.infer<typeof connectionSchema>;
