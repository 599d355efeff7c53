import { setTimeout as sleep } from "node:timers/promises";
import type { ModelMessage } from "ai";
import { type Model, ModelFailure } from "@/server/ports/model";
import { DEMO_SCRIPT } from "./demo-script";

/** Long enough for a person to follow the steps as they happen. */
const PACE_MS = 700;

function headingOf([prompt]: ModelMessage[]): string {
  return typeof prompt?.content === "string" ? (prompt.content.split("\n")[0] ?? "") : "";
}

/** Plays the demo's script. Only its replies are scripted: tools, checks and landings are real. */
export const demoModel: Model = {
  contextTokens: 128_000,
  maxOutputTokens: 8_192,
  costMicros: () => 0,
  verifyKey: async () => {},

  async complete({ messages }, { signal }) {
    const turn = messages.filter((message) => message.role === "assistant").length;
    const step = DEMO_SCRIPT[headingOf(messages)]?.[turn];
    if (!step) {
      const message = "The demo's script has no answer to this. Start a new demo, or connect a model.";
      throw new ModelFailure("refused", message, false);
    }
    await sleep(PACE_MS, undefined, { signal });
    const calls = (step.calls ?? []).map(([toolName, input], index) => {
      return { type: "tool-call", toolCallId: `demo-${turn}-${index}`, toolName, input } as const;
    });
    // No tokens were used, and none are made up.
    return {
      message: { role: "assistant", content: [{ type: "text", text: step.say }, ...calls] },

      usage: null,
    };
  },
};
