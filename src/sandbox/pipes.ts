import { closeSync, constants, fstatSync, openSync } from "node:fs";
import { Socket } from "node:net";

export interface Pipe {
  readonly stream: Socket;
  readonly closed: Promise<void>;
}

/** Opens a pipe by its path. The other side must hold it open already. */
export function openPipe(path: string, direction: "read" | "write"): Pipe {
  const writable = direction === "write";
  const fd = openSync(path, (writable ? constants.O_WRONLY : constants.O_RDONLY) | constants.O_NONBLOCK);
  if (!fstatSync(fd).isFIFO()) {
    closeSync(fd);
    throw new Error(`${path} is no pipe`);
  }
  const stream = new Socket({ fd, writable, readable: !writable }).on("error", ignoreReset);
  return { stream, closed: new Promise((resolve) => stream.on("close", () => resolve())) };
}

/** A killed process resets its pipes; `close` tells us all that we need. */
export function ignoreReset(): void {}
