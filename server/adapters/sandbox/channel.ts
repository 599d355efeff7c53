import { execFile } from "node:child_process";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { promisify } from "node:util";
import { LAUNCHER_ENV, type SandboxFolder } from "./folder";

const PIPES = ["output", "captured"] as const;
type Pipe = (typeof PIPES)[number];

/**
 * A folder under `control` with the files of one running command. Its output comes through named pipes,
 * because the pipes that Node gives a child are sockets, which cannot be opened as /dev/stdout.
 */
export class Channel {
  private constructor(
    private readonly folder: SandboxFolder,
    /** Relative to `control`. */
    readonly name: string,
  ) {}

  static async create(folder: SandboxFolder, name: string): Promise<Channel> {
    const channel = new Channel(folder, name);
    folder.makeFolder(channel.pathOf("."));
    await promisify(execFile)("mkfifo", ["-m", "600", ...channel.pipes], { env: LAUNCHER_ENV });
    for (const pipe of channel.pipes) folder.handOver(pipe);
    return channel;
  }

  get pipes(): string[] {
    return PIPES.map((pipe) => this.pathOf(pipe));
  }

  pathOf(file: string): string {
    return path.join(this.folder.layout.control, this.name, file);
  }

  write(file: string, content: string): string {
    // Overwriting would make ext4 flush the file to disk.
    fs.rmSync(this.pathOf(file), { force: true });
    this.folder.write(this.pathOf(file), content);
    return this.pathOf(file);
  }

  async writeInput(content: string | Uint8Array): Promise<void> {
    await fs.promises.writeFile(this.pathOf("input"), content);
    this.folder.handOver(this.pathOf("input"));
  }

  removeInput(): Promise<void> {
    return fs.promises.rm(this.pathOf("input"), { force: true });
  }

  /** The caller closes `writer` once the child has it. */
  openPipe(pipe: Pipe): { reader: net.Socket; writer: number } {
    const { O_RDONLY, O_WRONLY, O_NONBLOCK, O_NOFOLLOW } = fs.constants;
    const fd = fs.openSync(this.pathOf(pipe), O_RDONLY | O_NONBLOCK | O_NOFOLLOW);
    const writer = fs.openSync(this.pathOf(pipe), O_WRONLY | O_NOFOLLOW);
    return { reader: new net.Socket({ fd, readable: true, writable: false }), writer };
  }
}
