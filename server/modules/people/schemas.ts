import { z } from "zod";
import { text } from "@/server/engine/plan";

export const MIN_PASSWORD_LENGTH = 10;

export const emailSchema = z.string().trim().toLowerCase().pipe(z.email("Enter an email address.").max(254));

export const claimSchema = z.object({
  token: z.string().max(200),
  name: text(100).min(1, "Enter your name."),
  email: emailSchema,
  password: z.string().min(MIN_PASSWORD_LENGTH, `Use at least ${MIN_PASSWORD_LENGTH} characters.`).max(1_000),
});
