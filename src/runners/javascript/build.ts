import { readdirSync } from "node:fs";
import { join } from "node:path";
import { type FileChange, sameState } from "../../patch/change.ts";
import type { Workspace } from "../../sandbox/sandbox.ts";
import { unique } from "../../support/collections.ts";
import { ifPresent } from "../../support/errors.ts";
import { foldersAbove } from "../../support/places.ts";
import { readState } from "../../target/disk.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import { surveyFolder } from "../../target/survey.ts";
import type { Target } from "../../target/target.ts";
import { resultByExitCode } from "../interruptions.ts";
import { type SuiteRun, wholeFile } from "../runner.ts";
import type { Workshop } from "../workshop.ts";
import { type Command, shellLine } from "./scripts.ts";

interface Build {
  readonly built: Snapshot;
  readonly step: Partial<SuiteRun>;
}

/**
 * Runs the test script's build steps, since a stale `dist/` would otherwise be tested in the candidate's place.
 * The many runs over one snapshot share one build, if it succeeded.
 */
export function builder(
  commands: readonly Command[],
  workshop: Workshop,
): (files: Snapshot, timeoutMs: number) => Promise<Build> {
  const made = new WeakMap<Snapshot, Build>();
  return async (files, timeoutMs) => {
    const known = made.get(files);
    if (known) return known;
    const { built, step } = await build(commands, files, workshop, timeoutMs);
    const { results } = step;
    if (results?.[0]?.outcome === "passed") made.set(files, { built, step: { results } });
    return { built, step };
  };
}

async function build(
  commands: readonly Command[],
  files: Snapshot,
  workshop: Workshop,
  timeoutMs: number,
): Promise<Build> {
  if (commands.length === 0) return { built: files, step: {} };
  let built = files;
  const execution = await workshop.run(files, {
    command: ["/bin/sh", "-c", commands.map(shellLine).join(" && ")],
    toolchains: [workshop.node()],
    timeoutMs,
    harvest(workspace) {
      built = files.with(productsIn(workspace, files, workshop.target));
    },
  });
  const result = resultByExitCode(
    wholeFile("package.json::build", "package.json", "group"),
    execution,
    workshop.limits,
  );
  return { built, step: { results: [result], executions: [execution] } };
}

/** What a build wrote, and what it cleared out of the folders that it wrote to. */
function productsIn(
  { merged, written }: Workspace,
  files: Snapshot,
  { folder, repository: { prefix } }: Target,
): Pick<FileChange, "path" | "after">[] {
  const paths = surveyFolder(written)
    .files.filter((path) => path.startsWith(prefix))
    .map((path) => path.slice(prefix.length));
  const stale = unique(paths.flatMap(foldersAbove)).flatMap((above) => {
    const kept = new Set(readdirSync(join(merged, prefix, above)));
    const before = ifPresent(() => readdirSync(join(folder, above))) ?? [];
    return before.filter((name) => !kept.has(name)).map((name) => ({ path: join(above, name), after: undefined }));
  });
  const products = paths.map((path) => ({ path, after: readState(join(written, prefix, path)) }));
  return [...stale, ...products.filter(({ path, after }) => !sameState(after, files.read(path)))];
}
