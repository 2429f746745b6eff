import type { Execution } from "../sandbox/sandbox.ts";
import { languageOf } from "../syntax/parse.ts";
import type { Snapshot } from "../target/snapshot.ts";
import type { ShimRequest } from "./protocol.ts";
import type { Task } from "./task.ts";

export type Launch = Pick<Task, "timeoutMs" | "signal" | "onReport" | "onStart">;

/** Test processes that were started ahead, over the base. Each takes one request, and has run none of the project's code. */
export interface Standby {
  /** `undefined` where these files need a cold start. */
  run(files: Snapshot, request: ShimRequest, launch: Launch): Promise<Execution | undefined>;
}

/** What a waiting process must rewrite to turn `base` into `files`; `undefined` unless only the text of code differs. */
export function editsBetween(base: Snapshot, files: Snapshot): ShimRequest["edits"] {
  const edits: Record<string, string> = {};
  for (const path of files.changedSince(base)) {
    const state = files.read(path);
    if (!state || !languageOf(path) || state.mode === "symlink" || base.read(path)?.mode !== state.mode)
      return undefined;
    edits[path] = state.content.toString("base64");
  }
  return edits;
}
