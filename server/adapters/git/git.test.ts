import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { afterAll, expect, test } from "vitest";
import { createRepository, git, removeTemporaryFolders, temporaryFolder } from "@/test/repository";
import { createRepositories } from ".";

afterAll(removeTemporaryFolders);

async function open(sample) {
  const mirrors = temporaryFolder();
  const repository = await createRepositories(mirrors).open("team", {
    origin: "path",
    location: sample.origin,
  });
  const base = (await repository.branches()).heads.get(sample.branch);
  await repository.fetch(base);
  return { repository, base, mirrors };
}

test("a push moves the branch only from the commit that was expected", async () => {
  const sample = createRepository();
  const { repository, base } = await open(sample);
  const commit = await repository.commit(await repository.treeOf(base), base, "Ours");
  sample.push({ "theirs.txt": "1" }, "Theirs");

  expect(await repository.push({ branch: "trunk", commit, expected: base })).toBe(false);
  expect(await repository.push({ branch: "trunk", commit, expected: null })).toBe(false);
  expect(await repository.push({ branch: "new", commit, expected: null })).toBe(true);
  expect([sample.log(), sample.log("new")]).toEqual([
    ["Start", "Theirs"],
    ["Start", "Ours"],
  ]);
});

test("a branch that somebody checks out meanwhile is not pushed to, whatever the repository allows", async () => {
  const sample = createRepository();
  git(sample.checkout, "config", "receive.denyCurrentBranch", "updateInstead");
  const { repository, base } = await open({ ...sample, origin: sample.checkout });
  const commit = await repository.commit(await repository.treeOf(base), base, "Ours");
  await expect(repository.push({ branch: "trunk", commit, expected: base })).rejects.toThrow(
    "trunk is checked out",
  );
});

test("a change that would write into .git, or lacks its objects, never leaves the quarantine", async () => {
  const sample = createRepository();
  const { repository, base, mirrors } = await open(sample);
  const run = (input, ...args) => execFileSync("git", args, { cwd: sample.checkout, input });
  const blob = run("text", "hash-object", "-w", "--stdin").toString().trim();
  const treeWith = (name) => run(`100644 blob ${blob}\t${name}\n`, "mktree").toString().trim();
  const packOf = (...objects) => run(`${objects.join("\n")}\n`, "pack-objects", "--stdout", "-q");
  const objectFiles = () =>
    fs.readdirSync(path.join(mirrors, fs.readdirSync(mirrors)[0], "objects"), { recursive: true });
  const before = objectFiles();

  const [hostile, honest] = [treeWith(".git"), treeWith("fine")];
  await expect(repository.admit({ base, tree: hostile, pack: packOf(hostile, blob) })).rejects.toThrow(
    "hasDotgit",
  );
  await expect(repository.admit({ base, tree: honest, pack: packOf(honest) })).rejects.toThrow("Git refused");
  await expect(repository.admit({ base, tree: honest, pack: packOf(blob) })).rejects.toThrow("Git refused");
  expect(objectFiles()).toEqual(before);

  await repository.admit({ base, tree: honest, pack: packOf(honest, blob) });
  expect(await repository.readFile(honest, "fine")).toBe("text");
});

test("a push runs none of a checkout's hooks", async () => {
  const sample = createRepository();
  const hook = path.join(sample.checkout, ".git", "hooks", "post-receive");
  fs.writeFileSync(hook, `#!/bin/sh\ntouch '${sample.root}/ran'\n`, { mode: 0o755 });
  const { repository, base } = await open({ ...sample, origin: sample.checkout });
  const commit = await repository.commit(await repository.treeOf(base), base, "Ours");
  expect(await repository.push({ branch: "new", commit, expected: null })).toBe(true);
  expect(fs.existsSync(path.join(sample.root, "ran"))).toBe(false);
});
