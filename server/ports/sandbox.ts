export const SANDBOX_KINDS = ["bubblewrap", "landstrip"] as const;
export type SandboxKind = (typeof SANDBOX_KINDS)[number];

export interface Command {
  /** A script of any length for `sh`, which runs in the workspace. */
  script: string;
  stdin?: string | Uint8Array;
  /** Added to the sandbox's own clean environment. */
  env?: Record<string, string>;
  timeoutMs: number;
  /** Whether the allowed package registries can be reached. Nothing else ever can. */
  network?: boolean;
  /** Returns standard output as bytes, apart from `output`. Past this many, the command is ended. */
  captureBytes?: number;
}

export interface CommandResult {
  /** As a shell reports it: 128 plus the number of a signal. */
  exitCode: number;
  timedOut: boolean;
  /** Both streams as storable text. Long output keeps its start and its end. */
  output: string;
  /** Empty without `captureBytes`, and null when there were more bytes than that. */
  captured: Buffer | null;
}

/**
 * An empty workspace folder, and a `$HOME` and `$TMPDIR` outside it, which all last from one command to
 * the next. Nothing else of the host is visible, except read-only toolchains.
 */
export interface Sandbox {
  /**
   * Resolves when the script exits, and ends whatever it left running. Rejects with the reason of the
   * sandbox's signal when that fires, and with a transient `sandbox` Problem when the sandbox is gone.
   */
  run(command: Command): Promise<CommandResult>;
  destroy(): Promise<void>;
}

export interface SandboxOptions {
  /** Ends all commands. */
  signal: AbortSignal;
  /** Lets commands use the host's loopback, for a kind of sandbox that has none of its own. */
  hostLoopback: boolean;
}

export interface SandboxProvider {
  /** Runs a command in a sandbox. Resolves to null if that worked, else to the cause and the way out. */
  probe(): Promise<string | null>;
  create(options: SandboxOptions): Promise<Sandbox>;
  /** Removes what dead processes left of their sandboxes. Called by a new holder before any job runs. */
  sweep(): Promise<void>;
}
