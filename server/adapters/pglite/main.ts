// The embedded database's process. It runs apart from its clients because PGlite blocks the event loop.
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { waitForLockSync } from "fs-native-extensions";
import { optimiseOnlyHotWasm } from "@/server/core/wasm-tiering";
import { openDurably } from "./open";
import { createSocketServer } from "./socket-server";

const [dataDir, socketPath, template] = process.argv.slice(2) as [string, string, string];

// Ctrl-C reaches the whole process group, but the holder needs its database until it has stopped.
process.on("SIGINT", () => {});
process.on("SIGTERM", () => {});

// The database of a holder that was just killed may still be closing.
waitForLockSync(fs.openSync(path.join(dataDir, "database.lock"), "a+", 0o600));

optimiseOnlyHotWasm();
const database = await openDurably(path.join(dataDir, "database"), template);
fs.rmSync(socketPath, { force: true });
const server = createSocketServer(database).listen(socketPath);
await once(server, "listening");

if (process.connected) {
  const holderGone = once(process, "disconnect");
  process.send?.("ready", () => {});
  await holderGone;
}
server.close();
await database.close();
process.exit(0);
