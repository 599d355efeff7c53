/** The little of PostgreSQL's wire protocol that sharing one backend takes. */

export function frame(type: string, body: Buffer = Buffer.alloc(0)): Buffer {
  const header = Buffer.alloc(5, type);
  header.writeInt32BE(body.length + 4, 1);
  return Buffer.concat([header, body]);
}

export const typeOf = (message: Buffer): string => message.toString("latin1", 0, 1);

/** Cuts a stream into messages. A client's first message has no type byte. */
export class MessageReader {
  private chunks: Buffer[] = [];
  private buffered = 0;
  private needed = 0;

  constructor(private lengthOffset: 0 | 1) {}

  read(chunk: Buffer): Buffer[] {
    this.chunks.push(chunk);
    this.buffered += chunk.length;
    // Joining only when a message is complete keeps a large one from being copied once per chunk.
    if (this.buffered < this.needed) return [];

    let rest = Buffer.concat(this.chunks);
    const messages: Buffer[] = [];
    for (;;) {
      const headerLength = this.lengthOffset + 4;
      this.needed =
        rest.length < headerLength ? headerLength : this.lengthOffset + rest.readInt32BE(this.lengthOffset);
      if (rest.length < this.needed) break;
      messages.push(rest.subarray(0, this.needed));
      rest = rest.subarray(this.needed);
      this.lengthOffset = 1;
    }
    this.chunks = [rest];
    this.buffered = rest.length;
    return messages;
  }
}

export const query = (sql: string): Buffer => frame("Q", Buffer.from(`${sql}\0`));

/** Authentication succeeded, and the backend is idle. The socket's folder is what keeps strangers out. */
export const GREETING = Buffer.concat([frame("R", Buffer.alloc(4)), frame("Z", Buffer.from("I"))]);
