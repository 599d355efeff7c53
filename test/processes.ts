import { execFileSync } from "node:child_process";

/** The ids of the live processes whose command line holds `text`. */
export function processesWith(text: string): number[] {
  return execFileSync("ps", ["-A", "-ww", "-o", "pid=,stat=,args="], { encoding: "utf8" })
    .split("\n")
    .map((line) => line.trim().split(/\s+/))
    .filter(([, state, ...args]) => !state?.startsWith("Z") && args.join(" ").includes(text))
    .map(([pid]) => Number(pid));
}

export const parentOf = (pid: number) => Number(execFileSync("ps", ["-o", "ppid=", "-p", String(pid)]));

export function isAlive(pid: number): boolean {
  try {
    return !execFileSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" })
      .trim()
      .startsWith("Z");
  } catch {
    return false;
  }
}

let sleeps = 0;

/** A long sleep whose command line is like no other process's. */
export const uniqueSleep = () => `sleep 300.${process.pid}${++sleeps}9`;

export const childrenOf = (pid: number) =>
  execFileSync("pgrep", ["-P", String(pid)], { encoding: "utf8" })
    .trim()
    .split("\n")
    .map(Number);
