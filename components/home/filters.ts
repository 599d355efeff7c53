import type { MissionStatus } from "@/server/modules/missions/schemas";

type Filter = { status: MissionStatus[]; limit: number };

export const OPEN_MISSIONS: Filter = {
  status: ["running", "awaiting_approval", "paused", "halted"],
  limit: 100,
};
export const RECENT_MISSIONS: Filter = { status: ["completed", "cancelled"], limit: 8 };
