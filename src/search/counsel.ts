import type { Advice, Adviser, Consultation } from "../proposers/adviser.ts";
import type { Referee } from "../referee/referee.ts";
import type { Emit, Purpose } from "./events.ts";

/** What it takes to ask the run's model for something other than a patch. */
export interface Counsel {
  readonly referee: Referee;
  readonly adviser: Adviser;
  /** Fires on cancellation, and at the deadline. */
  readonly signal: AbortSignal;
  readonly deadline: AbortSignal;
  readonly emit: Emit;
}

export function consult<T>(
  { adviser, signal, emit }: Counsel,
  purpose: Purpose,
  consultation: Consultation<T>,
): Promise<Advice<T>> {
  emit({ type: "consulting", purpose });
  return adviser.consult(consultation, {
    signal,
    onRequest: (request) => emit({ type: "model_request", attempt: null, index: null, purpose, ...request }),
  });
}
