import { lstatSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { declaredPackages, languageVersions, manifestsOf } from "../environment/manifests/index.ts";
import { Scratch } from "../support/scratch.ts";
import { listSome, shorten } from "../support/text.ts";
import { mebibyte } from "../support/units.ts";
import { requireCleanAt, uncommittedPaths } from "../target/history.ts";
import { loadSealed } from "../target/sealed.ts";
import type { Target } from "../target/target.ts";
import { entryPointsOf } from "./inspection/entry-points.ts";
import { planOf } from "./inspection/plan.ts";
import { type InspectResult, inspectResultSchema, type Risk } from "./inspection/result.ts";
import { policyIn, risksOf } from "./inspection/risks.ts";
import { openTarget } from "./open-target.ts";
import { defineOperation } from "./operation.ts";
import { runOptions } from "./options.ts";

const inspectOptions = runOptions
  .pick({
    ...{ repo: true, targetCommit: true, sealed: true, runner: true, python: true },
    ...{ maxDownloadBytes: true, downloadTimeout: true },
  })
  .extend({ maxFiles: z.int().min(0).max(100_000).default(200) });

const languages = { python: "Python", node: "Node", go: "Go", cargo: "Rust", maven: "Java" } as const;
const largestReadBytes = 16 * mebibyte;
const mostPackages = 500;
const mostEntryPoints = 100;

/** Says how the project would be tested, and what it asks for. It runs nothing of the project's. */
export const inspect = defineOperation(inspectOptions, inspectResultSchema, async (options, context) => {
  const scratch = new Scratch();
  let release: (() => void) | undefined;
  try {
    const opened = await openTarget(options, context, scratch, { runsCode: false });
    release = opened.release;
    context.signal?.throwIfAborted();
    if (!opened.target) throw opened.failure;
    return look(opened.target, options, opened.notes);
  } finally {
    release?.();
    scratch.remove();
  }
});

function look(target: Target, options: z.output<typeof inspectOptions>, omissions: readonly string[]): InspectResult {
  const { origin, workingTree } = target;
  if (options.targetCommit) requireCleanAt(target, options.targetCommit);
  const sealed = options.sealed && loadSealed(options.sealed, target, workingTree).inside;
  const shown = sealed ? workingTree.without(sealed) : workingTree;
  const sizeOf = (path: string): number => lstatSync(join(target.folder, path), { throwIfNoEntry: false })?.size ?? 0;
  const files = [...shown.paths].sort(nearestFirst).map((path) => ({ path, bytes: sizeOf(path) }));
  const huge = files.filter(({ bytes }) => bytes > largestReadBytes).map(({ path }) => path);
  const base = shown.with(huge.map((path) => ({ path, after: undefined })));

  const manifests = manifestsOf(base).sort(nearestFirst);
  const declared = declaredPackages(base, manifests);
  const asked = declared.filter(({ locked }) => !locked);
  const entryPoints = entryPointsOf(base, manifests).sort((a, b) => nearestFirst(a.file, b.file));
  const plan = planOf(target, base, options);
  const policy = policyIn(base);
  const risks: Risk[] = [
    ...plan.risks,
    ...policy.risks,
    ...omissions.map((message) => ({ code: "not_fetched", message })),
    ...risksOf({ target, base, declared, testFiles: plan.testFiles }),
    ...(huge.length > 0 ? [{ code: "not_read", message: `Over 16 MiB, and so not read: ${listSome(huge)}.` }] : []),
  ];
  return {
    schema_version: "patchwarden-inspect/v1",
    evidence_level: "P1",
    project: origin?.url ?? target.folder,
    ref: origin?.ref ?? null,
    commit: target.commit ?? null,
    uncommitted_files: uncommittedPaths(target).length,
    tests: plan.tests && { ...plan.tests, files: some(plan.testFiles.toSorted(nearestFirst), options.maxFiles) },
    policy: policy.summary,
    risks,
    languages: languageVersions(base, manifests)
      .slice(0, mostPackages)
      .map(({ ecosystem, version, file }) => fitToShow({ language: languages[ecosystem], version, file })),
    manifests: some(manifests, mostPackages),
    packages: some(asked.map(fitToShow), mostPackages),
    entry_points: some(entryPoints.map(fitToShow), mostEntryPoints),
    files: { ...some(files, options.maxFiles), bytes: files.reduce((sum, { bytes }) => sum + bytes, 0) },
  };
}

function some<T>(all: readonly T[], most: number): { total: number; items: T[] } {
  return { total: all.length, items: all.slice(0, most) };
}

/** So that a list which is cut short still shows the project's top. */
function nearestFirst(a: string, b: string): number {
  return a.split("/").length - b.split("/").length || Number(a > b) - Number(a < b);
}

/** A manifest's text can be of any length, and a URL in it can hold a token. */
function fitToShow<Item extends object>(item: Item): Item {
  const tidy = (text: string): string =>
    shorten(
      shorten(text, 4096)
        .replace(/(?<=:\/\/)[^\s/]*@/g, "")
        .replace(/(:\/\/[^\s?]*)\?\S*/g, "$1"),
      500,
    );
  const entries = Object.entries(item).map(([key, value]) => [key, typeof value === "string" ? tidy(value) : value]);
  return Object.fromEntries(entries);
}
