import type { RunPage } from "../../src/evidence/page/schema.ts";
import type { Verdict } from "../../src/referee/reasons.ts";

export interface ServerInfo {
  readonly version: string;
  readonly tenant: string;
  readonly allowed_repositories: readonly string[];
  readonly takes_uploads: boolean;
}

export interface Job {
  readonly job_id: string;
  readonly kind: string;
  readonly title: string;
  readonly status: "queued" | "running" | "completed" | "failed" | "cancelled";
  readonly terminal: boolean;
  readonly created_at: string;
  readonly verdict?: Verdict;
  readonly run_ids?: readonly string[];
  readonly error?: { readonly code: string; readonly message: string };
  readonly result?: { readonly demo?: { scenes: readonly { run_id: string; title: string; verdict: Verdict }[] } };
}

export interface Progress {
  readonly sequence: number;
  readonly message: string;
  readonly candidate?: Lane;
}

/** Where one candidate stands. */
export interface Lane {
  readonly index: number;
  readonly state: "running" | Verdict;
  readonly reason?: string;
}

export interface LinkedRun {
  readonly run: RunPage;
  readonly files: readonly { readonly name: string; readonly bytes: number; readonly sha256: string }[];
  readonly expires_at: string;
}
