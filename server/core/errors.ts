/** What a request did wrong. */
type Refusal = "invalid" | "not_found" | "conflict" | "forbidden" | "unauthenticated";

/** What stands in the way of work. A task that meets one waits, and goes on when the mission resumes. */
export const OBSTACLES = ["budget", "provider", "sandbox", "repository", "setup"] as const;
export type Obstacle = (typeof OBSTACLES)[number];

/** A failure that a person can act on. Its message names the cause and the way out, and is safe to show. */
export class Problem extends Error {
  override readonly name = "Problem";
  /** True when trying again later may succeed with nobody's help. */
  readonly transient: boolean;

  constructor(
    readonly kind: Refusal | Obstacle,
    message: string,
    options: { transient?: boolean; cause?: unknown } = {},
  ) {
    super(message, { cause: options.cause });
    this.transient = options.transient ?? false;
  }
}

/** By name, since Next evaluates this module once per bundle and `instanceof` would miss the other copies. */
export function isProblem(error: unknown): error is Problem {
  return error instanceof Error && error.name === "Problem";
}

export function found<T>(value: T | null | undefined, what: string): T {
  if (value === null || value === undefined) throw new Problem("not_found", `No such ${what}.`);
  return value;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
