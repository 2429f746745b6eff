import { randomBytes, randomUUID } from "node:crypto";
import { z } from "zod";
import { serverGrantOf } from "../jobs/back-end.ts";
import { superviseWorker } from "../jobs/child.ts";
import { Desk } from "../jobs/desk.ts";
import { openEmbeddedStore } from "../jobs/embedded.ts";
import { fleetOptions, openRedisStore } from "../jobs/fleet.ts";
import { quotaOf } from "../jobs/options.ts";
import { SqliteStore } from "../jobs/sqlite/store.ts";
import { parseOptions } from "../operations/operation.ts";
import { flagsBesides } from "../operations/services/grant.ts";
import { sha256 } from "../support/digest.ts";
import { appOf } from "./app.ts";
import { Links } from "./links.ts";
import { type Listening, listen, listenOptions } from "./listener.ts";
import { loadTenants } from "./tenants.ts";

const doorOptions = listenOptions.extend({
  tenants: z.string().min(1).optional(),
  publicUrl: z.url({ protocol: /^https?$/ }).optional(),
});
const serveOptions = doorOptions.extend(fleetOptions.shape);

/** Starts `patchwarden serve`. The flags that are not the door's own make the grant. */
export async function serve(flags: Record<string, unknown>): Promise<Listening & { tokensIn: string }> {
  const options = parseOptions(serveOptions, flags);
  if (options.publicUrl) options.allowHost.push(new URL(options.publicUrl).hostname);
  const grant = serverGrantOf(flagsBesides(serveOptions, flags), true, { opensFolders: false });
  const tenants = loadTenants(options);
  // A user's servers share one file, and none is to run the jobs of another.
  const ownQueue = options.queue ?? sha256(`${options.host} ${options.port || randomUUID()}`);
  const store = (await openRedisStore(options)) ?? openEmbeddedStore(ownQueue, options);
  const desk = new Desk({ store, grant, quotaOf: (name) => tenants.named(name)?.quota ?? quotaOf(options) });
  try {
    const links = new Links(await store.secret(randomBytes(32).toString("hex")), tenants);
    const server = await listen(options, appOf({ desk, store, grant, links }, tenants, options));
    const worker = store instanceof SqliteStore ? superviseWorker(store, flagsBesides(doorOptions, flags)) : undefined;
    return {
      ...{ url: server.url, tokensIn: tenants.source },
      async close() {
        for (const part of [server, desk, worker, store]) await part?.close();
      },
    };
  } catch (error) {
    await store.close();
    throw error;
  }
}
