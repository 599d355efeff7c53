import { randomUUID } from "node:crypto";
import type { TeamDb } from "./database";
import type { Scope } from "./scope";
import { signal } from "./signals";

const LEASE_MS = 10_000;
const HEARTBEAT_MS = 2_000;

const inMs = (delay: number) => new Date(Date.now() + delay);
const revocationTopic = (missionId: string) => `revoked:${missionId}`;

export class LeaseLost extends Error {
  override readonly name = "LeaseLost";
}

/**
 * The exclusive right to one piece of a mission's work. An expired lease is never renewed, so a holder that
 * slept is treated like one that died: whatever it saw across the gap, timeouts included, is discarded.
 */
export class Lease {
  private readonly token = randomUUID();
  private readonly lost = new AbortController();
  private stopHeartbeat = () => {};
  /** Fires when the holder must stop: the lease expired or was revoked, or the worker is stopping. */
  readonly signal = this.lost.signal;

  constructor(
    private readonly scope: Scope,
    readonly missionId: string,
    readonly key: string,
  ) {}

  private get held() {
    return { key: this.key, token: this.token, expiresAt: { gt: new Date() } };
  }

  /** Call this, and `fence`, under the mission's lock, which orders a takeover with the old holder's commits. */
  async take(tx: TeamDb): Promise<boolean> {
    const { key, token, missionId } = this;
    const taken = await tx.$executeRaw`
      INSERT INTO "Lease" ("key", "teamId", "missionId", "token", "expiresAt")
      VALUES (${key}, ${this.scope.teamId}, ${missionId}, ${token}, ${inMs(LEASE_MS)})
      ON CONFLICT ("key") DO UPDATE SET "token" = EXCLUDED."token", "expiresAt" = EXCLUDED."expiresAt"
      WHERE "Lease"."expiresAt" <= ${new Date()}`;
    return taken === 1;
  }

  /** Renews the lease, or throws if it is no longer ours. */
  async fence(tx: TeamDb): Promise<void> {
    const renewed = await tx.lease.updateMany({ where: this.held, data: { expiresAt: inMs(LEASE_MS) } });
    if (renewed.count === 0) {
      this.abandon();
      throw new LeaseLost();
    }
  }

  /** Keeps the lease alive until `abandon`. */
  startHeartbeat(): void {
    let lastRenewal = Date.now();
    const beat = async () => {
      try {
        await this.fence(this.scope.db);
        lastRenewal = Date.now();
      } catch {
        // The database may only be restarting, so go on for as long as the lease would have lasted.
        if (Date.now() - lastRenewal > LEASE_MS) this.abandon();
      }
    };
    const timer = setInterval(beat, HEARTBEAT_MS);
    const stopListening = this.scope.runtime.signals.on(revocationTopic(this.missionId), beat);
    this.stopHeartbeat = () => {
      clearInterval(timer);
      stopListening();
    };
  }

  /** Stops the holder's work and its heartbeat. The row stays until it is released or expires. */
  abandon(): void {
    this.stopHeartbeat();
    this.lost.abort(new LeaseLost());
  }

  async release(tx: TeamDb): Promise<void> {
    await tx.lease.deleteMany({ where: { key: this.key, token: this.token } });
  }

  /** Lets go, but keeps others out for a while: the sweeper wakes the work when that time is over. */
  async backOff(tx: TeamDb, delayMs: number): Promise<void> {
    await tx.lease.updateMany({ where: this.held, data: { token: randomUUID(), expiresAt: inMs(delayMs) } });
  }
}

/** Fences off every job of a mission, and tells them at once. */
export async function revokeLeases(tx: TeamDb, missionId: string): Promise<void> {
  await tx.lease.deleteMany({ where: { missionId } });
  await signal(tx, revocationTopic(missionId));
}
