import type { Base, Branches } from "@/server/ports/repository";

/** The far end of a mirror. */
export interface Remote {
  branches(): Promise<Branches>;
  download(commit: string): Promise<void>;
  checkedOutBranches(): Promise<string[]>;
  push(update: { branch: string; commit: string; expected: Base }): Promise<boolean>;
}
