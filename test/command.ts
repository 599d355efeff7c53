// The built `millwright` command, as a shell user runs it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { parentOf, processesWith } from "./processes";
import { temporaryFolder } from "./repository";

const EXECUTABLE = path.join(import.meta.dirname, "..", "dist", "millwright.js");

export async function occupyPort() {
  const server = net.createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    port: String((server.address() as net.AddressInfo).port),
    free: () => once(server.close(), "close"),
  };
}

export async function freePort() {
  const { port, free } = await occupyPort();
  await free();
  return port;
}

/** A data folder of its own, and commands on it that get nothing of this process's environment but PATH. */
export function newInstallation(dataName = "data") {
  const home = temporaryFolder();
  const data = path.join(home, dataName);
  const children = [];
  let plans = 0;

  function start(args: string[], env = {}) {
    const child = spawn(process.execPath, [EXECUTABLE, ...args, "--data", data], {
      cwd: home,
      detached: true,
      env: { PATH: process.env.PATH, HOME: home, ...env },
      stdio: ["ignore", "pipe", "pipe"],
    });
    children.push(child);
    const output = { stdout: "", stderr: "" };
    child.stdout.on("data", (text) => (output.stdout += text));
    child.stderr.on("data", (text) => (output.stderr += text));
    const finished = once(child, "close").then(([exitCode]) => {
      return {
        exitCode,
        ...output,
        report: args.includes("--json") && output.stdout ? JSON.parse(output.stdout) : null,
      };
    });
    /** Signals the whole process group, as a terminal does. */
    const signal = (name: string) => process.kill(-child.pid, name);
    return { pid: child.pid, output, finished, signal };
  }

  const databasePid = () => processesWith(`database.js ${data} `)[0];

  return {
    home,
    data,
    start,
    run: (args: string[], env = {}) => start(args, env).finished,
    databasePid,
    holderPid: () => parentOf(databasePid()),

    /** The arguments that carry out a plan on the repository's branch. */
    planArgs(repository: { origin: string; branch: string }, plan: object | string | Buffer) {
      const file = path.join(home, `plan-${++plans}.json`);
      fs.writeFileSync(file, typeof plan === "string" || Buffer.isBuffer(plan) ? plan : JSON.stringify(plan));
      return ["run", "--repo", repository.origin, "--target", repository.branch, "--plan", file, "--json"];
    },

    /** Ends the commands that are still running. Their holders follow. */
    async stop() {
      const running = children.filter((child) => child.exitCode === null && child.signalCode === null);
      for (const child of running) process.kill(-child.pid, "SIGKILL");
      await Promise.all(running.map((child) => once(child, "exit")));
    },
  };
}
