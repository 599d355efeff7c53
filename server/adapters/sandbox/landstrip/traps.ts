import readline from "node:readline";
import type { Duplex } from "node:stream";
import type { LandstripControlResponse, LandstripTrap } from "@landstrip/landstrip";
import { readIfPresent } from "../host/files";
import { type Endpoint, endpointOf } from "../network/allowed-hosts";

/** A process's or thread's folder, or an entry right inside it. Deeper paths lead through links. */
const PROCESS_ENTRY = /^\/proc\/(\d+)(\/task\/\d+)?(\/\w+)?$/;

/** pip binds this each time it starts, only to learn whether there is IPv6. */
const IPV6_CHECK = "[::1]:0";

export interface TrapListener {
  /** The command's mark. */
  mark: number;
  onNetworkDenied(operation: "bind" | "connect", endpoint: Endpoint): void;
  onFailure(message: string): void;
}

/** Runtimes read their own entries in /proc, but a policy could only open everyone's, environments included. */
function isOwnProcessEntry(file: string, mark: number): boolean {
  if (file === "/proc") return true;
  const pid = file.match(PROCESS_ENTRY)?.[1];
  try {
    return Boolean(pid && readIfPresent(`/proc/${pid}/limits`)?.includes(` ${mark} `));
  } catch {
    return false; // It ended meanwhile.
  }
}

/** On Linux, landstrip holds each call that its policy denies until we have answered. */
export function answerTraps(socket: Duplex, listener: TrapListener): void {
  const lines = readline.createInterface({ input: socket });
  lines.on("error", () => {});
  lines.on("line", (line) => {
    let trap: LandstripTrap;
    try {
      trap = JSON.parse(line);
    } catch {
      // With its end of the conversation closed, landstrip denies whatever waits.
      return void socket.destroy();
    }
    if (trap.kind !== "filesystem" && trap.kind !== "network") return listener.onFailure(trap.message);

    if (trap.kind === "network" && trap.target !== IPV6_CHECK) {
      const target = URL.parse(`http://${trap.target}`);
      if (target) listener.onNetworkDenied(trap.operation, endpointOf(target));
    }
    if (trap.state !== "query") return;
    const isAllowed =
      trap.kind === "filesystem" && trap.operation === "read" && isOwnProcessEntry(trap.path, listener.mark);
    const response: LandstripControlResponse = {
      query_id: trap.query_id,
      action: isAllowed ? "allow" : "deny",
    };
    socket.write(`${JSON.stringify(response)}\n`);
  });
}
