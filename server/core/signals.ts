import { EventEmitter } from "node:events";
import pg from "pg";
import type { Logger } from "pino";
import type { TeamDb } from "./database";

const CHANNEL = "millwright";
const RECONNECT_MS = 250;

/** Wakes listeners of `topic`, in every process, when the transaction commits. */
export async function signal(tx: TeamDb, topic: string): Promise<void> {
  await tx.$executeRaw`SELECT pg_notify(${CHANNEL}, ${topic})`;
}

/** Wake-up calls over LISTEN. They carry no data: whoever wakes reads the database. */
export class Signals {
  private readonly topics = new EventEmitter().setMaxListeners(0);
  private client?: pg.Client;
  private closed = false;

  constructor(
    private readonly connection: pg.ClientConfig,
    private readonly log: Logger,
  ) {}

  async connect(): Promise<void> {
    if (this.closed) return;
    const client = new pg.Client(this.connection);
    this.client = client;
    client.on("notification", ({ payload }) => payload && this.topics.emit(payload));
    client.on("error", (error) => this.log.debug({ err: error }, "The listening connection failed"));
    client.once("end", () => setTimeout(() => this.connect(), RECONNECT_MS).unref());
    try {
      await client.connect();
      await client.query(`LISTEN ${CHANNEL}`);
    } catch {
      return client.end();
    }
    // Anything may have happened while nobody listened.
    for (const topic of this.topics.eventNames()) this.topics.emit(topic);
  }

  on(topic: string, listener: () => void): () => void {
    this.topics.on(topic, listener);
    return () => this.topics.off(topic, listener);
  }

  /**
   * Yields at once, and again after each wake-up. One that arrives while the caller works is kept,
   * so nothing falls between reading the database and waiting. Throws when `abort` fires.
   */
  async *wakeUps(topic: string, abort: AbortSignal): AsyncGenerator<void> {
    let wake = () => {};
    const stopListening = this.on(topic, () => wake());
    const onAbort = () => wake();
    abort.addEventListener("abort", onAbort);
    try {
      for (;;) {
        abort.throwIfAborted();
        const woken = new Promise<void>((resolve) => {
          wake = resolve;
        });
        yield;
        await woken;
      }
    } finally {
      stopListening();
      abort.removeEventListener("abort", onAbort);
    }
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.client?.end();
  }
}
