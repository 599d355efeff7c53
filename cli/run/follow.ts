import { setTimeout as sleep } from "node:timers/promises";
import type { Config } from "@/server/core/config";
import type { MissionView } from "@/server/modules/missions/schemas";
import { type Connection, connect } from "../client";
import { say, showEvent } from "./report";

/** One mission, followed across the deaths of holders. */
export class Follower {
  constructor(
    private readonly config: Config,
    public connection: Connection,
    private readonly id: string,
    private lastEvent: number,
  ) {}

  /** Shows the mission's progress until it stops running. */
  async untilStopped(): Promise<MissionView> {
    for (;;) {
      const { connection } = this;
      // A call that fails because the holder or its database died is tried again.
      const mission = await Promise.race([this.watch(connection), connection.lost]).catch((error) => {
        if (error?.data?.code === "NOT_FOUND") throw error;
        return sleep(200);
      });
      if (mission) return mission;
      await this.reconnectIfLost();
    }
  }

  /** A person may take long over a plan. Meanwhile the holder may change, or somebody else may decide. */
  async approve(): Promise<void> {
    await this.reconnectIfLost();
    await this.connection.api.missions.approve.mutate({ id: this.id }).catch((error) => {
      if (error?.data?.code !== "CONFLICT") throw error;
    });
  }

  private async reconnectIfLost(): Promise<void> {
    if (!this.connection.isLost()) return;
    say("The worker stopped. Going on with a new one.");
    this.connection = await connect(this.config);
  }

  private async watch({ api }: Connection): Promise<MissionView> {
    const { id } = this;
    await api.holder.want.mutate({ missionId: id });
    for (;;) {
      const mission = await api.missions.get.query({ id });
      if (mission.status !== "running" && this.lastEvent >= mission.lastEvent) return mission;
      await new Promise<void>((resolve, reject) => {
        const subscription = api.missions.events.subscribe(
          { id, lastEventId: this.lastEvent },
          {
            onError: reject,
            onData: ({ data: event }) => {
              this.lastEvent = event.sequence;
              showEvent(event);
              const hasCaughtUp = mission.status !== "running" && event.sequence >= mission.lastEvent;
              if (event.type !== "mission.status" && !hasCaughtUp) return;
              subscription.unsubscribe();
              resolve();
            },
          },
        );
      });
    }
  }
}
