import type { ModelRequest } from "../proposers/wire/model.ts";
import type { Reason } from "../referee/reasons.ts";
import type { StepName } from "../referee/ruling.ts";
import type { Candidate } from "./candidate.ts";

/** What a model is asked for, where that is no patch. */
export type Purpose = "reproduce" | "tell_apart" | "choose";

/** The one stream of progress. The terminal and the audit log both read it. */
export type RunEvent =
  | { readonly type: "fetching"; readonly url: string }
  /** `what` is a kind of cache entry, such as `python` or `node`. */
  | { readonly type: "installing"; readonly what: string }
  | { readonly type: "reproducing"; readonly runner: string; readonly sandbox: string }
  | { readonly type: "reproduced"; readonly failing: number; readonly passing: number; readonly setAside: number }
  /** Comes before anything is sent to `destination`. `chosenBy` is the variable that chose, where no option did. */
  | {
      readonly type: "proposer_chosen";
      readonly provider: string;
      readonly model: string | null;
      readonly destination: string | null;
      readonly chosenBy: string | null;
    }
  /** A test that a model wrote has joined the base, and cannot change any more. */
  | { readonly type: "test_frozen"; readonly path: string; readonly sha256: string }
  | { readonly type: "round_started"; readonly attempt: number; readonly provider: string; readonly samples: number }
  | { readonly type: "consulting"; readonly purpose: Purpose }
  /** A request with a `purpose` belongs to no round and no candidate. */
  | ({
      readonly type: "model_request";
      readonly attempt: number | null;
      readonly index: number | null;
      readonly purpose?: Purpose;
    } & ModelRequest)
  | { readonly type: "step_started"; readonly index: number; readonly step: StepName }
  | { readonly type: "judged"; readonly candidate: Candidate }
  | { readonly type: "search_ended"; readonly attempt: number; readonly reason: Reason }
  | {
      readonly type: "accepted";
      readonly candidate: Candidate;
      readonly among: number;
      /** Whether more than size decided among them. */
      readonly wasRanked: boolean;
      readonly duties: object | null;
    }
  /** The run ended for a reason that is no ruling on a candidate. */
  | { readonly type: "stopped"; readonly reason: Reason };

export type Emit = (event: RunEvent) => void;
