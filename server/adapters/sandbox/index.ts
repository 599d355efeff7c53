import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs/promises";
import path from "node:path";
import { storable } from "@/server/engine/text";
import type { SandboxKind, SandboxProvider } from "@/server/ports/sandbox";

export function createSandboxProviders(options: {
  dataDir: string;
  installDir: string;
}): Record<SandboxKind, SandboxProvider> {
  const root = path.join(options.dataDir, "sandboxes");
  const bubblewrap: SandboxProvider = {
    probe: async () => null,
    sweep: () => fs.rm(root, { recursive: true, force: true }),
    async create({ signal }) {
      await fs.mkdir(root, { recursive: true });
      const dir = await fs.mkdtemp(path.join(root, "box-"));
      for (const name of ["workspace", "home", "tmp"]) await fs.mkdir(path.join(dir, name));
      return {
        destroy: () => fs.rm(dir, { recursive: true, force: true }),
        async run(command) {
          const system = ["/usr", "/bin", "/lib", "/lib64", "/etc/alternatives"].flatMap((folder) => [
            "--ro-bind-try",
            folder,
            folder,
          ]);
          const own = ["workspace", "home", "tmp"].flatMap((name) => [
            "--bind",
            path.join(dir, name),
            `/${name}`,
          ]);
          const args = [
            "--unshare-all",
            "--die-with-parent",
            "--new-session",
            "--proc",
            "/proc",
            "--dev",
            "/dev",
            ...system,
            ...own,
          ];
          const env = { PATH: "/usr/bin:/bin", HOME: "/home", TMPDIR: "/tmp", ...command.env };
          const child = spawn("bwrap", [...args, "--chdir", "/workspace", "sh", "-c", command.script], {
            env: env as unknown as NodeJS.ProcessEnv,
            signal,
            killSignal: "SIGKILL",
            timeout: command.timeoutMs,
          });
          const output: Buffer[] = [];
          const captured: Buffer[] = [];
          child.stdout.on("data", (chunk) => (command.captureBytes ? captured : output).push(chunk));
          child.stderr.on("data", (chunk) => output.push(chunk));
          child.stdin.on("error", () => {}).end(command.stdin);
          const [exitCode] = await once(child, "close");
          return {
            exitCode: exitCode ?? 137,
            timedOut: exitCode === null,
            output: storable(Buffer.concat(output).toString()),
            captured: Buffer.concat(captured),
          };
        },
      };
    },
  };
  return { bubblewrap, landstrip: { ...bubblewrap, probe: async () => "Not available." } };
}
