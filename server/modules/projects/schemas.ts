import { z } from "zod";
import { chosenCommandsSchema, commandsSchema } from "@/server/engine/checks/commands";
import { text } from "@/server/engine/plan";

export type { Check, ChosenCommands, Commands } from "@/server/engine/checks/commands";
export { chosenCommandsSchema, commandsSchema };

/** The rules of `git check-ref-format --branch`. */
const NOT_A_BRANCH = /^-|^HEAD$|^@$|[\p{Cc} ~^:?*[\\]|\.\.|@\{|(^|\/)[./]|\.lock(\/|$)|[./]$/u;

export const branchSchema = text(200)
  .min(1, "must not be empty")
  .transform((name) => name.replace(/^refs\/heads\//, ""))
  .refine((name) => !NOT_A_BRANCH.test(name), "is not a name that git allows for a branch");

export const locationSchema = text(2_000).min(1, "Enter a git URL or a path.");
const nameSchema = text(100).min(1, "Enter a name.");
const tokenSchema = text(4_000);

export const newProjectSchema = z.object({
  /** Taken from the location if absent. */
  name: nameSchema.optional(),
  /** A git URL or a path. Without one, Millwright hosts a new repository. */
  location: locationSchema.optional(),
  /** For HTTPS: a token, or `user:token`. */
  token: tokenSchema.optional(),
});
export type NewProject = z.infer<typeof newProjectSchema>;

export const projectChangesSchema = z.object({
  id: z.string(),
  name: nameSchema.optional(),
  targetBranch: branchSchema.nullable().optional(),
  commands: chosenCommandsSchema.optional(),
  /** An empty one removes the stored token. */
  token: tokenSchema.optional(),
});

export const inspectionSchema = z.object({
  /** Null in a repository without commits. */
  commit: z.string().nullable(),
  isEmpty: z.boolean(),
  detected: commandsSchema,
  /** What Millwright cannot do with this repository. */
  limits: z.array(z.string()),
});
export type Inspection = z.infer<typeof inspectionSchema>;

export const projectSchema = z.object({
  id: z.string(),
  name: z.string(),
  origin: z.enum(["url", "path", "hosted"]),
  /** What `git clone` takes. */
  cloneFrom: z.string(),
  hasToken: z.boolean(),
  defaultBranch: z.string(),
  targetBranch: z.string().nullable(),
  inspection: inspectionSchema,
  commands: chosenCommandsSchema,
  isDemo: z.boolean(),
});
export type ProjectView = z.infer<typeof projectSchema>;
