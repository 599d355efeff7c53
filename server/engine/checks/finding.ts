/** What a check or the guard objects to. One that blocks goes back to the agent; one that asks, to a person. */
export interface Finding {
  rule: string;
  effect: "blocks" | "asks";
  /** One sentence, for lists and for the shell. */
  headline: string;
  detail?: string;
}
