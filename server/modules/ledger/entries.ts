import type { TeamDb } from "@/server/core/database";
import { signal } from "@/server/core/signals";
import type { Prisma } from "@/server/generated/prisma/client";
import type { Usage } from "@/server/ports/model";

export const budgetTopic = (missionId: string) => `budget:${missionId}`;

export interface Reservation {
  id: string;
  missionId: string | null;
  reservedMicros: bigint;
}

export async function totalsOf(db: TeamDb, missionId: string) {
  const [settled, open] = [
    await db.ledgerEntry.aggregate({ where: { missionId }, _sum: { settledMicros: true } }),
    await db.ledgerEntry.aggregate({
      where: { missionId, settledAt: null },
      _sum: { reservedMicros: true },
      _count: true,
    }),
  ];
  return {
    spentMicros: Number(settled._sum.settledMicros ?? 0),
    reservedMicros: Number(open._sum.reservedMicros ?? 0),
    openCalls: open._count,
  };
}

/** Settles a call once. Without a known cost it settles at the reservation: unknown is never free. */
export async function settle(tx: TeamDb, reservation: Reservation, cost?: { micros: number; usage?: Usage }) {
  await tx.ledgerEntry.updateMany({
    where: { id: reservation.id, settledAt: null },
    data: {
      settledMicros: cost?.micros ?? reservation.reservedMicros,
      settledAt: new Date(),
      ...cost?.usage,
    },
  });
  if (reservation.missionId) await signal(tx, budgetTopic(reservation.missionId));
}

/** Settles the calls that a dead or fenced holder left open. */
export async function settleAbandoned(tx: TeamDb, where: Prisma.LedgerEntryWhereInput): Promise<void> {
  for (const entry of await tx.ledgerEntry.findMany({ where: { ...where, settledAt: null } }))
    await settle(tx, entry);
}
