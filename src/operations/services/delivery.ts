import type { RunResult } from "../../evidence/result.ts";
import { listingOf } from "./artifacts.ts";
import { Redaction } from "./redaction.ts";
import { artifactsOf } from "./run-artifacts.ts";
import { type RunView, viewOf } from "./run-view.ts";
import type { Delivery } from "./service.ts";

export function deliveryOf(result: RunResult, options: { repo?: string; sealed?: string }): Delivery<RunView> {
  const redaction = new Redaction(result, options);
  const view = viewOf(result, redaction);
  const artifacts = artifactsOf(result.out, redaction, view);
  const runs = [{ folder: result.out, sealed: options.sealed }];
  return { result: { ...view, artifacts: artifacts.map(listingOf) }, artifacts, runs };
}
