import { basename, dirname } from "node:path";
import { at, listAt, stringAt } from "../../environment/manifests/data.ts";
import { unique } from "../../support/collections.ts";
import { isWithin } from "../../support/places.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import type { Selection } from "../protocol.ts";
import { isDoctest } from "./doctests.ts";
import type { TestBinary } from "./output.ts";
import { crateOf, manifestOf } from "./rules.ts";

/** The part of a suite that a selection needs. */
export interface Part {
  /** By their root files. */
  readonly binaries: readonly TestBinary[];
  /** The crates whose doctests it needs. */
  readonly documented: readonly string[];
}

/** `undefined` where it takes the whole suite to be sure. `known` are the base's binaries. */
export function partFor(selection: Selection, known: readonly TestBinary[], files: Snapshot): Part | undefined {
  const units = selection.until ?? selection.tests?.units;
  const filesOf = (doctests: boolean): string[] =>
    selection.files.filter(
      (file) => units?.some((id) => (id === file || id.startsWith(`${file}::`)) && isDoctest(id) === doctests) ?? true,
    );
  const holders = filesOf(false)
    .filter((file) => !file.endsWith(".md"))
    .map((file) => holdersOf(file, known));
  if (holders.some(({ length }) => length === 0)) return undefined;
  const documents = filesOf(true).filter((file) => !known.some(({ root, kind }) => root === file && kind !== "lib"));
  return {
    binaries: unique(holders.flat()),
    documented: unique(documents.flatMap((file) => crateOf(files, file) ?? [])),
  };
}

/** A module may belong to any target whose root lies above it. A file straight under `tests/` is a target, and perhaps new. */
function holdersOf(file: string, known: readonly TestBinary[]): readonly TestBinary[] {
  const own = known.filter(({ root }) => root === file);
  if (own.length > 0 || !file.endsWith(".rs") || basename(file) === "main.rs") return own;
  return known.filter(
    ({ root, kind }) => isWithin(file, dirname(root)) && !(kind === "test" && dirname(root) === dirname(file)),
  );
}

/** The arguments of `shim/build.sh`. The packages stay the same for any part, since their choice decides the features. */
export function buildArguments(files: Snapshot, workspaces: readonly string[], part?: Part): string[] {
  return workspaces.flatMap((workspace) => {
    const packages = at(manifestOf(files, workspace), "workspace", "default-members")
      ? "--offline"
      : "--offline\n--workspace";
    const own = part?.binaries.filter((binary) => binary.workspace === workspace);
    const targets = own?.flatMap(({ kind, name }) => (kind === "lib" ? "--lib" : `--${kind}=${name}`)) ?? [
      "--tests",
      "--examples",
    ];
    const hasDoctests = part?.documented.some((crate) => workspace === "." || isWithin(crate, workspace)) ?? true;
    return [
      workspace,
      targets.length > 0 ? [packages, ...unique(targets)].join("\n") : "",
      hasDoctests ? packages : "",
    ];
  });
}

/** With `harness = false` a test is a program, and its exit code is all that it says. */
export function hasOwnHarness({ crate, kind, name }: TestBinary, files: Snapshot): boolean {
  const targets = listAt(manifestOf(files, crate), kind);
  return targets.some(
    (target) => at(target, "harness") === false && (kind === "lib" || stringAt(target, "name") === name),
  );
}
