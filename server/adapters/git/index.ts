import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import fs from "node:fs/promises";
import path from "node:path";
import type { Base, Repositories, Repository } from "@/server/ports/repository";
import { Git } from "./git";
import { gitRemote } from "./git-remote";
import { hostedRemote } from "./hosted-remote";
import { Mirror } from "./mirror";
import type { Remote } from "./remote";

/** Downloads under way, by mirror. Tasks that start together would otherwise each fetch the same history. */
const downloads = new Map<string, Promise<unknown>>();

class MirroredRepository extends Mirror implements Repository {
  constructor(
    git: Git,
    private readonly remote: Remote,
  ) {
    super(git);
  }

  branches = () => this.remote.branches();
  checkedOutBranches = () => this.remote.checkedOutBranches();

  /** A ref under refs/have says that the commit's whole history is here, which its object alone does not. */
  private isComplete(commit: string): boolean {
    return existsSync(path.join(this.git.dir, "refs", "have", commit));
  }

  private async markComplete(commit: string): Promise<void> {
    await this.git.bytes(["update-ref", `refs/have/${commit}`, commit]);
  }

  async fetch(commit: string): Promise<void> {
    if (this.isComplete(commit)) return;
    const fetchIfMissing = async () => {
      if (this.isComplete(commit)) return;
      await this.remote.download(commit);
      await this.markComplete(commit);
    };
    const download = (downloads.get(this.git.dir) ?? Promise.resolve()).then(fetchIfMissing, fetchIfMissing);
    downloads.set(this.git.dir, download);
    await download;
  }

  async push(update: { branch: string; commit: string; expected: Base }): Promise<boolean> {
    const [pushed] = await Promise.all([this.remote.push(update), this.markComplete(update.commit)]);
    return pushed;
  }

  async serveClone(request: Uint8Array | null) {
    const uploadPack = ["-c", "transfer.hideRefs=refs/have", "upload-pack", "--stateless-rpc"];
    if (request) return this.git.stream([...uploadPack, this.git.dir], request);

    const { defaultBranch, heads } = await this.branches();
    for (const [name, commit] of heads) {
      await this.fetch(commit);
      await this.git.bytes(["update-ref", `refs/heads/${name}`, commit]);
    }
    if (defaultBranch) await this.git.bytes(["symbolic-ref", "HEAD", `refs/heads/${defaultBranch}`]);
    return this.git.stream([...uploadPack, "--advertise-refs", this.git.dir]);
  }
}

async function createMirror(dir: string): Promise<void> {
  await fs.mkdir(path.dirname(dir), { recursive: true });
  const draft = new Git(await fs.mkdtemp(`${dir}.new-`));
  await draft.bytes(["init", "--quiet", "--bare", "--template="]);
  // Changes on their way to a branch have no ref, so nothing may collect garbage here.
  await draft.bytes(["config", "gc.auto", "0"]);
  // Losing the race to another process is fine: its mirror serves as well.
  await fs.rename(draft.dir, dir).catch(() => fs.rm(draft.dir, { recursive: true }));
}

export function createRepositories(mirrorsDir: string): Repositories {
  return {
    async open(teamId, source, signal) {
      const name = createHash("sha256").update(`${teamId}\0${source.location}`).digest("hex").slice(0, 32);
      const git = new Git(path.join(mirrorsDir, `${name}.git`));
      if (!existsSync(git.dir)) await createMirror(git.dir);
      const remote =
        source.origin === "hosted" ? hostedRemote(git, source.store) : gitRemote(git, source, signal);
      return new MirroredRepository(git, remote);
    },
  };
}
