import fc from "fast-check";
import { expect, test } from "vitest";
import { pricesOf } from "@/server/adapters/models/prices";
import { fitCall, inputTokenBound, worstCaseMicros } from "./budget";

// Its price doubles above 200,000 input tokens, and writing to the cache costs extra.
const model = { ...pricesOf({ provider: "anthropic", name: "claude-sonnet-4-5" }), maxOutputTokens: 16_384 };

test("whatever the provider then does, a call that fits costs no more than it reserved or than was free", () => {
  const share = fc.double({ min: 0, max: 1, noNaN: true });
  const check = (bound, freeMicros, [used, read, written, output]) => {
    const fit = fitCall(model, bound, { freeMicros, openCalls: 0 });
    expect(fit === "halt").toBe(worstCaseMicros(model, bound, 1024) > freeMicros);
    if (fit === "halt") return;

    const input = Math.floor(bound * used);
    const cacheReadTokens = Math.floor(input * read);
    const cacheWriteTokens = Math.floor((input - cacheReadTokens) * written);
    const inputTokens = input - cacheReadTokens - cacheWriteTokens;
    const outputTokens = Math.floor(fit.outputTokens * output);
    expect(
      model.costMicros({ inputTokens, cacheReadTokens, cacheWriteTokens, outputTokens }),
    ).toBeLessThanOrEqual(fit.micros);
    expect(fit.micros).toBeLessThanOrEqual(freeMicros);
    expect(fit.outputTokens).toBeGreaterThanOrEqual(1024);
  };
  fc.assert(fc.property(fc.nat(400_000), fc.nat(4_000_000), fc.tuple(share, share, share, share), check), {
    seed: 1,
    numRuns: 200,
  });
});

test("a call waits while others are open, and only then shrinks its output", () => {
  // 1,000 tokens written to the cache cost 3,750, which leaves 30,000 for output at 15 a token.
  expect(fitCall(model, 1000, { freeMicros: 33_750, openCalls: 1 })).toBe("wait");
  expect(fitCall(model, 1000, { freeMicros: 33_750, openCalls: 0 })).toEqual({
    outputTokens: 2000,
    micros: 33_750,
  });
});

test("the provider's count stands in for a request's prefix only while that prefix is unchanged", () => {
  const long = { role: "user", content: "word ".repeat(20_000) };
  const request = (...messages) => ({ system: "", tools: {}, messages });
  const earlier = {
    request: request(long),
    usage: { inputTokens: 100, cacheReadTokens: 20_000, cacheWriteTokens: 0, outputTokens: 50 },
  };
  const next = { role: "user", content: "Go on." };

  expect(inputTokenBound(request(long, next), earlier)).toBe(20_150 + JSON.stringify([next]).length + 1000);
  expect(inputTokenBound(request(next, long), earlier)).toBeGreaterThan(100_000);
});
