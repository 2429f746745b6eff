import { once } from "node:events";
import { z } from "zod";
import { parseOptions } from "../operations/operation.ts";
import { flagsBesides, requireSandbox } from "../operations/services/grant.ts";
import { messageOf, SetupError } from "../support/errors.ts";
import { performerFor, serverGrantOf } from "./back-end.ts";
import { reportToSupervisor, supervisorsFlags } from "./child.ts";
import { openEmbeddedStore } from "./embedded.ts";
import { log, nameInLog } from "./log.ts";
import { jobOptions, paceOf } from "./options.ts";
import type { JobStore } from "./store.ts";
import { Worker } from "./worker.ts";

/** What `serve` and `worker` have in common. */
export const fleetOptions = jobOptions.extend({
  redis: z.string().optional(),
  queue: z
    .string()
    .regex(/^[\w.-]{1,64}$/, "give up to 64 letters, digits, dots and hyphens")
    .optional(),
});

type FleetOptions = z.output<typeof fleetOptions>;

/** `undefined` where no Redis is named. The variable is for a URL with a password, since `ps` shows flags. */
export async function openRedisStore(options: FleetOptions): Promise<JobStore | undefined> {
  const { redis: url = process.env.PATCHWARDEN_REDIS || undefined, queue = "service", jobExpiry } = options;
  if (url === undefined) return undefined;
  if (!/^rediss?:\/\/./.test(url) || !URL.canParse(url))
    throw new SetupError("usage_error", "--redis takes a URL such as redis://localhost:6379, or rediss:// for TLS.");
  const { RedisStore } = await import("./redis/store.ts");
  const store = await RedisStore.open(url, { queue, keepMs: jobExpiry * 1000 });
  if (!(await store.isDurable().catch(() => true)))
    log.warn("Redis will lose jobs if it restarts. Start it with --appendonly yes --appendfsync always.");
  return store;
}

/** `patchwarden worker`: on Redis, or as the child of a `serve` that has none. */
export async function workUntil(ended: Promise<unknown>, ownFlags: Record<string, unknown>): Promise<void> {
  const inherited = supervisorsFlags();
  const orphaned = inherited ? [process.connected && once(process, "disconnect")] : [];
  const options = parseOptions(fleetOptions, inherited ?? ownFlags);
  const grant = serverGrantOf(flagsBesides(fleetOptions, inherited ?? ownFlags), true, { opensFolders: false });
  const store = inherited
    ? reportToSupervisor(openEmbeddedStore(inherited.queue, options))
    : await openRedisStore(options);
  if (!store)
    throw new SetupError("usage_error", "A worker needs --redis URL. With no Redis, `patchwarden serve` runs its own.");
  const { perform, close } = performerFor(grant, { storesRuns: true });
  try {
    await requireSandbox(grant).catch((error: unknown) => {
      // Among others, it would take jobs that they could have run.
      if (!inherited && !grant.actions) throw error;
      log.warn(`Each job that runs code here will end inconclusive. ${messageOf(error)}`);
    });
    const worker = new Worker({
      ...{ store, perform, ...paceOf(options) },
      onEnd: ({ id, tenant, kind }, status) => log.info("job ended", { job: nameInLog(id), tenant, kind, status }),
    });
    log.info("worker ready");
    await Promise.race([ended, ...orphaned]);
    await worker.close();
  } finally {
    await close().finally(() => store.close());
  }
}
