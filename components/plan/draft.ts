import { withoutBlanks } from "@/components/ui/list-field";
import type { Plan, PlannedTask } from "@/server/modules/missions/schemas";

export function blankTask({ tasks }: Plan): PlannedTask {
  let number = tasks.length + 1;
  while (tasks.some((task) => task.id === `task-${number}`)) number++;
  const lists = { acceptanceCriteria: [], dependsOn: [], writes: [], mayChangeTests: [] };
  return { id: `task-${number}`, title: "", description: "", ...lists };
}

export function withoutTask(plan: Plan, id: string): Plan {
  const tasks = plan.tasks
    .filter((task) => task.id !== id)
    .map((task) => ({ ...task, dependsOn: task.dependsOn.filter((other) => other !== id) }));
  return { ...plan, tasks };
}

/** The draft less the rows that were added and left blank. */
export function tidied(plan: Plan): Plan {
  return {
    ...plan,
    setup: plan.setup && withoutBlanks(plan.setup),
    checks: plan.checks && withoutBlanks(plan.checks),
    tasks: plan.tasks.map((task) => ({
      ...task,
      acceptanceCriteria: withoutBlanks(task.acceptanceCriteria),
      writes: withoutBlanks(task.writes),
      mayChangeTests: withoutBlanks(task.mayChangeTests),
    })),
  };
}
