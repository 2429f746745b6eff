/** Settles when the command is told to end. The same signal again ends the process at once. */
export function toldToEnd(): Promise<unknown> {
  return new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, resolve);
  });
}
