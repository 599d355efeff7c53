import { setTimeout as sleep } from "node:timers/promises";
import type { TeamDb } from "@/server/core/database";
import { Problem } from "@/server/core/errors";
import type { Scope } from "@/server/core/scope";
import { fitCall, inputTokenBound, MIN_OUTPUT_TOKENS, worstCaseMicros } from "@/server/engine/budget";
import { formatUsd } from "@/server/engine/text";
import {
  isModelFailure,
  type Model,
  type ModelReply,
  type ModelRequest,
  type Usage,
} from "@/server/ports/model";
import { budgetTopic, type Reservation, settle, totalsOf } from "./entries";

/** A busy provider is waited for far longer than one that cannot be reached, whose address may be wrong. */
const PATIENCE_MS = { busy: 60 * 60_000, unreachable: 45_000 };
const MAX_DELAY_MS = 60_000;
/** Calls that broke off are paid for at their reservation, so few of them are risked. */
const MAX_BILLED_FAILURES = 3;

/** The job on whose behalf calls are made. `Locked` is its view of the mission inside a transaction. */
export interface Spender<Locked extends { tx: TeamDb; mission: { budgetMicros: bigint } }> {
  scope: Scope;
  missionId: string;
  taskId: string;
  signal: AbortSignal;
  /** A transaction under the mission's lock, which fails if the job has lost its lease. */
  commit<T>(work: (locked: Locked) => Promise<T>): Promise<T>;
  /** Tells people why nothing seems to happen. */
  announceWait(reason: string): Promise<void>;
}

export const costOf = (model: Model, { usage }: ModelReply) =>
  usage ? { micros: model.costMicros(usage), usage } : undefined;

export const costOfFailure = (error: unknown) =>
  isModelFailure(error) && !error.mayBeBilled ? { micros: 0 } : undefined;

/** The only way from a mission to a model: each call reserves its worst case first, and settles after. */
export class Gateway<Locked extends { tx: TeamDb; mission: { budgetMicros: bigint } }> {
  private earlier?: { request: ModelRequest; usage: Usage } | undefined;

  constructor(
    private readonly spender: Spender<Locked>,
    private readonly model: Model,
    private readonly modelName: string,
  ) {}

  /** `save` runs in the transaction that settles the call, so a reply that was paid for is never asked for again. */
  async call<Saved>(request: ModelRequest, save: (locked: Locked, reply: ModelReply) => Promise<Saved>) {
    let waitedMs = 0;
    let billedFailures = 0;
    for (let tries = 0; ; tries++) {
      try {
        return await this.callOnce(request, save);
      } catch (error) {
        this.spender.signal.throwIfAborted();
        if (!isModelFailure(error) || error.kind === "too_long") throw error;
        if (error.mayBeBilled) billedFailures++;
        const backOffMs = Math.min(MAX_DELAY_MS, 1000 * 2 ** tries) * (0.75 + Math.random() / 2);
        const delayMs = error.retryAfterMs ?? backOffMs;
        // Even a provider that keeps saying "at once" uses up our patience.
        waitedMs += Math.max(delayMs, backOffMs);
        if (
          error.kind === "refused" ||
          waitedMs > PATIENCE_MS[error.kind] ||
          billedFailures >= MAX_BILLED_FAILURES
        ) {
          throw new Problem("provider", error.message);
        }
        await this.spender.announceWait(`${error.message} Trying again in ${Math.ceil(delayMs / 1000)} s.`);
        await sleep(delayMs, undefined, { signal: this.spender.signal });
      }
    }
  }

  private async callOnce<Saved>(
    request: ModelRequest,
    save: (locked: Locked, reply: ModelReply) => Promise<Saved>,
  ) {
    const { scope, signal, taskId } = this.spender;
    const { reservation, maxOutputTokens } = await this.reserve(inputTokenBound(request, this.earlier));
    let reply: ModelReply | undefined;
    try {
      const received = await this.model.complete(request, { maxOutputTokens, signal, cacheKey: taskId });
      reply = received;
      this.earlier = received.usage ? { request, usage: received.usage } : undefined;
      return await this.spender.commit(async (locked) => {
        await settle(locked.tx, reservation, costOf(this.model, received));
        return save(locked, received);
      });
    } catch (error) {
      // What was spent is a fact, whether or not the lease is still ours.
      const cost = reply ? costOf(this.model, reply) : costOfFailure(error);
      await scope.transaction((tx) => settle(tx, reservation, cost));
      throw error;
    }
  }

  private async reserve(inputTokens: number): Promise<{ reservation: Reservation; maxOutputTokens: number }> {
    const { scope, missionId, taskId, signal } = this.spender;
    for await (const _ of scope.runtime.signals.wakeUps(budgetTopic(missionId), signal)) {
      const reserved = await this.spender.commit(async ({ tx, mission }) => {
        const { spentMicros, reservedMicros, openCalls } = await totalsOf(tx, missionId);
        const freeMicros = Number(mission.budgetMicros) - spentMicros - reservedMicros;
        const fit = fitCall(this.model, inputTokens, { freeMicros, openCalls });
        if (fit === "wait") return null;
        if (fit === "halt") throw this.budgetReached(inputTokens, freeMicros);
        const reservation = await tx.ledgerEntry.create({
          data: {
            teamId: scope.teamId,
            missionId,
            taskId,
            model: this.modelName,
            reservedMicros: fit.micros,
          },
        });
        return { reservation, maxOutputTokens: fit.outputTokens };
      });
      if (reserved) return reserved;
    }
    throw new Error("Wake-ups end only by throwing.");
  }

  private budgetReached(inputTokens: number, freeMicros: number): Problem {
    const needed = formatUsd(worstCaseMicros(this.model, inputTokens, MIN_OUTPUT_TOKENS));
    const left = formatUsd(Math.max(0, freeMicros));
    return new Problem("budget", `The next call could cost ${needed}, and ${left} of the budget is left.`);
  }
}
