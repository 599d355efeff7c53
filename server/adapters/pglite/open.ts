import fs from "node:fs";
import path from "node:path";
import { PGlite } from "@electric-sql/pglite";

const DURABLE = ["-c", "fsync=on", "-c", "wal_sync_method=fsync"];

interface NodeFileSystem {
  stream_ops: { fsync?(stream: { nfd?: number; node: unknown }): number };
  realPath(node: unknown): string;
}

function fsyncPath(file: string): void {
  const descriptor = fs.openSync(file, "r");
  fs.fsyncSync(descriptor);
  fs.closeSync(descriptor);
}

/** PGlite's file system ignores fsync, so a power cut could lose commits that it had acknowledged. */
function honourFsync(database: PGlite): void {
  const { NODEFS } = database.Module as unknown as { NODEFS: NodeFileSystem };
  NODEFS.stream_ops.fsync = (stream) => {
    // Folders are opened without a descriptor of the host.
    if (stream.nfd === undefined) fsyncPath(NODEFS.realPath(stream.node));
    else fs.fsyncSync(stream.nfd);
    return 0;
  };
}

/** Makes an empty database. The build keeps one as a template, since this takes seconds. */
export async function createEmptyDatabase(folder: string): Promise<void> {
  const database = await PGlite.create(folder);
  await database.close();
}

/** The folder appears whole or not at all, so a kill during the first start leaves nothing broken. */
function copyTemplate(template: string, folder: string): void {
  const draft = `${folder}.new`;
  fs.rmSync(draft, { recursive: true, force: true });
  fs.cpSync(template, draft, { recursive: true });
  fs.chmodSync(draft, 0o700);
  for (const entry of fs.readdirSync(draft, { recursive: true, encoding: "utf8" })) {
    fsyncPath(path.join(draft, entry));
  }
  fs.renameSync(draft, folder);
  fsyncPath(path.dirname(folder));
}

/** The caller must hold the folder's lock: two processes on one folder would both open it and lose data. */
export async function openDurably(folder: string, template: string): Promise<PGlite> {
  if (!fs.existsSync(folder)) copyTemplate(template, folder);
  const startParams = [...PGlite.defaultStartParams.filter((parameter) => parameter !== "-F"), ...DURABLE];
  const database = await PGlite.create(folder, { startParams });
  honourFsync(database);
  return database;
}
