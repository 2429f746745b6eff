import { dirname, join } from "node:path";
import { z } from "zod";
import { fromJson, fromYaml, stringsAt } from "../../environment/manifests/data.ts";
import type { FileState } from "../../patch/change.ts";
import { remembered, rememberedWeakly } from "../../support/collections.ts";
import { parseJson } from "../../support/json.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import { matching } from "../matching.ts";

const texts = z.record(z.string(), z.string()).catch({});
const patterns = z.array(z.string());
const manifestSchema = z.looseObject({
  name: z.string().optional().catch(undefined),
  main: z.string().optional().catch(undefined),
  scripts: texts,
  dependencies: texts,
  devDependencies: texts,
  workspaces: z.union([patterns, z.object({ packages: patterns }).transform(({ packages }) => packages)]).catch([]),
});

export type Manifest = z.output<typeof manifestSchema>;

/** A broken manifest reads as an empty one: Node reports it, as a failure that a patch can fix. */
export function manifestOf(file: FileState | undefined): Manifest {
  const parsed = file && parseJson(file.content, manifestSchema);
  return parsed && "value" in parsed ? parsed.value : manifestSchema.parse({});
}

export function manifestIn(files: Snapshot, folder: string): Manifest {
  return manifestOf(files.read(join(folder, "package.json")));
}

/** In the package's own manifest, or in the project's. */
export function dependsOn(files: Snapshot, folder: string, name: string): boolean {
  return [folder, ""]
    .map((one) => manifestIn(files, one))
    .some(({ dependencies, devDependencies }) => Object.hasOwn({ ...dependencies, ...devDependencies }, name));
}

/** The folders of a package's workspaces, as npm, Yarn, pnpm or Lerna is told of them. */
export function workspacesOf(files: Snapshot, folder: string): readonly string[] {
  return workspacesIn(files)(folder);
}

/** Each runner asks, and again for each script. */
const workspacesIn = rememberedWeakly((files: Snapshot) =>
  remembered((folder: string) => findWorkspaces(files, folder)),
);

function findWorkspaces(files: Snapshot, folder: string): string[] {
  const listed = (name: string, read: (text: string) => unknown): string[] =>
    files.has(join(folder, name)) ? stringsAt(read(files.text(join(folder, name))), "packages") : [];
  const all = [
    ...manifestIn(files, folder).workspaces,
    ...listed("pnpm-workspace.yaml", fromYaml),
    ...listed("lerna.json", fromJson),
  ];
  const globs = (isNegated: boolean): string[] =>
    all
      .filter((one) => one.startsWith("!") === isNegated)
      .map((one) => join(folder, one.slice(+isNegated), "package.json"));
  if (all.length === 0) return [];
  const manifests = [...files.paths].filter((path) => path.endsWith("/package.json"));
  const leftOut = new Set(matching(manifests, globs(true)));
  return matching(manifests, globs(false))
    .filter((path) => !leftOut.has(path))
    .map((path) => dirname(path))
    .filter((member) => member !== folder);
}
