import { z } from "zod";
import { Problem } from "@/server/core/errors";
import { type Plan, planSchema } from "../plan";
import { describeFaults } from "../plan-file";

/** A plan as a model is asked for it: without the limits, which would cost tokens in every request. */
export const submittedPlanSchema = z.object({
  title: z.string(),
  setup: z.array(z.string()).optional().describe("Empty repository only: commands that install dependencies"),
  checks: z.array(z.string()).optional().describe("Empty repository only: commands that build and test"),
  tasks: z.array(
    z.object({
      id: z.string().describe("Short, in kebab-case"),
      title: z.string().describe("The commit's subject"),
      description: z.string(),
      acceptanceCriteria: z.array(z.string()).min(1),
      dependsOn: z.array(z.string()).optional(),
      writes: z.array(z.string()).optional().describe("Globs of the files that it changes"),
    }),
  ),
});

/** A model may choose the checks only where there are none to weaken. */
export function toPlan(submitted: z.infer<typeof submittedPlanSchema>, startsEmpty: boolean): Plan {
  const { title, tasks, setup, checks } = submitted;
  if (startsEmpty && !checks?.length) {
    throw new Problem("invalid", "The repository is empty, so the plan needs `checks` that run its tests.");
  }
  const commands = startsEmpty ? { checks, ...(setup?.length ? { setup } : {}) } : {};
  const plan = planSchema.safeParse({ title, tasks, ...commands });
  if (!plan.success) throw new Problem("invalid", `The plan is refused:\n${describeFaults(plan.error)}`);
  return plan.data;
}
