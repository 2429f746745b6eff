import { basename, relative, resolve } from "node:path";
import type { FileChange } from "../patch/change.ts";
import { type LoadedPolicy, loadPolicy } from "../policy/policy.ts";
import type { ReproductionTest } from "../search/reproduction.ts";
import { SetupError } from "../support/errors.ts";
import { isFile, isWithin } from "../support/places.ts";
import { readState } from "../target/disk.ts";
import { changesSince, mergeBaseWithHead, requireCleanAt, resolveCommit, uncommittedPaths } from "../target/history.ts";
import { loadSealed, locate, type Sealed } from "../target/sealed.ts";
import type { Snapshot } from "../target/snapshot.ts";
import type { Target } from "../target/target.ts";
import { earlierEvidenceIn } from "./concealment.ts";
import type { RunOptions } from "./options.ts";

/** The base, and all that is read from it. */
export interface Pinned extends LoadedPolicy {
  readonly target: Target;
  readonly base: Snapshot;
  /** The commit that the base is, if it is exactly one. */
  readonly baseCommit: string | undefined;
  /** What the working tree has that the base does not. */
  readonly sinceBase: readonly FileChange[];
  readonly sealed: Sealed | undefined;
  /** The public script: where it is on this machine, and its place in the project. */
  readonly script: { readonly source: string; readonly path: string } | undefined;
  readonly artifact: string | undefined;
  readonly modelTest?: ReproductionTest;
}

/** As one of the base's tests, it is out of every candidate's reach, and in no patch. */
export function withModelTest(pinned: Pinned, modelTest: ReproductionTest): Pinned {
  const { path, content } = modelTest;
  return { ...pinned, modelTest, base: pinned.base.with([{ path, after: { content, mode: "file" } }]) };
}

export interface Pinning {
  /** The working tree is the thing to judge, so the base is where its history leaves `--base`. */
  readonly treeIsPatch?: boolean;
  /** The base is the working tree less these changes, and no commit. */
  readonly since?: readonly FileChange[];
}

export function pin(target: Target, options: RunOptions, { treeIsPatch, since }: Pinning): Pinned {
  if (options.targetCommit) requireCleanAt(target, options.targetCommit);
  const named = options.base && (target.origin?.base ?? options.base);
  const revision = treeIsPatch ? mergeBaseWithHead(target, named ?? "HEAD") : named;
  const commit = revision === undefined ? undefined : resolveCommit(target, revision);
  const changes = since ?? (commit ? changesSince(target, commit) : []);
  let base = target.workingTree.with(changes.map(({ path, before }) => ({ path, after: before })));

  const sealed = options.sealed === undefined ? undefined : loadSealed(options.sealed, target, base);
  if (sealed?.inside) base = base.without(sealed.inside);
  const telltales = (sealed ? earlierEvidenceIn(target) : [])
    .filter((path) => isWithin(path, target.folder))
    .map((path) => relative(target.folder, path));
  for (const path of telltales) base = base.without(path);
  const script = options.publicTest === undefined ? undefined : placeScript(options.publicTest, target);
  if (script && !base.read(script.path)) base = base.with([{ path: script.path, after: readState(script.source) }]);
  // Tests that the user has just written and named on the command line belong to the question, not the answer.
  const isNamed = (path: string): boolean =>
    path === script?.path || (sealed?.inside !== undefined && isWithin(path, sealed.inside));
  return {
    ...{ target, base, sealed, script, ...loadPolicy(base) },
    baseCommit: since
      ? undefined
      : (commit ?? (target.commit && uncommittedPaths(target).length === 0 ? target.commit : undefined)),
    sinceBase: changes.filter(({ path, before }) => !telltales.includes(path) && (before || !isNamed(path))),
    artifact: options.artifact === undefined ? undefined : placeArtifact(options.artifact, target),
  };
}

function placeScript(path: string, target: Target): Pinned["script"] {
  const source = locate(path, target, "--public-test");
  if (!isFile(source)) throw new SetupError("usage_error", `--public-test ${path} is not a file. Name one script.`);
  if (isWithin(source, target.folder)) return { source, path: relative(target.folder, source) };
  const name = basename(source);
  return { source, path: target.workingTree.read(name) ? `public_${name}` : name };
}

function placeArtifact(path: string, target: Target): string {
  const place = resolve(target.folder, path);
  if (place !== target.folder && isWithin(place, target.folder)) return relative(target.folder, place);
  throw new SetupError(
    "usage_error",
    `--artifact ${path} is not inside the project. Give a file's path relative to ${target.name}.`,
  );
}
