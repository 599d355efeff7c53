import { Problem } from "@/server/core/errors";
import type { Scope } from "@/server/core/scope";
import { inputTokenBound, worstCaseMicros } from "@/server/engine/budget";
import { isModelFailure, type Model, type ModelRequest } from "@/server/ports/model";
import { settle } from "./entries";
import { costOf, costOfFailure } from "./gateway";

const REQUEST: ModelRequest = {
  system: "You answer in one word.",
  messages: [{ role: "user", content: "Say ready." }],
  tools: {},
};
/** The least that OpenAI accepts. */
const OUTPUT_TOKENS = 16;
export const TEST_CALL_TIMEOUT_MS = 60_000;

/** One small real call, which shows that key, address and model name all work. Returns what it cost. */
export async function makeTestCall(scope: Scope, model: Model, modelName: string): Promise<number> {
  const reservedMicros = worstCaseMicros(model, inputTokenBound(REQUEST), OUTPUT_TOKENS);
  const reservation = await scope.transaction((tx) =>
    tx.ledgerEntry.create({ data: { teamId: scope.teamId, model: modelName, reservedMicros } }),
  );
  try {
    const signal = AbortSignal.timeout(TEST_CALL_TIMEOUT_MS);
    const cost = costOf(
      model,
      await model.complete(REQUEST, { maxOutputTokens: OUTPUT_TOKENS, signal, cacheKey: "test" }),
    );
    await scope.transaction((tx) => settle(tx, reservation, cost));
    return cost?.micros ?? reservedMicros;
  } catch (error) {
    await scope.transaction((tx) => settle(tx, reservation, costOfFailure(error)));
    throw isModelFailure(error) ? new Problem("provider", error.message) : error;
  }
}
