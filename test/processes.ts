import { execFileSync } from "node:child_process";
import fs from "node:fs";

/** Lines of id, parent, state and command line. A bare Linux has no `ps`, and macOS has no /proc. */
function processTable(): string[] {
  if (process.platform !== "linux") {
    return execFileSync("ps", ["-A", "-ww", "-o", "pid=,ppid=,stat=,args="], { encoding: "utf8" }).split(
      "\n",
    );
  }
  return fs
    .readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        const [state, parent] = fs.readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ");
        return `${pid} ${parent} ${state} ${fs.readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ")}`;
      } catch {
        // It ended while we looked.
        return [];
      }
    });
}

function liveProcesses() {
  return processTable()
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , state]) => state && !state.startsWith("Z"))
    .map(([pid, parent, , ...args]) => ({
      pid: Number(pid),
      parent: Number(parent),
      command: args.join(" "),
    }));
}

const idsWhere = (test) =>
  liveProcesses()
    .filter(test)
    .map(({ pid }) => pid);

/** The ids of the live processes whose command line holds `text`. */
export const processesWith = (text: string) => idsWhere(({ command }) => command.includes(text));
export const childrenOf = (id: number) => idsWhere(({ parent }) => parent === id);
export const isAlive = (id: number) => idsWhere(({ pid }) => pid === id).length > 0;
export const parentOf = (id: number) => liveProcesses().find(({ pid }) => pid === id).parent;

let sleeps = 0;

/** A long sleep whose command line is like no other process's. */
export const uniqueSleep = () => `sleep 300.${process.pid}${++sleeps}9`;
