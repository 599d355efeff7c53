import os from "node:os";

const GIB = 1024 ** 3;

/** Threads count too. */
export const MAX_PROCESSES = 2048;
export const MAX_FILE_BYTES = 4 * GIB;
export const MAX_OUTPUT_BYTES = 256 * 1024;

/** Of one process. This caps its data, since a cap on its address space would break WebAssembly. */
export const maxMemoryBytes = (): number => Math.min(8 * GIB, os.totalmem() / 2);

/** `ulimit` fails only where the host's own limit is lower, which then stays in force. */
export function limitLines(maxProcesses: number): string[] {
  return [
    "ulimit -c 0",
    `ulimit -d ${Math.floor(maxMemoryBytes() / 1024)} 2>&-`,
    `ulimit -f ${MAX_FILE_BYTES / 512} 2>&-`,
    // dash has another letter for it.
    `ulimit -u ${maxProcesses} 2>&- || ulimit -p ${maxProcesses} 2>&-`,
  ];
}
