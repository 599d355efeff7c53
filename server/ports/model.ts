import type { AssistantModelMessage, ModelMessage, ToolSet } from "ai";

export const PROVIDERS = ["anthropic", "openai", "openai-compatible"] as const;

export interface ModelChoice {
  /** `demo` is the scripted model of the demo, which no input can name. */
  provider: (typeof PROVIDERS)[number] | "demo";
  name: string;
  baseUrl?: string | undefined;
  /** US dollars per million tokens, in place of the price table's. */
  price?: { input: number; output: number } | undefined;
}

/** Four disjoint classes, so that each token is priced once. */
export interface Usage {
  inputTokens: number;
  cacheReadTokens: number;
  cacheWriteTokens: number;
  outputTokens: number;
}

export interface ModelRequest {
  system: string;
  messages: ModelMessage[];
  tools: ToolSet;
}

/** The output limit ended the reply, or the provider's filter did, or it said nothing. */
export type ReplyFlaw = "cut" | "refused" | "empty";

export interface ModelReply {
  message: AssistantModelMessage;
  flaw?: ReplyFlaw | undefined;
  /** Null when the provider reported none. */
  usage: Usage | null;
}

export class ModelFailure extends Error {
  override readonly name = "ModelFailure";

  constructor(
    /** `busy` is a rate limit or an overload. `refused` will not change until a person acts. */
    readonly kind: "busy" | "unreachable" | "too_long" | "refused",
    message: string,
    /** False when the provider certainly did no work. */
    readonly mayBeBilled: boolean,
    readonly retryAfterMs?: number,
  ) {
    super(message);
  }
}

/** By name, since Next evaluates this module once per bundle and `instanceof` would miss the other copies. */
export const isModelFailure = (error: unknown): error is ModelFailure =>
  error instanceof Error && error.name === "ModelFailure";

export interface Model {
  readonly contextTokens: number;
  readonly maxOutputTokens: number;
  /** One call, never retried. Throws a ModelFailure. */
  complete(
    request: ModelRequest,
    options: { maxOutputTokens: number; cacheKey: string; signal: AbortSignal },
  ): Promise<ModelReply>;
  costMicros(usage: Usage): number;
  /** Asks the provider, free of charge, about the key. Throws a `provider` Problem only if it is refused. */
  verifyKey(): Promise<void>;
}

/** Throws an `invalid` Problem for a model whose price is unknown. */
export type ModelFactory = (choice: ModelChoice, key: string | null) => Model;
