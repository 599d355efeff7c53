import { calcPrice, type PriceOptions } from "@pydantic/genai-prices";
import { Problem } from "@/server/core/errors";
import type { ModelChoice, Usage } from "@/server/ports/model";

const ASSUMED_CONTEXT_TOKENS = 128_000;
/** Anthropic bills a write to its five-minute cache at this multiple of the input price. */
const ANTHROPIC_CACHE_WRITE = 1.25;

/** Rounds up, but not for the noise of floating point. */
const toWholeMicros = (micros: number) => Math.max(0, Math.ceil(micros - 1e-6));

/** The same model costs differently from host to host, so a compatible endpoint is priced by its address. */
function lookUp({ provider, name, baseUrl }: ModelChoice, usage: Record<string, number>) {
  const where: PriceOptions =
    provider === "openai-compatible" ? { providerApiUrl: baseUrl } : { providerId: provider };
  return calcPrice(usage, name, where);
}

function tableCost(choice: ModelChoice, usage: Usage): number | null {
  const price = lookUp(choice, {
    // The table counts cached tokens as part of the input.
    input_tokens: usage.inputTokens + usage.cacheReadTokens + usage.cacheWriteTokens,
    cache_read_tokens: usage.cacheReadTokens,
    cache_write_tokens: usage.cacheWriteTokens,
    output_tokens: usage.outputTokens,
  });
  return price && price.total_price * 1e6;
}

function statedCost({ provider, price }: ModelChoice, usage: Usage): number | null {
  if (!price) return null;
  // A stated price says nothing of a discount for cached tokens, so none is assumed.
  const cacheWrites = usage.cacheWriteTokens * (provider === "anthropic" ? ANTHROPIC_CACHE_WRITE : 1);
  return (
    (usage.inputTokens + usage.cacheReadTokens + cacheWrites) * price.input +
    usage.outputTokens * price.output
  );
}

export function pricesOf(choice: ModelChoice) {
  function costMicros(usage: Usage): number {
    const micros = statedCost(choice, usage) ?? tableCost(choice, usage);
    if (micros !== null) return toWholeMicros(micros);
    throw new Problem(
      "invalid",
      `The price of ${choice.name} is unknown, so no budget could hold. Check the name, or give its price per ` +
        "million input and output tokens (in the shell, --price IN,OUT; 0,0 for a model that is free).",
    );
  }

  costMicros({ inputTokens: 1, cacheReadTokens: 0, cacheWriteTokens: 0, outputTokens: 1 });
  const contextTokens = lookUp(choice, {})?.model.context_window ?? ASSUMED_CONTEXT_TOKENS;
  return { costMicros, contextTokens };
}
