import net from "node:net";
import type { PGlite } from "@electric-sql/pglite";
import { GREETING, MessageReader, query, typeOf } from "./wire";

interface Request {
  client: net.Socket;
  bytes: Buffer;
}

/** The server's side of a transaction that was dropped because its client went quiet. */
const IDLE_TRANSACTION_MS = 10_000;

/**
 * Shares PGlite's single backend between clients. They take turns by transaction, and notifications,
 * which the backend hands to whoever happens to commit, are passed to the clients that listen.
 */
class SharedBackend {
  private waiting: Request[] = [];
  private readonly listeners = new Set<net.Socket>();
  /** The client whose transaction is open. */
  private owner: net.Socket | null = null;
  private ownerTimeout?: NodeJS.Timeout;
  private draining = false;

  constructor(private readonly database: PGlite) {}

  accept(client: net.Socket): void {
    const reader = new MessageReader(0);
    let greeted = false;
    let batch: Buffer[] = [];

    client.on("data", (chunk) => {
      for (const message of reader.read(chunk)) {
        if (!greeted) {
          greeted = true;
          client.write(GREETING);
          continue;
        }
        const type = typeOf(message);
        if (type === "X") return void client.end();
        if (type === "Q" && /^\s*LISTEN\b/i.test(message.toString("utf8", 5, 25))) this.listeners.add(client);
        batch.push(message);
        // A simple query or a Sync ends a request, and only whole requests may reach the backend.
        if (type === "Q" || type === "S") {
          this.submit({ client, bytes: Buffer.concat(batch) });
          batch = [];
        }
      }
    });
    client.on("error", () => client.destroy());
    client.on("close", () => {
      this.listeners.delete(client);
      this.waiting = this.waiting.filter((request) => request.client !== client);
      if (this.owner === client) this.submit({ client, bytes: query("ROLLBACK") });
    });
  }

  private submit(request: Request): void {
    this.waiting.push(request);
    void this.drain();
  }

  private takeNext(): Request | undefined {
    const index = this.waiting.findIndex(({ client }) => this.owner === null || client === this.owner);
    return index < 0 ? undefined : this.waiting.splice(index, 1)[0];
  }

  private async drain(): Promise<void> {
    if (this.draining) return;
    this.draining = true;
    for (let request = this.takeNext(); request; request = this.takeNext()) await this.execute(request);
    this.draining = false;
  }

  private async execute({ client, bytes }: Request): Promise<void> {
    const reader = new MessageReader(1);
    const replies: Buffer[] = [];
    await this.database.execProtocolRawStream(bytes, {
      syncToFs: false,
      onRawData: (data) => replies.push(...reader.read(Buffer.from(data))),
    });

    const notifications = replies.filter((reply) => typeOf(reply) === "A");
    const status = replies.findLast((reply) => typeOf(reply) === "Z")?.toString("latin1", 5);
    this.setOwner(status === "I" ? null : client);
    if (client.writable) client.write(Buffer.concat(replies.filter((reply) => typeOf(reply) !== "A")));
    if (notifications.length > 0) {
      for (const listener of this.listeners) listener.write(Buffer.concat(notifications));
    }
  }

  private setOwner(client: net.Socket | null): void {
    this.owner = client;
    clearTimeout(this.ownerTimeout);
    // A frozen client must not hold up all the others.
    if (client) this.ownerTimeout = setTimeout(() => client.destroy(), IDLE_TRANSACTION_MS);
  }
}

export function createSocketServer(database: PGlite): net.Server {
  const backend = new SharedBackend(database);
  return net.createServer((client) => backend.accept(client));
}
