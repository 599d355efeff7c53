import { type Base, EMPTY_TREE, type Repository } from "@/server/ports/repository";
import type { Sandbox } from "@/server/ports/sandbox";
import { detectCommands, type FileTree, isEmptyProject, isTestFile } from "../detect";
import { readFileTree } from "../file-tree";
import { baseScriptFiles } from "./base-scripts";
import type { ChosenCommands, Commands } from "./commands";
import { type Conflict, findUnsettled } from "./conflicts";
import type { Finding } from "./finding";
import { guardChange } from "./guard";
import { type CheckObserver, type CheckResult, hasFailed } from "./run";
import { runOnCommit } from "./run-on-commit";
import { judge, totalPassed } from "./verdict";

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
  conflicts: Conflict[];
  withSandbox<T>(work: (sandbox: Sandbox) => Promise<T>): Promise<T>;
  observer(run: { withBaseScripts: boolean }): CheckObserver;
  /** What a command reported when it ran on a tree before. */
  recordedRuns(where: { tree: string; command: string }): Promise<Pick<CheckResult, "testsPassed">[]>;
}

const COMMAND_NOT_FOUND = 127;

/** A lint script that nobody runs any more, or a tool that is not installed, is not an agent's to mend. */
const mayPredateChange = (result: CheckResult) =>
  hasFailed(result) && (result.kind === "lint" || result.exitCode === COMMAND_NOT_FOUND);

/** Runs the checks on the base, as far as `last`. They say nothing of the change, so they are not recorded with it. */
async function runOnBase(
  candidate: Candidate,
  baseFiles: FileTree,
  last: CheckResult,
): Promise<CheckResult[]> {
  const { setup, checks } = await commandsFor(candidate.chosen, baseFiles, baseFiles);
  const needed = checks.slice(0, checks.findIndex(({ command }) => command === last.command) + 1);
  const observer = { ...candidate.observer({ withBaseScripts: false }), finished: async () => {} };
  return (await runOnCommit(candidate, candidate.base, { setup, checks: needed }, observer)).results;
}

/** Which of the failed commands fail in that way on the base too. */
async function failuresOfBase(
  candidate: Candidate,
  baseFiles: FileTree,
  failures: CheckResult[],
): Promise<string[]> {
  const last = failures.at(-1);
  if (!last || !failures.every(mayPredateChange)) return [];
  return (await runOnBase(candidate, baseFiles, last)).filter(mayPredateChange).map(({ command }) => command);
}

/** True when tests that gave a count on the base now give none, as when the change makes the runner exit early. */
async function lostItsCount(
  candidate: Candidate,
  baseFiles: FileTree,
  results: CheckResult[],
): Promise<boolean> {
  const tests = results.filter((result) => result.kind === "test");
  const last = tests.at(-1);
  if (!last || totalPassed(results) !== null) return false;
  const tree = await candidate.repository.treeOf(candidate.base);
  const recorded = await Promise.all(tests.map(({ command }) => candidate.recordedRuns({ tree, command })));
  const isKnown = recorded.every((runs) => runs.length > 0);
  return (totalPassed(isKnown ? recorded.flat() : await runOnBase(candidate, baseFiles, last)) ?? 0) > 0;
}

/** Guards and checks a candidate in clean sandboxes. With no findings, it may land. */
export async function prove(candidate: Candidate): Promise<{ findings: Finding[]; results: CheckResult[] }> {
  const { repository, base, tree, chosen } = candidate;
  const [baseFiles, files, changed, unsettled] = await Promise.all([
    readFileTree(repository, base),
    readFileTree(repository, tree),
    repository.changedFiles(base ?? EMPTY_TREE, tree),
    findUnsettled(repository, tree, candidate.conflicts),
  ]);
  const objection = guardChange(changed, candidate.forbidden) ?? unsettled;
  if (objection?.effect === "blocks") return { findings: [objection], results: [] };

  const commands = await commandsFor(chosen, baseFiles, files);
  // Checks see the change as committed, as they will after it lands.
  const commit = await repository.commit(tree, base, "The change under test");
  const check = (overlay?: Map<string, string>) =>
    runOnCommit(
      candidate,
      commit,
      commands,
      candidate.observer({ withBaseScripts: overlay !== undefined }),
      overlay,
    );
  const { results, rewritten } = await check();

  const mustAddTest = isEmptyProject(baseFiles.paths);
  const failures = results.filter(hasFailed);
  const failingBefore = mustAddTest ? [] : await failuresOfBase(candidate, baseFiles, failures);
  const hasPassed = failures.every(({ command }) => failingBefore.includes(command));

  const changedPaths = changed.map((file) => file.path);
  const scripts = await baseScriptFiles(
    baseFiles,
    files,
    changedPaths,
    commands.checks.map(({ command }) => command),
  );
  const altersScripts = hasPassed && scripts.size > 0 && commands.checks.length > 0;
  // A person who names a check vouches for it, except where there is nothing yet for it to test.
  const hasTests = files.paths.some(isTestFile) || (chosen.checks !== undefined && !mustAddTest);
  const wentQuiet =
    hasPassed && hasTests && !mustAddTest && (await lostItsCount(candidate, baseFiles, results));

  const findings = judge({
    results,
    failingBefore,
    rewrittenBySetup: changedPaths.filter((path) => rewritten.includes(path)),
    withBaseScripts: altersScripts ? (await check(scripts)).results : null,
    exitCodeIsProof: hasTests && !wentQuiet,
    mustAddTest,
  });
  return { results, findings: objection ? [...findings, objection] : findings };
}
