import { Hono, type MiddlewareHandler } from "hono";
import { cors } from "hono/cors";
import { secureHeaders } from "hono/secure-headers";
import { JobError } from "../jobs/job-error.ts";
import { once } from "../support/collections.ts";
import { api, routes, type Variables } from "./api.ts";
import { refusalFor, unauthorized } from "./errors.ts";
import { type ListenOptions, refuseStrangers } from "./listener.ts";
import { openApiOf } from "./openapi.ts";
import { page } from "./page.ts";
import type { Office } from "./route.ts";
import { linkedRun } from "./run-routes.ts";
import { telemetry } from "./telemetry.ts";
import type { Tenants } from "./tenants.ts";

const [none, self] = [["'none'"], ["'self'"]];
const contentSecurityPolicy = {
  ...{ defaultSrc: none, baseUri: none, formAction: none, frameAncestors: none },
  ...{ scriptSrc: self, styleSrc: self, connectSrc: self, imgSrc: [...self, "data:"] },
};

const noSuchOperation = new JobError("not_found", "There is no such operation. See /openapi.json.");

/** The order matters: each line guards all below it. */
export function appOf(
  office: Office,
  tenants: Tenants,
  options: ListenOptions & { publicUrl?: string },
): Hono<Variables> {
  const { registry, observe } = telemetry(office.store);
  const document = once(() => openApiOf(routes, options.publicUrl ?? "/"));

  const neverCache: MiddlewareHandler = async (http, next) => {
    await next();
    http.res.headers.set("Cache-Control", "no-store");
  };
  const findTenant: MiddlewareHandler<Variables> = (http, next) => {
    const tenant = tenants.bearing(http.req.header("Authorization"));
    if (!tenant) throw unauthorized();
    http.set("tenant", tenant);
    return next();
  };

  return (
    new Hono<Variables>()
      .onError((error, http) => http.json({ error: refusalFor(error, http) }))
      .notFound((http) => http.json({ error: refusalFor(noSuchOperation, http) }))
      .use(observe, neverCache, secureHeaders({ contentSecurityPolicy, strictTransportSecurity: false }))
      // An orchestrator asks by an address that the server cannot know.
      .get("/healthz", (http) => office.store.counts().then(() => http.json({ ok: true })))
      .use(
        refuseStrangers(options, { hasPage: true }),
        cors({ origin: (origin) => origin, exposeHeaders: ["Retry-After"] }),
      )
      .route("/", page())
      .route("/r", linkedRun(office))
      .get("/openapi.json", (http) => http.json(document()))
      .use(findTenant)
      .get("/metrics", async (http) =>
        http.body(await registry.metrics(), 200, { "Content-Type": registry.contentType }),
      )
      .route("/", api(office))
  );
}
