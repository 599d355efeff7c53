import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import type { LanguageModelV3, SharedV3ProviderOptions } from "@ai-sdk/provider";
import type { ModelChoice, PROVIDERS } from "@/server/ports/model";

export interface Connection {
  model: LanguageModelV3;
  maxOutputTokens: number;
  options(cacheKey: string): SharedV3ProviderOptions;
  /** The free request that lists models, which shows whether the key is accepted. */
  listing: { url: string; headers: Record<string, string> };
}

// Address and key are always passed, so that the SDKs never fall back on this process's environment.
export const CONNECT: Record<
  (typeof PROVIDERS)[number],
  (choice: ModelChoice, apiKey: string) => Connection
> = {
  anthropic({ name, baseUrl = "https://api.anthropic.com" }, apiKey) {
    // Anthropic's own tools take the address without /v1, and the AI SDK takes it with.
    const baseURL = baseUrl.endsWith("/v1") ? baseUrl : `${baseUrl}/v1`;
    return {
      model: createAnthropic({ baseURL, apiKey })(name),
      maxOutputTokens: 16_384,
      options: () => ({}),
      listing: {
        url: `${baseURL}/models`,
        headers: { "x-api-key": apiKey, "anthropic-version": "2023-06-01" },
      },
    };
  },

  openai({ name, baseUrl: baseURL = "https://api.openai.com/v1" }, apiKey) {
    return {
      model: createOpenAI({ baseURL, apiKey }).responses(name),
      maxOutputTokens: 16_384,
      // The conversation is ours to keep: it must resume without anything stored at the provider.
      options: (promptCacheKey) => ({ openai: { store: false, promptCacheKey } }),
      listing: { url: `${baseURL}/models`, headers: { authorization: `Bearer ${apiKey}` } },
    };
  },

  "openai-compatible"({ name, baseUrl: baseURL = "" }, apiKey) {
    return {
      model: createOpenAICompatible({ name: "compatible", baseURL, apiKey, includeUsage: true })(name),
      maxOutputTokens: 8_192,
      options: () => ({}),
      listing: {
        url: `${baseURL}/models`,
        headers: { ...(apiKey && { authorization: `Bearer ${apiKey}` }) },
      },
    };
  },
};
