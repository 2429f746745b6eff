import type { Context } from "hono";
import type { z } from "zod";
import type { Desk } from "../jobs/desk.ts";
import type { JobStore } from "../jobs/store.ts";
import type { Grant } from "../operations/services/grant.ts";
import type { Links } from "./links.ts";
import type { Tenant } from "./tenants.ts";

/** All of it can be made again from the flags and the store, so replicas are alike. */
export interface Office {
  readonly desk: Desk;
  readonly store: JobStore;
  readonly grant: Grant;
  readonly links: Links;
}

export interface Call<Params, Body> extends Office {
  readonly tenant: Tenant;
  /** Those of the path and of the query. */
  readonly params: Params;
  readonly body: Body;
  readonly http: Context;
}

/** One operation of the API. The server and its OpenAPI document are both made from these. */
export interface Route<
  Params extends z.ZodObject = z.ZodObject,
  Body extends z.ZodObject = z.ZodObject,
  Output extends z.ZodObject = z.ZodObject,
> {
  readonly id: string;
  readonly method: "get" | "post";
  /** With `{name}` for a parameter. */
  readonly path: string;
  readonly description: string;
  readonly params: Params;
  readonly body?: Body;
  /** Absent for a stream of events. */
  readonly output?: Output;
  /** Whether it answers 202 for a job that has not ended, and takes an `Idempotency-Key`. */
  readonly startsJob?: boolean;
  answer(call: Call<z.output<Params>, z.output<Body>>): Promise<z.output<Output> | Response>;
}

export function defineRoute<Params extends z.ZodObject, Body extends z.ZodObject, Output extends z.ZodObject>(
  route: Route<Params, Body, Output>,
): Route {
  return route;
}
