import { type ActionsOptions, actionsOptions, actionsToken } from "../github/backend/options.ts";
import { actionsPerformer } from "../github/backend/performer.ts";
import { parseOptions } from "../operations/operation.ts";
import { flagsBesides, type Grant, grantOf } from "../operations/services/grant.ts";
import { performerWithin } from "./perform.ts";
import type { Perform } from "./worker.ts";

export interface ServerGrant extends Grant {
  /** Set where repositories are run by GitHub Actions, and not on this machine. */
  readonly actions?: ActionsOptions;
}

export function serverGrantOf(...[flags, ...rest]: Parameters<typeof grantOf>): ServerGrant {
  const grant = grantOf(flagsBesides(actionsOptions, flags), ...rest);
  if (Object.keys(actionsOptions.shape).every((name) => flags[name] === undefined)) return grant;
  const actions = parseOptions(actionsOptions, flags);
  // Its lack is to stop the server, and not each job.
  actionsToken(grant);
  return { ...grant, actions };
}

export function performerFor(
  grant: ServerGrant,
  options?: Parameters<typeof performerWithin>[1],
): { perform: Perform; close: () => Promise<unknown> } {
  const here = performerWithin(grant, options);
  return grant.actions ? { ...here, perform: actionsPerformer(grant.actions, grant, here.perform) } : here;
}
