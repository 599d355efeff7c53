import { existsSync } from "node:fs";
import { Problem } from "@/server/core/errors";
import type { Branches, RepositorySource } from "@/server/ports/repository";
import { fields, Git, type GitResult } from "./git";
import type { Remote } from "./remote";

type Source = Exclude<RepositorySource, { origin: "hosted" }>;

const LISTING_TIMEOUT_MS = 30_000;
const PASSING_FAULT =
  /could not resolve|timed out|failed to connect|connection (refused|reset|closed)|unreachable|early EOF|error: (5\d\d|429)|cannot lock ref/i;
const DENIED = /authentication|could not read (username|password)|permission denied|error: 40[13]/i;

/** Variables by which git, if Millwright was started from a hook, would mistake which repository is meant. */
const REPOSITORY_VARIABLE =
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|COMMON_DIR|NAMESPACE|CONFIG_(COUNT|KEY|VALUE))/;

/** Talking to a remote uses the operator's own git set-up: credential helpers, SSH agent, proxy, CA files. */
function transportEnv(source: Source) {
  const settings = [
    ["core.hooksPath", "/dev/null"],
    ["protocol.ext.allow", "never"],
  ];
  if (source.origin === "url" && source.login) {
    const header = `Authorization: Basic ${Buffer.from(source.login).toString("base64")}`;
    // Through the environment and for this URL only, so it is in no argument and goes to no other host.
    settings.push([`http.${source.location}.extraHeader`, header], ["http.followRedirects", "false"]);
  }
  const inherited = Object.entries(process.env).filter(
    ([name]) => !REPOSITORY_VARIABLE.test(name) && !name.endsWith("_API_KEY"),
  );
  return Object.fromEntries([
    ...inherited,
    ["LC_ALL", "C"],
    ["GIT_TERMINAL_PROMPT", "0"],
    ["GIT_CONFIG_COUNT", String(settings.length)],
    ...settings.flatMap(([key, value], index) => [
      [`GIT_CONFIG_KEY_${index}`, key],
      [`GIT_CONFIG_VALUE_${index}`, value],
    ]),
  ]);
}

function parseBranches(listing: string): Branches {
  const heads = [...listing.matchAll(/^(\w+)\trefs\/heads\/(.+)$/gm)];
  return {
    defaultBranch: /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(listing)?.[1] ?? null,
    heads: new Map(heads.map(([, commit = "", name = ""]) => [name, commit])),
  };
}

/** A repository at a URL or a local path. */
export function gitRemote(git: Git, source: Source, signal?: AbortSignal): Remote {
  const { location } = source;
  const env = transportEnv(source);

  function failure(action: string, result: GitResult, advice: string): Problem {
    const refusal = /^!\t.*\t(.*)$/m.exec(result.stdout.toString())?.[1];
    const lines = result.stderr.split("\n").filter((line) => /^(fatal|error|remote|ssh):|denied/i.test(line));
    const detail = [refusal, ...lines.slice(0, 3)].filter(Boolean).join(" ").replace(/\s+/g, " ").trim();
    const cause = result.timedOut ? "it did not answer in time" : detail || result.stderr;
    const wayOut = DENIED.test(cause) ? "Give the project an access token that may read and push." : advice;
    return new Problem("repository", `Cannot ${action} ${location} (${cause}). ${wayOut}`, {
      transient: result.timedOut || PASSING_FAULT.test(cause),
    });
  }

  async function branches(): Promise<Branches> {
    const args = ["ls-remote", "--symref", "--", location, "HEAD", "refs/heads/*"];
    const result = await git.attempt(args, { env, signal, timeoutMs: LISTING_TIMEOUT_MS });
    if (!result.ok)
      throw failure("read the repository", result, "Check the address, and that you may read it.");
    return parseBranches(result.stdout.toString());
  }

  return {
    branches,

    async download(commit) {
      const flags = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--update-shallow"];
      // Naming a ref is what makes git record where a shallow repository's history ends.
      const refspec = `+${commit}:refs/incoming/${commit}`;
      const args = ["fetch", ...flags, "--no-recurse-submodules", "--", location, refspec];
      const result = await git.attempt(args, { env, signal });
      if (!result.ok)
        throw failure(
          "fetch from",
          result,
          "It must be a complete repository with SHA-1 ids, which a partial clone is not.",
        );
    },

    async checkedOutBranches() {
      if (source.origin !== "path") return [];
      // Listing worktrees reads files and runs nothing, unlike `git status`.
      for (const dir of [`${location}/.git`, location]) {
        const result = await new Git(dir).attempt(["worktree", "list", "--porcelain", "-z"], { env });
        if (!result.ok) continue;
        return fields(result.stdout).flatMap((line) => /^branch refs\/heads\/(.+)/.exec(line)?.[1] ?? []);
      }
      return [];
    },

    async push({ branch, commit, expected }) {
      const ref = `refs/heads/${branch}`;
      const flags = ["--porcelain", "--no-verify", "--no-follow-tags", "--recurse-submodules=no"];
      if (source.origin === "path") {
        // Whatever the repository's own setting, a push must never touch somebody's working tree.
        const settings = ["receive.denyCurrentBranch=refuse"];
        // A checkout's hooks may be the repository's own code. A bare repository's are its owner's policy.
        if (existsSync(`${location}/.git`)) settings.push("core.hooksPath=/dev/null");
        flags.push(`--receive-pack=git -c ${settings.join(" -c ")} receive-pack`);
      }
      const lease = `--force-with-lease=${ref}:${expected ?? ""}`;
      const result = await git.attempt(["push", ...flags, lease, "--", location, `${commit}:${ref}`], {
        env,
      });
      if (result.ok) return true;
      if (((await branches()).heads.get(branch) ?? null) !== expected) return false;
      if (result.stdout.includes("currently checked out")) {
        const advice = "Switch that checkout to another branch, then resume.";
        throw new Problem("repository", `${branch} is checked out at ${location}. ${advice}`);
      }
      throw failure(`push ${branch} to`, result, "Allow pushes to that branch, then resume.");
    },
  };
}
