import type { MiddlewareHandler } from "hono";
import { matchedRoutes } from "hono/route";
import { collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import { log } from "../jobs/log.ts";
import type { JobStore } from "../jobs/store.ts";
import type { Variables } from "./api.ts";

/** Both name a request by its route's pattern, since the path itself may hold a link or a job's id. */
export function telemetry(store: JobStore): { registry: Registry; observe: MiddlewareHandler<Variables> } {
  const registry = new Registry();
  collectDefaultMetrics({ register: registry });
  const durations = new Histogram({
    ...{ name: "patchwarden_http_request_duration_seconds", help: "Until the answer's headers." },
    ...{ labelNames: ["method", "route", "status"], registers: [registry] },
  });
  new Gauge({
    ...{ name: "patchwarden_jobs", help: "Open jobs in the store.", labelNames: ["status"], registers: [registry] },
    async collect() {
      for (const [status, amount] of Object.entries(await store.counts())) this.set({ status }, amount);
    },
  });
  return {
    registry,
    async observe(http, next) {
      const stop = durations.startTimer();
      await next();
      const route = matchedRoutes(http).find(({ method }) => method !== "ALL")?.path ?? "/*";
      const labels = { method: http.req.method, route, status: http.res.status };
      const ms = Math.round(stop(labels) * 1000);
      if (labels.route !== "/healthz") log.info("request", { ...labels, tenant: http.get("tenant")?.name, ms });
    },
  };
}
