import type { Base, Repository } from "@/server/ports/repository";
import type { Sandbox } from "@/server/ports/sandbox";
import { Workspace } from "../workspace";
import type { Commands } from "./commands";
import { type CheckObserver, hasFailed, runCommands } from "./run";

const FILE_TIMEOUT_MS = 60_000;

interface Site {
  repository: Repository;
  withSandbox<T>(work: (sandbox: Sandbox) => Promise<T>): Promise<T>;
}

async function modifiedPaths(sandbox: Sandbox): Promise<string[]> {
  const script = "git diff -z --name-only --no-renames --no-ext-diff HEAD";
  const { captured } = await sandbox.run({
    script,
    timeoutMs: FILE_TIMEOUT_MS,
    captureBytes: 16 * 1024 * 1024,
  });
  return captured?.toString().split("\0") ?? [];
}

/**
 * Runs commands on a commit, in a sandbox of their own. `overlay` replaces some of its files first.
 * `rewritten` are the files that were no longer the commit's when the checks began.
 */
export function runOnCommit(
  site: Site,
  commit: Base,
  { setup, checks }: Commands,
  observer: CheckObserver,
  overlay = new Map<string, string>(),
) {
  return site.withSandbox(async (sandbox) => {
    await Workspace.checkOut(sandbox, site.repository, commit);
    for (const [path, stdin] of overlay) {
      const script = 'rm -f "./$FILE" && cat > "./$FILE" && chmod +x "./$FILE"';
      await sandbox.run({ script, env: { FILE: path }, stdin, timeoutMs: FILE_TIMEOUT_MS });
    }
    const results = await runCommands(sandbox, { setup, checks: [] }, observer);
    if (results.some(hasFailed)) return { results, rewritten: [] };

    const rewritten = setup.length > 0 ? await modifiedPaths(sandbox) : [];
    return {
      results: [...results, ...(await runCommands(sandbox, { setup: [], checks }, observer))],
      rewritten,
    };
  });
}
