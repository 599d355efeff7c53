import type { Commands } from "../checks/commands";
import type { FileTree } from "../detect";
import type { Brief } from "../plan";
import { bullets, clip, paragraphs } from "../text";

const INSTRUCTION_FILES = ["AGENTS.md", "CLAUDE.md"];
const MAX_INSTRUCTIONS_LENGTH = 24_000;
const MAX_LISTED_FILES = 200;

/** Work that has landed, and what its agent said of it. */
export interface LandedWork {
  title: string;
  summary: string | null;
}

export interface Setting {
  files: FileTree;
  commands: Commands;
  startsEmpty: boolean;
  forbidden: string[];
  /** The mission that this one follows up. */
  earlier: { goal: string; landed: LandedWork[] } | null;
}

const section = (heading: string, body: string) => body.trim() && `## ${heading}\n${body.trim()}`;
const describeWork = (work: LandedWork[]) =>
  bullets(work.map(({ title, summary }) => (summary ? `${title}: ${clip(summary, 600)}` : title)));

async function projectInstructions(files: FileTree): Promise<string> {
  const sections: string[] = [];
  const seen = new Set<string>();
  for (const name of INSTRUCTION_FILES) {
    let text = (await files.read(name))?.trim() ?? "";
    // A symbolic link, or a lone @import, holds the path of the real file.
    text = (await files.read(text.replace(/^@?(\.\/)?/, "")))?.trim() ?? text;
    if (!seen.has(text)) sections.push(section(`The project's ${name}`, clip(text, MAX_INSTRUCTIONS_LENGTH)));
    seen.add(text);
  }
  return paragraphs(...sections);
}

/** All files of a small repository. Of a large one, as many levels of folders as fit. */
function listFiles(paths: string[]): string {
  for (let depth = 8; ; depth--) {
    const entries = new Map<string, number>();
    for (const path of paths) {
      const parts = path.split("/");
      const entry = parts.length > depth ? `${parts.slice(0, depth).join("/")}/` : path;
      entries.set(entry, (entries.get(entry) ?? 0) + 1);
    }
    if (entries.size > MAX_LISTED_FILES && depth > 1) continue;
    const lines = [...entries].map(([entry, count]) =>
      entry.endsWith("/") ? `${entry} (${count} files)` : entry,
    );
    return clip(lines.join("\n"), 12_000);
  }
}

async function describeSetting({ files, commands, forbidden, earlier }: Setting): Promise<string> {
  const checks = commands.checks.map(({ command }) => `\`${command}\``);
  return paragraphs(
    earlier &&
      section(
        "This follows up earlier work",
        paragraphs(clip(earlier.goal, 4_000), describeWork(earlier.landed)),
      ),
    section("Checks that every change must pass", bullets(checks)),
    section("Paths that must not change", bullets(forbidden)),
    await projectInstructions(files),
    section("Files", listFiles(files.paths)),
  );
}

export async function planningPrompt(goal: string, setting: Setting): Promise<string> {
  return paragraphs(
    `# Goal\n${goal}`,
    setting.startsEmpty &&
      "The repository is empty. Choose a mainstream stack unless the goal names one, and give `checks`, and `setup` if " +
        "anything must be installed. The first task runs alone: it creates the project and a passing test that the checks run.",
    await describeSetting(setting),
  );
}

export async function taskPrompt(
  task: { title: string; brief: Brief; goal: string; dependencies: LandedWork[] },
  setting: Setting,
): Promise<string> {
  const { brief } = task;
  return paragraphs(
    `# Task: ${task.title}`,
    brief.description,
    setting.startsEmpty &&
      "The repository is empty. Your change must add at least one passing test that the checks run.",
    section("Acceptance criteria", bullets(brief.acceptanceCriteria)),
    section("Files that this task is expected to change", bullets(brief.writes)),
    section("Existing tests that this task may change", bullets(brief.mayChangeTests)),
    task.goal !== brief.description &&
      section("The wider goal, of which other tasks do the rest", clip(task.goal, 8_000)),
    section("Already landed, for you to build on", describeWork(task.dependencies)),
    await describeSetting(setting),
  );
}
