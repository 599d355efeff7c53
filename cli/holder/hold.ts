import { startEmbeddedDatabase } from "@/server/adapters/pglite/start";
import type { Config } from "@/server/core/config";
import { prepareDataFolder, tryLockFile } from "@/server/core/data-folder";
import type { Runtime } from "@/server/core/scope";
import { optimiseOnlyHotWasm } from "@/server/core/wasm-tiering";

export interface Holding {
  runtime: Runtime;
  release(): Promise<void>;
}

/** Becomes the data folder's one holder, with its database running and migrated. Null if it has a holder. */
export async function holdDataFolder(config: Config): Promise<Holding | null> {
  prepareDataFolder(config);
  const unlock = tryLockFile(config.dataDir, "holder.lock");
  if (!unlock) return null;

  optimiseOnlyHotWasm();
  // The server's code loads while the database starts.
  const [database, { createRuntime }] = await Promise.all([
    startEmbeddedDatabase(config),
    import("@/server/runtime"),
  ]);
  try {
    const runtime = await createRuntime(config, { migrate: true });
    // Holding the lock proves that all earlier workers are dead, so nothing has to wait for their leases to expire.
    await runtime.database.lease.deleteMany();
    await Promise.all(Object.values(runtime.sandboxes).map((provider) => provider.sweep()));
    return {
      runtime,
      async release() {
        await runtime.close();
        await database.stop();
        unlock();
      },
    };
  } catch (error) {
    await database.stop();
    throw error;
  }
}
