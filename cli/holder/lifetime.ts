/** Stopping takes a moment. Whatever is still stuck after this is left to the next holder, which loses nothing. */
const STOP_DEADLINE_MS = 8_000;

/** `ended` resolves on Ctrl-C, on a request to terminate, or when `end` is called. */
export function lifetime() {
  let end = () => {};
  const ended = new Promise<void>((resolve) => {
    end = resolve;
  });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, end);
  // One stray error must not stop every mission for the night. Leases recover whatever it broke.
  process.on("unhandledRejection", (error) => console.error(error));
  void ended.then(() => setTimeout(() => process.exit(1), STOP_DEADLINE_MS));
  return { end, ended };
}
