import { type Base, EMPTY_TREE, type Repository } from "@/server/ports/repository";
import type { FileTree } from "./detect";

/** `revision` is a commit or a tree. Each file is read once, and only if it exists. */
export async function readFileTree(repository: Repository, revision: Base): Promise<FileTree> {
  const paths = revision ? await repository.listFiles(revision) : [];
  const existing = new Set(paths);
  const contents = new Map<string, Promise<string | null>>();
  return {
    paths,
    async read(path) {
      if (!existing.has(path)) return null;
      const content = contents.get(path) ?? repository.readFile(revision ?? EMPTY_TREE, path);
      contents.set(path, content);
      return content;
    },
  };
}
