import { z } from "zod";
import { commandSchema } from "../plan";

export const checkSchema = z.object({ kind: z.enum(["build", "lint", "test"]), command: commandSchema });
export type Check = z.infer<typeof checkSchema>;

export const commandsSchema = z.object({
  setup: z.array(commandSchema).max(50),
  checks: z.array(checkSchema).max(50),
});
export type Commands = z.infer<typeof commandsSchema>;

/** The commands that a person chose. What is absent is detected on each tree. */
export const chosenCommandsSchema = commandsSchema.partial();
export type ChosenCommands = z.infer<typeof chosenCommandsSchema>;

/** A check that comes as a bare command may be the one that runs the tests, so it counts as such. */
export const asChecks = (commands: string[]): Check[] =>
  commands.map((command) => ({ kind: "test", command }));
