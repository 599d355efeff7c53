import type { Context } from "@/server/core/trpc";
import { router } from "@/server/core/trpc";
import { missionsRouter, tasksRouter } from "@/server/modules/missions/router";
import { modelsRouter } from "@/server/modules/models/router";
import { peopleRouter } from "@/server/modules/people/router";
import { projectsRouter } from "@/server/modules/projects/router";
import { sandboxesRouter } from "@/server/modules/sandboxes/router";

export const appRouter = router({
  missions: missionsRouter,
  models: modelsRouter,
  people: peopleRouter,
  projects: projectsRouter,
  sandboxes: sandboxesRouter,
  tasks: tasksRouter,
});

export type AppRouter = typeof appRouter;

/** The router for code in the same process, under the same permissions and audit. */
export const callerFor = (context: Context) => appRouter.createCaller(context);
