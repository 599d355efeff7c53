import { fork } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import pg from "pg";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { loadConfig } from "@/server/core/config";
import { prepareDataFolder, tryLockFile } from "@/server/core/data-folder";
import { migrate } from "@/server/core/migrate";
import { processesWith } from "@/test/processes";
import { INSTALL_DIR } from "@/test/product";
import { removeTemporaryFolders, temporaryFolder } from "@/test/repository";
import { embeddedConnection } from "./connection";
import { openDurably } from "./open";
import { startEmbeddedDatabase } from "./start";

const TEMPLATE = path.join(INSTALL_DIR, "dist", "empty-database");
const config = loadConfig(INSTALL_DIR, { MILLWRIGHT_DATA: temporaryFolder() });
let database: Awaited<ReturnType<typeof startEmbeddedDatabase>>;

beforeAll(async () => {
  prepareDataFolder(config);
  database = await startEmbeddedDatabase(config);
});
afterAll(async () => {
  await database.stop();
  removeTemporaryFolders();
});

async function connect() {
  const client = new pg.Client(embeddedConnection(config)).on("error", () => {});
  await client.connect();
  onTestFinished(() => client.end());
  return client;
}

test("each commit reaches the disk before it is acknowledged", async () => {
  const own = await openDurably(path.join(temporaryFolder(), "database"), TEMPLATE);
  await own.exec("CREATE TABLE notes (n int)");
  const fsync = vi.spyOn(fs, "fsyncSync");
  for (const n of [1, 2, 3]) {
    fsync.mockClear();
    await own.query("INSERT INTO notes VALUES ($1)", [n]);
    expect(fsync).toHaveBeenCalled();
  }
  fsync.mockRestore();
  await own.close();
});

test("the folder is locked while it is open, and a second process does not serve it", async () => {
  expect(tryLockFile(config.dataDir, "database.lock")).toBeNull();

  const folder = temporaryFolder();
  const unlock = tryLockFile(folder, "database.lock");
  const second = fork(path.join(INSTALL_DIR, "dist", "database.js"), [
    folder,
    path.join(folder, "socket"),
    TEMPLATE,
  ]);
  const ready = once(second, "message");
  await new Promise((resolve) => setTimeout(resolve, 2_000));
  expect(fs.readdirSync(folder)).toEqual(["database.lock"]);
  unlock();
  await ready;
  second.disconnect();
  await once(second, "exit");
});

test("clients see nothing of each other's open transactions, and one that vanishes is rolled back", async () => {
  const [first, second] = [await connect(), await connect()];
  await first.query("CREATE TABLE turns (n int)");
  await first.query("BEGIN; INSERT INTO turns VALUES (1)");
  const seen = second.query("SELECT * FROM turns");
  await expect(first.query("SELECT nonsense")).rejects.toThrow("nonsense");
  first.connection.stream.destroy();
  expect((await seen).rows).toEqual([]);
});

test("a notification reaches a listener on another connection, and large values pass whole", async () => {
  const [listener, sender] = [await connect(), await connect()];
  await listener.query("LISTEN news");
  const heard = once(listener, "notification");
  const large = Buffer.alloc(20_000_000, "abc");
  const { rows } = await sender.query("SELECT pg_notify('news', 'hello'), $1::bytea AS large", [large]);
  expect(rows[0].large.equals(large)).toBe(true);
  expect((await heard)[0].payload).toBe("hello");
});

test("after kill -9 it starts again with every acknowledged commit", async () => {
  const client = await connect();
  await client.query("CREATE TABLE kept (n int)");
  for (let n = 0; n < 50; n++) await client.query("INSERT INTO kept VALUES ($1)", [n]);
  process.kill(processesWith(`database.js ${config.dataDir} `)[0], "SIGKILL");
  await once(client, "error");

  await expect
    .poll(async () => (await (await connect()).query("SELECT count(*)::int FROM kept")).rows)
    .toEqual([{ count: 50 }]);
});

test("migrations apply once, and data from a newer version is refused", async () => {
  const pool = new pg.Pool(embeddedConnection(config));
  onTestFinished(() => pool.end());
  await migrate(pool, INSTALL_DIR);
  await migrate(pool, INSTALL_DIR);
  await pool.query(
    "INSERT INTO _prisma_migrations (id, checksum, migration_name) VALUES ('x', 'x', '9999_later')",
  );
  await expect(migrate(pool, INSTALL_DIR)).rejects.toThrow("A newer Millwright");
});
