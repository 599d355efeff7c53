import { z } from "zod";

export const MAX_TASKS = 500;

/** Text from a person or a model, which must be storable as it is. */
export const text = (maxLength: number) =>
  z
    .string()
    .trim()
    .max(maxLength)
    .refine((value) => !value.includes("\0") && value.isWellFormed(), "holds characters that are not text");

export const commandSchema = text(10_000).min(1, "must not be empty");
const commandList = z.array(commandSchema).max(50);
const globs = z.array(text(500).min(1)).max(200);

const taskId = z
  .string()
  .trim()
  .regex(/^[\p{L}\p{N}][\p{L}\p{N}\p{M}_./:# -]{0,63}$/u, "must be 1 to 64 letters, digits or _ . / : # -");

export const plannedTaskSchema = z.strictObject({
  id: taskId,
  title: text(200).min(1, "must not be empty"),
  description: text(50_000),
  acceptanceCriteria: z.array(text(2_000).min(1)).max(50).default([]),
  dependsOn: z.array(taskId).max(MAX_TASKS).default([]),
  writes: globs.default([]),
  mayChangeTests: globs.default([]),
});

type TaskLinks = { id: string; dependsOn: string[] };

/** The ids along one cycle, with the first repeated at the end. */
function findCycle(tasks: TaskLinks[]): string[] | null {
  const dependencies = new Map(tasks.map((task) => [task.id, task.dependsOn]));
  const cleared = new Set<string>();

  function visit(id: string, trail: string[]): string[] | null {
    if (cleared.has(id)) return null;
    if (trail.includes(id)) return [...trail.slice(trail.indexOf(id)), id];
    for (const dependency of dependencies.get(id) ?? []) {
      const cycle = visit(dependency, [...trail, id]);
      if (cycle) return cycle;
    }
    cleared.add(id);
    return null;
  }

  for (const task of tasks) {
    const cycle = visit(task.id, []);
    if (cycle) return cycle;
  }
  return null;
}

export function graphFaults(tasks: TaskLinks[]): string[] {
  const faults: string[] = [];
  const ids = new Set<string>();
  for (const { id } of tasks) {
    if (ids.has(id)) faults.push(`Two tasks have the id "${id}". Give each its own.`);
    ids.add(id);
  }
  for (const task of tasks) {
    for (const unknown of task.dependsOn.filter((id) => !ids.has(id))) {
      faults.push(`Task "${task.id}" depends on "${unknown}", which is not in the plan.`);
    }
  }
  const cycle = findCycle(tasks);
  if (cycle) faults.push(`These tasks wait for each other: ${cycle.join(" → ")}. Remove one dependency.`);
  return faults;
}

export const planSchema = z
  .strictObject({
    title: text(200).min(1, "must not be empty"),
    setup: commandList.optional(),
    checks: commandList.optional(),
    tasks: z.array(plannedTaskSchema).min(1, "must hold at least one task").max(MAX_TASKS),
  })
  .superRefine((plan, context) => {
    if (plan.tasks.length > MAX_TASKS) return;
    for (const message of graphFaults(plan.tasks)) context.addIssue({ code: "custom", message });
  });

export type Plan = z.infer<typeof planSchema>;
export type PlannedTask = Plan["tasks"][number];

export const briefSchema = plannedTaskSchema
  .pick({ description: true, acceptanceCriteria: true, writes: true, mayChangeTests: true })
  .strip();
export type Brief = z.infer<typeof briefSchema>;
