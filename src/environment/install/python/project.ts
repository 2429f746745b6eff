import { chmodSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import type { Workspace } from "../../../sandbox/sandbox.ts";
import { unique } from "../../../support/collections.ts";
import { foldersAbove, isRealFolder, isWithin, listFolder } from "../../../support/places.ts";
import { firstLine, lastLines } from "../../../support/text.ts";
import { readState } from "../../../target/disk.ts";
import { type Snapshot, textOf } from "../../../target/snapshot.ts";
import { surveyFolder } from "../../../target/survey.ts";
import type { Target } from "../../../target/target.ts";
import { textReader } from "../../manifests/index.ts";
import { InstallError, succeeded } from "../failure.ts";
import type { Entry } from "../installer.ts";
import { writeTexts } from "../site.ts";
import { buildRequirements } from "./backend.ts";
import { staticMetadata } from "./metadata.ts";
import type { PythonTools } from "./uv.ts";
import { likelyVersion, withVersion } from "./version.ts";
import { backendFor } from "./virtualenv.ts";

export interface Built {
  /** The core metadata, which names the package and what it needs. */
  readonly metadata: string;
  /** The project's folders that its packages are imported from. */
  readonly roots: string[];
  /** What the build wrote into the project, such as a version file or an extension. Kept below `generated/`. */
  readonly generated: string[];
  /** Its entry points for pytest. */
  readonly plugins: string;
  /** Why the metadata had to be read from the files, if it had. */
  readonly failure?: string;
}

/**
 * Makes an editable install, offline, and keeps only its metadata and scripts, in `site/`: no copy of the project's
 * code stays. A build can run any file of the project, so the whole tree is in the key.
 */
export function buildProject(tools: PythonTools, files: Snapshot, folder: string): Promise<Entry<Built>> {
  const { depot, python, uv } = tools;
  const { target } = depot;
  const version = likelyVersion(target, files);
  const key = [python.toolchain.executable, python.version, target.digestOf(files), folder, version];
  return depot.obtain("python-project", key, async (site): Promise<Built> => {
    const [read, packages] = [textReader(files), join(site.folder, "site")];
    const fallBack = (failure: string): Built => {
      for (const name of readdirSync(site.folder)) rmSync(join(site.folder, name), { recursive: true });
      const { metadata, texts } = staticMetadata(folder, read, version);
      writeTexts(packages, texts);
      return {
        metadata,
        roots: [folder, join(folder, "src")],
        generated: [],
        plugins: pluginsIn(Object.values(texts).at(-1) ?? ""),
        failure,
      };
    };
    const backend = await backendFor(tools, buildRequirements(folder, read)).catch((error: unknown) => {
      if (error instanceof InstallError && error.isUnresolvable) return error;
      throw error;
    });
    if (backend instanceof InstallError) return fallBack(firstLine(lastLines(backend.message, 1)));

    let [products, tops]: [Record<string, Buffer>, string[]] = [{}, []];
    const options = [
      "--offline",
      "--no-config",
      "--no-deps",
      "--no-sources",
      "--no-build-isolation",
      "--python",
      backend.executable,
    ];
    const execution = await site.build({
      ...withVersion(
        [uv.executable, "pip", "install", ...options, "--target", packages, "--editable", "."],
        version,
        files,
      ),
      toolchains: [backend, uv],
      cwd: join(target.folder, folder),
      over: files,
      harvest(workspace) {
        products = productsIn(workspace, files, target);
        tops = [target.folder, join(workspace.merged, target.repository.prefix)];
      },
    });
    const info =
      isRealFolder(packages) &&
      listFolder(packages).find((entry) => entry.isDirectory() && entry.name.endsWith(".dist-info"));
    if (!succeeded(execution) || !info)
      return fallBack(
        firstLine(/^\s*\S*(Error|error:).*(?![\s\S]*Error)/m.exec(execution.log)?.[0] ?? execution.ending),
      );

    const roots = importRootsIn(packages, tops, files);
    keepOnly(site.folder, ["site"]);
    keepOnly(packages, [info.name, "bin"]);
    // A symlink here could lead to a file that only the sandbox has, and that we would not read.
    for (const entry of listFolder(join(packages, info.name)))
      if (entry.isSymbolicLink()) rmSync(join(packages, info.name, entry.name));
    detachScripts(join(packages, "bin"));
    writeTexts(join(site.folder, "generated"), products);
    const metadata = textOf(readState(join(packages, info.name, "METADATA"))).split(/\r?\n\r?\n/, 1)[0] ?? "";
    const plugins = pluginsIn(textOf(readState(join(packages, info.name, "entry_points.txt"))));
    return { metadata, plugins, roots: roots.length > 0 ? roots : [folder], generated: Object.keys(products) };
  });
}

/** Python reads this file more loosely than an INI reader would, so all of it counts once it names pytest's group. */
function pluginsIn(entryPoints: string): string {
  return entryPoints.includes("pytest11") ? entryPoints : "";
}

function keepOnly(folder: string, names: readonly string[]): void {
  for (const entry of listFolder(folder))
    if (!names.includes(entry.name) || !entry.isDirectory()) rmSync(join(folder, entry.name), { recursive: true });
}

/** New files, less the build's own workings, and less any module compiled from Python, which would hide its source. */
function productsIn(
  { written }: Workspace,
  files: Snapshot,
  { repository: { prefix }, otherFiles }: Target,
): Record<string, Buffer> {
  const existing = new Set(otherFiles);
  const isWorking = /(^|\/)(build|target|\.[^/]+|[^/]+\.(egg|dist)-info)(\/|$)|\.(o|c|cpp|h|pyc)$|__mypyc/;
  const entries = surveyFolder(written).files.flatMap((fromTop): [string, Buffer][] => {
    const path = fromTop.slice(prefix.length);
    const isCopy =
      files.has(path) ||
      files.has(path.replace(/(\.[\w-]+)?\.so$/, ".py")) ||
      (existing.has(fromTop) && !/\.(so|py)$/.test(path));
    const state =
      fromTop.startsWith(prefix) && !isCopy && !isWorking.test(path) ? readState(join(written, fromTop)) : undefined;
    return state && state.mode !== "symlink" ? [[path, state.content]] : [];
  });
  return Object.fromEntries(entries);
}

/** A `.pth` file names the folders to import from, and an import hook names the packages themselves. */
function importRootsIn(packages: string, tops: readonly string[], files: Snapshot): string[] {
  const pointers = listFolder(packages).filter((entry) => entry.isFile() && /\.pth$|^_.*\.py$/.test(entry.name));
  const places = pointers.flatMap(({ name }) => {
    const text = textOf(readState(join(packages, name)));
    if (name.endsWith(".pth")) return text.split(/\r?\n/);
    return [...text.matchAll(/'(\w+)'[:,] '(\/[^']+)'/g)].map(([, , path = ""]) =>
      dirname(path.replace(/\/__init__\.py$/, "")),
    );
  });
  const folders = new Set(["", ...[...files.paths].flatMap(foldersAbove)]);
  const inProject = places.flatMap((place) =>
    tops.filter((top) => isWithin(place, join(top, "."))).map((top) => relative(top, place)),
  );
  return unique(inProject.filter((path) => folders.has(path)));
}

/** They name the interpreter that built them, and have to start the one that has the dependencies. */
function detachScripts(bin: string): void {
  for (const { name } of listFolder(bin).filter((entry) => entry.isFile())) {
    const text = textOf(readState(join(bin, name)));
    const header = /^#!(\/bin\/sh\n'''exec'.*\n' '''|.*python.*)/;
    if (header.test(text)) writeFileSync(join(bin, name), text.replace(header, "#!/usr/bin/env python"));
    chmodSync(join(bin, name), 0o755);
  }
}
