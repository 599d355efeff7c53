import type { Model, ModelRequest, Usage } from "@/server/ports/model";

export const MIN_OUTPUT_TOKENS = 1024;
/** What providers add around a request: role markers, and their own instructions for tools. */
const FRAMING_TOKENS = 1000;
const NO_USAGE: Usage = { inputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0, outputTokens: 0 };

type Priced = Pick<Model, "costMicros" | "maxOutputTokens">;

export const byteLength = (value: unknown) => Buffer.byteLength(JSON.stringify(value));

/**
 * A number of input tokens that the request cannot exceed, since no token is shorter than a byte.
 * For a request that extends an earlier one, what the provider counted then stands in for that part.
 */
export function inputTokenBound(
  request: ModelRequest,
  earlier?: { request: ModelRequest; usage: Usage },
): number {
  if (!earlier?.request.messages.every((message, index) => message === request.messages[index])) {
    return byteLength(request) + FRAMING_TOKENS;
  }
  const counted = Object.values(earlier.usage).reduce((sum, tokens) => sum + tokens);
  return counted + byteLength(request.messages.slice(earlier.request.messages.length)) + FRAMING_TOKENS;
}

export function worstCaseMicros(model: Priced, inputTokens: number, outputTokens: number): number {
  return Math.max(
    model.costMicros({ ...NO_USAGE, inputTokens, outputTokens }),
    model.costMicros({ ...NO_USAGE, cacheWriteTokens: inputTokens, outputTokens }),
  );
}

export type Fit = { outputTokens: number; micros: number } | "wait" | "halt";

/** Whether a call may start. `freeMicros` is the budget less all that is settled or reserved. */
export function fitCall(
  model: Priced,
  inputTokens: number,
  ledger: { freeMicros: number; openCalls: number },
): Fit {
  const costOf = (outputTokens: number) => worstCaseMicros(model, inputTokens, outputTokens);
  const fits = (outputTokens: number) => costOf(outputTokens) <= ledger.freeMicros;

  let outputTokens = model.maxOutputTokens;
  if (!fits(outputTokens)) {
    // Open calls nearly always settle for less than they reserved.
    if (ledger.openCalls > 0) return "wait";
    if (!fits(MIN_OUTPUT_TOKENS)) return "halt";
    let tooMany = outputTokens;
    outputTokens = MIN_OUTPUT_TOKENS;
    while (tooMany - outputTokens > 1) {
      const middle = (outputTokens + tooMany) >> 1;
      if (fits(middle)) outputTokens = middle;
      else tooMany = middle;
    }
  }
  return { outputTokens, micros: costOf(outputTokens) };
}
