import { Problem } from "@/server/core/errors";
import { type Base, type Change, EMPTY_TREE, type Repository } from "@/server/ports/repository";
import type { Command, Sandbox } from "@/server/ports/sandbox";

export const MAX_FILE_BYTES = 10 * 1024 * 1024;
export const MAX_CHANGE_BYTES = 50 * 1024 * 1024;
const GIT_TIMEOUT_MS = 5 * 60_000;

/** What installs and test runs leave behind. It is never part of a change, ignored by the project or not. */
const CACHES = [
  "node_modules",
  ".pnpm-store/",
  ".yarn/install-state.gz",
  "__pycache__/",
  "*.pyc",
  "*.egg-info/",
  ".venv/",
  ".tox/",
  ".pytest_cache/",
  ".mypy_cache/",
  ".ruff_cache/",
  ".coverage",
  ".nyc_output/",
  ".gradle/",
  "**/obj/project.*",
  "**/obj/*.nuget.*",
  "**/obj/Debug/",
  "**/bin/Debug/",
  ".DS_Store",
];

const LEFT_OUT = "left out: ";

// Snapshots use a repository of their own under $HOME, so it does not matter what an agent does to .git.
const PRELUDE = `set -e
store="$HOME/.millwright"
own() { git --git-dir="$store" --work-tree=. -c core.excludesFile="$store/caches" "$@"; }
read_workspace() {
  rm -f "$store/index.lock"
  cp "$store/caches.always" "$store/caches"
  # Elsewhere than beside such a manifest, a folder of these names may well hold source.
  for manifest in Cargo.toml pom.xml */pom.xml build.gradle* */build.gradle*; do
    case $manifest in *gradle*) output=build ;; *) output=target ;; esac
    if [ -f "$manifest" ]; then echo "/\${manifest%"\${manifest##*/}"}$output/"; fi
  done >> "$store/caches"
  # Each snapshot starts from the base's files, so that a file which is ignored later on drops out again.
  cp -p "$store/base-index" "$store/index"
  # A large file or a nested repository is left out and named, so that it cannot keep the rest from being saved.
  own ls-files -z --others --modified --exclude-standard | xargs -0 -n 200 sh -c '
    for name; do set -- "$@" "./$name"; shift; done
    [ $# = 0 ] || find "$@" -prune "(" -path "*/" -o -type f -size +${MAX_FILE_BYTES}c ")" -print0 2> /dev/null
    true' sh > "$store/left-out"
  if [ -s "$store/left-out" ]; then
    xargs -0 printf '${LEFT_OUT}%s\\n' < "$store/left-out" >&2
    xargs -0 printf ':(exclude,literal)%s\\0' < "$store/left-out" | own add --all --pathspec-from-file=- --pathspec-file-nul
  else
    own add --all
  fi
  own write-tree
}
`;

const CHECK_OUT = `${PRELUDE}
git init --quiet --template= --initial-branch=work .
mkdir -p "$store/objects" "$store/refs" .git/info
cp .git/HEAD .git/config "$store"
printf '%s\\n' "$CACHES" | tee "$store/caches.always" > .git/info/exclude
own index-pack --stdin > /dev/null
echo "$store/objects" > .git/objects/info/alternates
if [ -n "$BASE" ]; then echo "$BASE" | tee .git/shallow > .git/refs/heads/work; fi
git read-tree -u --reset "$TREE"
git read-tree --reset "$BASE_TREE"
cp -p .git/index "$store/base-index"
`;

const SNAPSHOT = `${PRELUDE}
tree=$(read_workspace)
if [ "$AFTER_SETUP" != "$START" ]; then
  # Lay only what changed since set-up over the starting tree, which leaves out what set-up itself wrote.
  own read-tree "$START"
  changed() { own diff-tree -r -z --name-only --no-renames --diff-filter="$1" "$AFTER_SETUP" "$tree"; }
  changed D | own update-index -z --force-remove --stdin
  changed d | own update-index -z --add --replace --stdin
  tree=$(own write-tree)
fi
echo "$tree"
if [ "$tree" != "$KNOWN" ]; then
  printf '%s\\n^%s\\n' "$tree" "$BASE_TREE" | own pack-objects --revs --stdout -q
fi
`;

/** A checkout in a sandbox: `tree` in the working tree, as uncommitted changes on top of `base`. */
export class Workspace {
  private afterSetup: string;
  private latest: string;
  private leftOutBySetup: string[] = [];

  private constructor(
    readonly sandbox: Sandbox,
    private readonly start: { base: Base; baseTree: string; tree: string },
  ) {
    this.afterSetup = start.tree;
    this.latest = start.tree;
  }

  static async checkOut(sandbox: Sandbox, repository: Repository, base: Base, tree?: string | null) {
    const baseTree = await repository.treeOf(base);
    const start = { base, baseTree, tree: tree ?? baseTree };
    const result = await sandbox.run({
      script: CHECK_OUT,
      stdin: await repository.packCheckout(base, start.tree),
      env: { BASE: base ?? "", BASE_TREE: baseTree, TREE: start.tree, CACHES: CACHES.join("\n") },
      timeoutMs: GIT_TIMEOUT_MS,
    });
    if (result.exitCode !== 0) {
      throw new Problem("sandbox", `Cannot check out the code in the sandbox: ${result.output}`, {
        transient: true,
      });
    }
    return new Workspace(sandbox, start);
  }

  /** Makes the tree as it stands now the point from which the change is measured. */
  async markSetupDone(): Promise<void> {
    const { tree, leftOut } = await this.capture({ script: `${PRELUDE}read_workspace` });
    this.afterSetup = tree;
    this.leftOutBySetup = leftOut;
  }

  /**
   * The change so far, which is null if it is the same as last time, and what could not become part of it.
   * Throws an `invalid` Problem, meant for the agent, if the files cannot be saved.
   */
  async snapshot(): Promise<{ change: Change | null; objection: string | null }> {
    const { base, baseTree, tree: startTree } = this.start;
    const { tree, pack, leftOut } = await this.capture({
      script: SNAPSHOT,
      env: { START: startTree, AFTER_SETUP: this.afterSetup, BASE_TREE: baseTree, KNOWN: this.latest },
    });
    const change = tree === this.latest ? null : { base, tree, pack };
    this.latest = tree;

    const names = leftOut.filter((name) => !this.leftOutBySetup.includes(name)).slice(0, 10);
    const rule = `Files over ${MAX_FILE_BYTES / 1024 ** 2} MB and nested repositories cannot land, and are not kept`;
    return { change, objection: names.length > 0 ? `${rule}: ${names.join(", ")}.` : null };
  }

  private async capture(command: Pick<Command, "script" | "env">) {
    const result = await this.sandbox.run({
      ...command,
      timeoutMs: GIT_TIMEOUT_MS,
      captureBytes: MAX_CHANGE_BYTES,
    });
    if (!result.captured) {
      const advice = "Delete large or generated files, or add them to .gitignore.";
      throw new Problem("invalid", `The change is over ${MAX_CHANGE_BYTES / 1024 ** 2} MB. ${advice}`);
    }
    const tree = result.captured.toString("latin1", 0, EMPTY_TREE.length);
    if (result.exitCode !== 0 || !/^[0-9a-f]{40}$/.test(tree)) {
      throw new Problem("invalid", `The files in the workspace cannot be saved: ${result.output}`);
    }
    const named = result.output.split("\n").filter((line) => line.startsWith(LEFT_OUT));
    const leftOut = named.map((line) => line.slice(`${LEFT_OUT}./`.length));
    return { tree, leftOut, pack: result.captured.subarray(tree.length + 1) };
  }
}
