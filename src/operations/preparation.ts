import { isUtf8 } from "node:buffer";
import type { RunResult } from "../evidence/result.ts";
import { withoutLeadingDot } from "../patch/paths/names.ts";
import { changesFromFiles } from "../patch/whole-files.ts";
import { pathMatcher } from "../policy/patterns.ts";
import { policyFile } from "../policy/policy.ts";
import { Library } from "../proposers/model/library.ts";
import { failedProposal, type Proposal, proposalFrom } from "../proposers/proposer.ts";
import type { Referee } from "../referee/referee.ts";
import { isEditable } from "../referee/screen/scope.ts";
import { sha256 } from "../support/digest.ts";
import { SetupError } from "../support/errors.ts";
import { reasonsOf } from "./check.ts";
import type { Context } from "./operation.ts";
import type { RunOptions } from "./options.ts";
import { takeRoad } from "./road.ts";

/** A file comes back whole, so it has to fit a model's reply. */
export const largestFileBytes = 64_000;

export interface Prepared {
  readonly commit: string;
  readonly baselineSha256: string;
  readonly changes: readonly { readonly path: string; readonly content: string }[];
}

/** Runs the base, and lets `study` look at it while the sandbox is still open. */
export async function prepare<T>(
  options: RunOptions,
  context: Context,
  study: (referee: Referee) => Promise<T>,
): Promise<{ result: RunResult; found: T | undefined }> {
  let found: T | undefined;
  const result = await takeRoad("check", options, context, async (session, target) => {
    const { referee } = await session.reproduce(session.pin(target));
    found = await study(referee);
    return reasonsOf(referee);
  });
  return { result, found: result.verdict === "inconclusive" ? undefined : found };
}

/** Judges whole files that were written against a preparation, unless the project is no longer as that one found it. */
export function verifyPrepared(options: RunOptions, prepared: Prepared, context: Context): Promise<RunResult> {
  return takeRoad("verify", options, context, async (session, target) => {
    if (target.commit !== prepared.commit)
      throw mismatch(`The repository is at ${target.commit}, not ${prepared.commit}`);
    const { referee } = await session.reproduce(session.pin(target), { mayReuse: true });
    if (baselineSha256(referee) !== prepared.baselineSha256)
      throw mismatch("The base's tests do not give the expected baseline_sha256");
    const court = session.openCourt(referee, { mayEditTests: false, racing: false, workers: 1 });
    return (await court.decide(court.receive(proposalOf(prepared, referee), 0, 1))).ruling.reasons;
  });
}

function mismatch(what: string): SetupError {
  return new SetupError("target_mismatch", `${what}. Prepare again, and write the changes against what that gives.`);
}

function proposalOf({ changes }: Prepared, referee: Referee): Proposal {
  const inventory = new Set(inventoryOf(referee, new Library(referee.brief)));
  const file = changes.map(({ path }) => withoutLeadingDot(path)).find((path) => !inventory.has(path));
  if (file === undefined) return proposalFrom(() => changesFromFiles(changes, referee.brief.base));
  const message = `${file} is not in the prepared inventory.`;
  return failedProposal({ code: "outside_editable_allowlist", file, message });
}

/** Which tests have to be fixed, in which tree. Messages stay out: they hold timings, addresses and temporary paths. */
export function baselineSha256({ brief, suite, targets, baseline, sealedFailures }: Referee): string {
  const { target, base } = brief;
  const failing = targets.map(({ id }) => id.replaceAll(target.repository.top, "")).sort();
  const tests = baseline.run.results.filter(({ kind }) => kind === "test").length;
  return sha256(
    JSON.stringify([target.commit, target.digestOf(base), suite.name, tests, failing, sealedFailures.length > 0]),
  );
}

/** The files that may be replaced: the project's own text, less its tests and whatever the policy keeps closed. */
export function inventoryOf({ brief, harness }: Referee, library: Library): string[] {
  const [mayEdit, isProtected] = [isEditable(brief), pathMatcher([...brief.policy.protected_paths, policyFile])];
  const isSmallText = (path: string): boolean => {
    const content = library.files.read(path)?.content ?? Buffer.alloc(0);
    return content.length <= largestFileBytes && isUtf8(content) && library.text(path) !== undefined;
  };
  return [...library.files.paths]
    .filter((path) => mayEdit(path) && !isProtected(path) && harness.roleOf(path) === "source" && isSmallText(path))
    .sort();
}
