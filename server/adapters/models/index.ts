import { type FinishReason, type LanguageModelUsage, type ModelMessage, streamText } from "ai";
import { Problem } from "@/server/core/errors";
import type { Model, ModelChoice, ModelReply, ModelRequest, ReplyFlaw, Usage } from "@/server/ports/model";
import { demoModel } from "./demo-model";
import { classify, KEY_REFUSED } from "./failures";
import { pricesOf } from "./prices";
import { CONNECT, type Connection } from "./providers";

const CALL_TIMEOUT = { totalMs: 30 * 60_000, chunkMs: 10 * 60_000 };
const BREAKPOINT = { anthropic: { cacheControl: { type: "ephemeral" } } };

// The SDK would otherwise print to standard output.
globalThis.AI_SDK_LOG_WARNINGS = false;

/**
 * Marks the end of this request, which the next will read from the cache, and the end of the previous one,
 * which Anthropic would not find by itself behind a reply with many tool calls. Other providers ignore the marks.
 */
function withBreakpoints(messages: ModelMessage[]): ModelMessage[] {
  const ends = [messages.findLastIndex((message) => message.role === "assistant") - 1, messages.length - 1];
  return messages.map((message, index) =>
    ends.includes(index) ? { ...message, providerOptions: BREAKPOINT } : message,
  );
}

/** The SDK's `inputTokens` includes the cached ones, whatever the provider's own convention. */
function toUsage(usage: LanguageModelUsage): Usage | null {
  const { inputTokens, inputTokenDetails, raw } = usage;
  // Some compatible endpoints count reasoning only in the total, and bill it as output.
  const outputTokens = Math.max(usage.outputTokens ?? 0, Number(raw?.total_tokens ?? 0) - (inputTokens ?? 0));
  // No request or reply is empty, so a count of nothing is an endpoint that does not count.
  if (!inputTokens || !outputTokens) return null;
  const { cacheReadTokens = 0, cacheWriteTokens = 0 } = inputTokenDetails;
  const uncached = Math.max(0, inputTokens - cacheReadTokens - cacheWriteTokens);
  return { inputTokens: uncached, cacheReadTokens, cacheWriteTokens, outputTokens };
}

/** Providers refuse a history that holds blank text, or a call whose input is no object. */
function sendableParts(message: ModelMessage | undefined) {
  const parts = message?.role === "assistant" && typeof message.content !== "string" ? message.content : [];
  const isObject = (value: unknown) => typeof value === "object" && value !== null && !Array.isArray(value);
  return parts
    .filter((part) => part.type !== "text" || part.text.trim())
    .map((part) => (part.type === "tool-call" && !isObject(part.input) ? { ...part, input: {} } : part));
}

const FLAWS: Partial<Record<FinishReason, ReplyFlaw>> = { length: "cut", "content-filter": "refused" };

async function complete(
  connection: Connection,
  request: ModelRequest,
  options: Parameters<Model["complete"]>[1],
): Promise<ModelReply> {
  const result = streamText({
    model: connection.model,
    system: { role: "system", content: request.system, providerOptions: BREAKPOINT },
    messages: withBreakpoints(request.messages),
    tools: request.tools,
    maxOutputTokens: options.maxOutputTokens,
    providerOptions: connection.options(options.cacheKey),
    // The SDK never removes its listeners, so it gets a signal that lasts no longer than the call.
    abortSignal: AbortSignal.any([options.signal]),
    timeout: CALL_TIMEOUT,
    // Each try needs a reservation of its own, so retrying is the gateway's business.
    maxRetries: 0,
    onError: () => {},
  });
  for await (const part of result.fullStream) {
    if (part.type === "error") throw part.error;
    if (part.type === "abort") throw new Error("it took too long");
  }
  const [finishReason, rawReason] = await Promise.all([result.finishReason, result.rawFinishReason]);
  if (finishReason === "error" || (finishReason === "other" && !rawReason)) throw new Error("it ended early");
  // Calls in a refused reply are never run, and a call without its result could not be sent back.
  const parts = finishReason === "content-filter" ? [] : sendableParts((await result.response).messages[0]);
  const isEmpty = !parts.some((part) => part.type !== "reasoning");
  return {
    // An empty reply cannot be sent back either.
    message: {
      role: "assistant",
      content: isEmpty ? [...parts, { type: "text", text: "(No reply.)" }] : parts,
    },
    flaw: FLAWS[finishReason] ?? (isEmpty ? "empty" : undefined),
    usage: toUsage(await result.usage),
  };
}

export function openModel(choice: ModelChoice, key: string | null): Model {
  if (choice.provider === "demo") return demoModel;
  const connection = CONNECT[choice.provider](choice, key ?? "");
  return {
    ...pricesOf(choice),
    maxOutputTokens: connection.maxOutputTokens,

    complete: (request, options) =>
      complete(connection, request, options).catch((error) => {
        throw classify(error, key);
      }),

    async verifyKey() {
      const { url, headers } = connection.listing;
      const request = { headers, redirect: "manual", signal: AbortSignal.timeout(5_000) } as const;
      const response = await fetch(url, request).catch(() => null);
      const answer = await response?.text().catch(() => "");
      // A key may be allowed to call a model but not to list them, which OpenAI answers with "missing scopes".
      if (response?.status === 401 && !/scope|permission/i.test(answer ?? "")) {
        throw new Problem(
          "provider",
          `${KEY_REFUSED} Check that it is whole, current and for ${choice.provider}.`,
        );
      }
    },
  };
}
