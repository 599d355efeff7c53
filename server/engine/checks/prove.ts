import { type Base, EMPTY_TREE, type Repository } from "@/server/ports/repository";
import type { Sandbox } from "@/server/ports/sandbox";
import { detectCommands, type FileTree, isEmptyProject, isTestFile } from "../detect";
import { readFileTree } from "../file-tree";
import { Workspace } from "../workspace";
import { baseScriptFiles } from "./base-scripts";
import type { ChosenCommands, Commands } from "./commands";
import type { Finding } from "./finding";
import { guardChange } from "./guard";
import { type CheckObserver, type CheckResult, hasFailed, runCommands } from "./run";
import { judge } from "./verdict";

/** Checks come from the base, which the agent cannot touch. Set-up follows the change's own manifests. */
export async function commandsFor(
  chosen: ChosenCommands,
  base: FileTree,
  changed: FileTree,
): Promise<Commands> {
  return {
    setup: chosen.setup ?? (await detectCommands(changed)).setup,
    checks: chosen.checks ?? (await detectCommands(base)).checks,
  };
}

export interface Candidate {
  repository: Repository;
  base: Base;
  /** The exact tree that would land. */
  tree: string;
  chosen: ChosenCommands;
  forbidden: string[];
  conflicted: string[];
  withSandbox<T>(work: (sandbox: Sandbox) => Promise<T>): Promise<T>;
  observer(run: { withBaseScripts: boolean }): CheckObserver;
}

/** Runs commands on a commit, in a sandbox of their own. `overlay` replaces some of its files first. */
function runOn(
  candidate: Candidate,
  commit: Base,
  commands: Commands,
  observer: CheckObserver,
  overlay = new Map<string, string>(),
): Promise<CheckResult[]> {
  return candidate.withSandbox(async (sandbox) => {
    await Workspace.checkOut(sandbox, candidate.repository, commit);
    for (const [path, stdin] of overlay) {
      const script = 'rm -f "./$FILE" && cat > "./$FILE" && chmod +x "./$FILE"';
      await sandbox.run({ script, env: { FILE: path }, stdin, timeoutMs: 60_000 });
    }
    return runCommands(sandbox, commands, observer);
  });
}

const COMMAND_NOT_FOUND = 127;

/** A lint script that nobody runs any more, or a tool that is not installed, is not an agent's to mend. */
const mayPredateChange = (result: CheckResult) =>
  hasFailed(result) && (result.kind === "lint" || result.exitCode === COMMAND_NOT_FOUND);

/** Which of the failed commands fail in that way on the base too. */
async function failuresOfBase(candidate: Candidate, baseFiles: FileTree, failures: CheckResult[]) {
  const { setup, checks } = await commandsFor(candidate.chosen, baseFiles, baseFiles);
  const upToLastFailure = checks.slice(
    0,
    checks.findIndex(({ command }) => command === failures.at(-1)?.command) + 1,
  );
  const observer = { ...candidate.observer({ withBaseScripts: false }), finished: async () => {} };
  const results = await runOn(candidate, candidate.base, { setup, checks: upToLastFailure }, observer);
  return results.filter(mayPredateChange).map(({ command }) => command);
}

/** Guards and checks a candidate in clean sandboxes. With no findings, it may land. */
export async function prove(candidate: Candidate): Promise<{ findings: Finding[]; results: CheckResult[] }> {
  const { repository, base, tree, chosen } = candidate;
  const [baseFiles, files, changed] = await Promise.all([
    readFileTree(repository, base),
    readFileTree(repository, tree),
    repository.changedFiles(base ?? EMPTY_TREE, tree),
  ]);
  const objection = await guardChange({ ...candidate, changed, files });
  if (objection) return { findings: [objection], results: [] };

  const commands = await commandsFor(chosen, baseFiles, files);
  // Checks see the change as committed, as they will after it lands.
  const commit = await repository.commit(tree, base, "The change under test");
  const results = await runOn(candidate, commit, commands, candidate.observer({ withBaseScripts: false }));

  const failures = results.filter(hasFailed);
  const mustAddTest = isEmptyProject(baseFiles.paths);
  const isBaseSuspect = !mustAddTest && failures.length > 0 && failures.every(mayPredateChange);
  const failingBefore = isBaseSuspect ? await failuresOfBase(candidate, baseFiles, failures) : [];
  const hasPassed = failures.every(({ command }) => failingBefore.includes(command));

  const scripts = await baseScriptFiles(
    baseFiles,
    files,
    changed.map((file) => file.path),
    commands.checks.map(({ command }) => command),
  );
  const withBaseScripts =
    hasPassed && scripts.size > 0 && commands.checks.length > 0
      ? await runOn(candidate, commit, commands, candidate.observer({ withBaseScripts: true }), scripts)
      : null;

  // A person who names a check vouches for it, except where there is nothing yet for it to test.
  const exitCodeIsProof = files.paths.some(isTestFile) || (chosen.checks !== undefined && !mustAddTest);
  return {
    results,
    findings: judge({ results, failingBefore, withBaseScripts, exitCodeIsProof, mustAddTest }),
  };
}
