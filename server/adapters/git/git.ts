import { execa } from "execa";

const TIMEOUT_MS = 10 * 60_000;
const MAX_OUTPUT_BYTES = 1024 ** 3;

/** Work inside a mirror sees no configuration of the host, so it gives the same result on every machine. */
const ISOLATED = {
  PATH: process.env.PATH,
  LC_ALL: "C",
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_LITERAL_PATHSPECS: "1",
  GIT_AUTHOR_NAME: "Millwright",
  GIT_AUTHOR_EMAIL: "millwright@localhost",
  GIT_COMMITTER_NAME: "Millwright",
  GIT_COMMITTER_EMAIL: "millwright@localhost",
};

export interface GitOptions {
  input?: string | Uint8Array;
  env?: Record<string, string | undefined>;
  maxBytes?: number;
  timeoutMs?: number;
  signal?: AbortSignal | undefined;
}

export interface GitResult {
  ok: boolean;
  exitCode: number | undefined;
  timedOut: boolean;
  overflowed: boolean;
  stdout: Buffer;
  stderr: string;
}

const asBuffer = (bytes: Uint8Array | undefined) =>
  bytes ? Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength) : Buffer.alloc(0);

/** Runs git in one bare repository that the server owns. */
export class Git {
  constructor(readonly dir: string) {}

  async attempt(args: string[], options: GitOptions = {}): Promise<GitResult> {
    const result = await execa("git", ["--git-dir", this.dir, ...args], {
      cwd: "/",
      extendEnv: false,
      env: options.env ?? ISOLATED,
      input: options.input ?? "",
      encoding: "buffer",
      stripFinalNewline: false,
      maxBuffer: options.maxBytes ?? MAX_OUTPUT_BYTES,
      timeout: options.timeoutMs ?? TIMEOUT_MS,
      // In its own session git cannot prompt, and a kill of ours cannot leave its lock files in a user's repository.
      detached: true,
      cancelSignal: options.signal,
      reject: false,
    });
    return {
      ok: !result.failed,
      exitCode: result.exitCode,
      timedOut: result.timedOut,
      overflowed: result.isMaxBuffer,
      stdout: asBuffer(result.stdout),
      stderr: asBuffer(result.stderr).toString().trim() || (result.originalMessage ?? ""),
    };
  }

  async bytes(args: string[], options?: GitOptions): Promise<Buffer> {
    const result = await this.attempt(args, options);
    if (!result.ok) throw new Error(`git ${args[0]} failed: ${result.stderr}`);
    return result.stdout;
  }

  async text(args: string[], options?: GitOptions): Promise<string> {
    return (await this.bytes(args, options)).toString().trim();
  }

  stream(args: string[], input: Uint8Array | string = "") {
    const options = { extendEnv: false, env: ISOLATED, input, buffer: false, timeout: TIMEOUT_MS };
    return execa("git", ["--git-dir", this.dir, ...args], options).readable();
  }
}

export const isolatedWith = (env: Record<string, string>) => ({ ...ISOLATED, ...env });

/** The fields of output that `-z` separated. */
export const fields = (output: Buffer): string[] => output.toString().split("\0").slice(0, -1);
