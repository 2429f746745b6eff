import { once } from "node:events";
import { serverGrantOf } from "../../jobs/back-end.ts";
import { reportToSupervisor, supervisorsFlags } from "../../jobs/child.ts";
import { fleetOptions, openStore, redisUrlOf, startWorker } from "../../jobs/fleet.ts";
import { openLog } from "../../jobs/log.ts";
import { SqliteStore } from "../../jobs/sqlite/store.ts";
import { parseOptions } from "../../operations/operation.ts";
import { flagsBesides, requireSandbox } from "../../operations/services/grant.ts";
import { messageOf, SetupError } from "../../support/errors.ts";
import type { Action } from "../action.ts";
import { toldToEnd } from "../signals.ts";

/** An open channel to the supervisor would keep the process alive, even after an error. */
export const workerAction: Action = (_, flags) => work(flags).finally(() => process.connected && process.disconnect());

async function work(ownFlags: Record<string, unknown>): Promise<number> {
  const inherited = supervisorsFlags();
  const [flags, log] = [inherited ?? ownFlags, openLog()];
  const orphaned = inherited ? [process.connected && once(process, "disconnect")] : [];
  const ended = Promise.race([toldToEnd(), ...orphaned]);
  const options = parseOptions(fleetOptions, flags);
  if (!inherited && !redisUrlOf(options))
    throw new SetupError("usage_error", "A worker needs --redis URL. With no Redis, `patchwarden serve` runs its own.");
  const grant = serverGrantOf(flagsBesides(fleetOptions, flags), true, { opensFolders: false });
  await requireSandbox(grant).catch((error: unknown) => {
    // Among others, it would take jobs that they could have run.
    if (!inherited && !grant.actions) throw error;
    log.warn(`Each job that runs code here will end inconclusive. ${messageOf(error)}`);
  });
  const store = await openStore(options, log, "");
  if (store instanceof SqliteStore) reportToSupervisor(store);
  const worker = startWorker(store, grant, options, log);
  log.info("worker ready");
  await ended;
  await worker.close();
  return 0;
}
