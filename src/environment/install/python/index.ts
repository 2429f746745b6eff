import { basename, dirname, join } from "node:path";
import type { FileChange, FileState } from "../../../patch/change.ts";
import { looksLikeTests } from "../../../runners/pytest/rules.ts";
import { importRoots } from "../../../runners/pytest/settings.ts";
import { unique } from "../../../support/collections.ts";
import { listSome } from "../../../support/text.ts";
import { readState } from "../../../target/disk.ts";
import { type Snapshot, textOf } from "../../../target/snapshot.ts";
import type { Toolchain } from "../../environment.ts";
import type { Requirement } from "../../manifests/requirements.ts";
import type { Entry, Installer } from "../installer.ts";
import { chooseInterpreter } from "./interpreter.ts";
import { followLock } from "./lock.ts";
import { requirementsIn } from "./metadata.ts";
import { manifestsIn, planFor } from "./plan.ts";
import type { Built } from "./project.ts";
import { testFile } from "./usage.ts";
import { type PythonTools, pythonTools } from "./uv.ts";
import { projectPathVariable, virtualenvFor, virtualenvToolchain } from "./virtualenv.ts";

export const pythonInstaller: Installer = {
  ecosystem: "python",
  async install(files, depot) {
    if (!isTestedWithPython(files)) return undefined;
    const tools = await pythonTools(depot, await chooseInterpreter(files, depot));
    const { order, projects, inputs, foreign } = await planFor(tools, files);
    const environment = await virtualenvFor(tools, order);
    const { packages, unmet } = environment.facts;
    const lock = await followLock(tools, files);
    const moved = movedFrom(order.locked ?? [], packages);
    const generated = projects.flatMap(({ facts }) => facts.generated);
    return {
      ecosystem: "python",
      toolchain: toolchainOf(tools, files, environment.folder, projects),
      tool: tools.uv.description,
      entries: [environment, ...projects],
      inputs,
      packages,
      unmet: [...Object.keys(unmet), ...foreign],
      notes: [
        ...Object.entries(unmet).map(([name, fate]) => `${name} could not be had as the project asks, and is ${fate}.`),
        ...(foreign.length > 0 ? [`Left out, since only your own registry is used: ${listSome(foreign)}.`] : []),
        ...(moved.length > 0 ? [`Not at the locked version: ${listSome(moved)}.`] : []),
        ...projects.flatMap(({ facts: { failure } }) =>
          failure ? `The project did not build offline (${failure}), so it is imported from its source alone.` : [],
        ),
        ...lock.notes,
      ],
      discovered: projects.flatMap(({ facts }) => requirementsIn(facts.metadata).map(({ name }) => name)),
      lockfiles: lock.texts,
      dependsOn: (change) => projects.length > 0 && changesBuild(change, generated),
    };
  },
};

/** Projects in other languages often have a script or two, and a list of what builds their documentation. */
function isTestedWithPython(files: Snapshot): boolean {
  const modules = [...files.paths].filter((path) => path.endsWith(".py"));
  if (modules.some((path) => testFile.test(path) && looksLikeTests(files.text(path)))) return true;
  const isOther = ["package.json", "go.mod", "Cargo.toml", "pom.xml"].some((name) => files.has(name));
  return modules.length > 0 && manifestsIn(files).length > 0 && !isOther;
}

function toolchainOf(
  tools: PythonTools,
  files: Snapshot,
  folder: string,
  projects: readonly Entry<Built>[],
): Toolchain {
  const toolchain = virtualenvToolchain(tools, folder);
  const sites = projects.map((project) => join(project.folder, "site"));
  const roots = projects.length > 0 ? projects.flatMap(({ facts }) => facts.roots) : [".", ...importRoots(files)];
  const path = unique([...roots.map((root) => join(tools.depot.target.folder, root)), ...sites]);
  const generated = projects.flatMap((project) =>
    project.facts.generated.map((file): [string, FileState | undefined] => [
      file,
      readState(join(project.folder, "generated", file)),
    ]),
  );
  return {
    ...toolchain,
    binFolders: [...toolchain.binFolders, ...sites.map((site) => join(site, "bin"))],
    readable: [...toolchain.readable, ...projects.map((project) => project.folder)],
    variables: { ...toolchain.variables, [projectPathVariable]: path.join(":") },
    generated: new Map(generated),
  };
}

function movedFrom(locked: readonly Requirement[], packages: readonly string[]): string[] {
  const pins = new Set(locked.map(({ name, version }) => version.replace("==", `${name}@`)));
  return packages.filter((one) => !pins.has(one) && locked.some(({ name }) => one.startsWith(`${name}@`)));
}

/** What a build made must never stand in for a source that the patch changes. */
function changesBuild({ path, before, after }: FileChange, generated: readonly string[]): boolean {
  const isAboutVersion = (file: string): boolean => /version|__about__/i.test(basename(file));
  const products = generated.filter((file) => !isAboutVersion(file));
  if (products.some((file) => !file.endsWith(".so")) && !testFile.test(path)) return true;
  if (/\.(c|cc|cpp|cxx|h|hpp|pyx|pxd|pxi|rs|f90)$/.test(path) || (products.length > 0 && !path.endsWith(".py")))
    return true;
  if (/build/.test(basename(path)) && (dirname(path) === "." || products.length > 0)) return true;
  const versionIn = (state: FileState | undefined): string | undefined =>
    /^(__version\w*|VERSION)\s*[:=].*/m.exec(textOf(state))?.[0];
  return /^VERSION|\.(txt|in)$/.test(basename(path)) || versionIn(before) !== versionIn(after);
}
