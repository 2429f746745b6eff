import { dirname, join } from "node:path";
import picomatch from "picomatch";
import { z } from "zod";
import type { FileState } from "../../patch/change.ts";
import { parseJson } from "../../support/json.ts";
import type { Snapshot } from "../../target/snapshot.ts";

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
export function workspacesOf(files: Snapshot, folder: string): string[] {
  const listed = (name: string): string[] => {
    const [, list = ""] =
      /\bpackages"?\s*:\s*(\[[^\]]*\]|(?:\s*(?:-|#).*)+)/.exec(files.text(join(folder, name))) ?? [];
    return list.replace(/#.*/g, "").match(/!?[\w.*@][^\s"',\]]*/g) ?? [];
  };
  const all = [...manifestIn(files, folder).workspaces, ...listed("pnpm-workspace.yaml"), ...listed("lerna.json")];
  const globs = (isNegated: boolean): string[] =>
    all
      .filter((one) => one.startsWith("!") === isNegated)
      .map((one) => join(folder, one.slice(+isNegated), "package.json"));
  const isManifest = picomatch(globs(false), { ignore: globs(true) });
  return [...files.paths]
    .filter((path) => path.endsWith("/package.json") && isManifest(path))
    .map((path) => dirname(path))
    .filter((member) => member !== folder);
}
