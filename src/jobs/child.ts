import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { getPriority, setPriority } from "node:os";
import { join } from "node:path";
import { packageRoot } from "../support/places.ts";
import { log } from "./log.ts";
import type { SqliteStore } from "./sqlite/store.ts";
import type { News } from "./store.ts";

/** How a server and its worker's process are joined. Judging blocks an event loop, and must not block the API's. */

const variable = "PATCHWARDEN_WORKER_FLAGS";
const restartMs = 1000;

/** Keeps one `patchwarden worker` running on the embedded store. It ends when this process does, however that ends. */
export function superviseWorker(store: SqliteStore, flags: Record<string, unknown>): { close(): Promise<void> } {
  const env = { ...process.env, [variable]: JSON.stringify({ ...flags, queue: store.queue }) };
  let child: ChildProcess | undefined;
  let timer: NodeJS.Timeout | undefined;
  const start = (): void => {
    child = fork(join(packageRoot, "dist/cli/main.js"), ["worker"], {
      env,
      execArgv: [],
      stdio: ["ignore", "ignore", "inherit", "ipc"],
    });
    child.on("message", (news: News) => store.announce(news)).on("error", (err) => log.error("worker fault", { err }));
    child.once("close", restart);
  };
  const restart = (code: number | null, signal: string | null): void => {
    log.error("the worker ended, and is started again", { code, signal });
    child = undefined;
    timer = setTimeout(start, restartMs);
  };
  store.subscribe((news) => news.isRequest && child?.connected && child.send(news, () => {}));
  start();
  return {
    async close() {
      clearTimeout(timer);
      if (child?.off("close", restart).kill()) await once(child, "exit");
    },
  };
}

/** Set in a process that `superviseWorker` started. */
export function supervisorsFlags(): (Record<string, unknown> & { queue: string }) | undefined {
  return process.send && JSON.parse(process.env[variable] ?? "null");
}

export function reportToSupervisor(store: SqliteStore): SqliteStore {
  // So that callers are answered while every core is busy.
  setPriority(Math.max(10, getPriority()));
  process.on("message", (news: News) => store.announce(news));
  store.subscribe((news) => !news.isRequest && process.connected && process.send?.(news, () => {}));
  return store;
}
