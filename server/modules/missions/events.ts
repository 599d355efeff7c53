import { found } from "@/server/core/errors";
import type { Scope } from "@/server/core/scope";
import { eventTopic } from "./lock";
import { eventSchema, type MissionEvent } from "./schemas";

const PAGE = 500;

/** Each event of a mission after `after`, in order, and then each new one, until `signal` fires. */
export async function* followEvents(scope: Scope, missionId: string, after: number, signal: AbortSignal) {
  found(await scope.db.mission.findUnique({ where: { id: missionId }, select: { id: true } }), "mission");
  let last = after;
  try {
    for await (const _ of scope.runtime.signals.wakeUps(eventTopic(missionId), signal)) {
      let page: MissionEvent[];
      do {
        const where = { missionId, sequence: { gt: last } };
        const rows = await scope.db.event.findMany({ where, orderBy: { sequence: "asc" }, take: PAGE });
        page = rows.map((row) => eventSchema.parse({ ...row, createdAt: row.createdAt.toISOString() }));
        last = page.at(-1)?.sequence ?? last;
        yield* page;
      } while (page.length === PAGE);
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  }
}
