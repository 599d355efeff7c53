import { OBSTACLES } from "@/server/core/errors";

export type TaskStatus =
  "pending" | "running" | "queued" | "waiting" | "failed" | "landed" | "done" | "cancelled";

export interface ScheduledTask {
  key: string;
  dependsOn: string[];
  status: TaskStatus;
  waitingFor: string | null;
}

export const isFinished = (task: Pick<ScheduledTask, "status">) =>
  task.status === "landed" || task.status === "done";

export const isActive = (task: Pick<ScheduledTask, "status">) =>
  task.status === "running" || task.status === "queued";

/** A task that met an obstacle keeps its slot, or every other task would be started only to meet it too. */
const holdsSlot = ({ status, waitingFor }: ScheduledTask) =>
  status === "running" || OBSTACLES.some((obstacle) => obstacle === waitingFor);

/** For each task, the number of tasks on the longest chain that it begins. */
function chainLengths(tasks: ScheduledTask[]): (key: string) => number {
  const dependants = new Map<string, string[]>(tasks.map((task) => [task.key, []]));
  for (const task of tasks) for (const key of task.dependsOn) dependants.get(key)?.push(task.key);

  const known = new Map<string, number>();
  return function lengthOf(key: string): number {
    const length = known.get(key) ?? 1 + Math.max(0, ...(dependants.get(key) ?? []).map(lengthOf));
    known.set(key, length);
    return length;
  };
}

/**
 * The tasks to start now, longest chain first. `tasks` are one phase's, in plan order.
 * With `firstRunsAlone`, nothing starts beside the first task until it has landed.
 */
export function tasksToStart<Task extends ScheduledTask>(
  tasks: Task[],
  limits: { concurrency: number; firstRunsAlone: boolean },
): Task[] {
  const finished = new Set(tasks.filter(isFinished).map((task) => task.key));
  if (limits.firstRunsAlone && finished.size === 0) {
    const first = tasks.find((task) => task.dependsOn.length === 0);
    return first?.status === "pending" ? [first] : [];
  }

  const freeSlots = limits.concurrency - tasks.filter(holdsSlot).length;
  const lengthOf = chainLengths(tasks);
  return tasks
    .filter((task) => task.status === "pending" && task.dependsOn.every((key) => finished.has(key)))
    .sort((a, b) => lengthOf(b.key) - lengthOf(a.key))
    .slice(0, Math.max(0, freeSlots));
}
