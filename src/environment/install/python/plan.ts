import { dirname, join } from "node:path";
import picomatch from "picomatch";
import { unique } from "../../../support/collections.ts";
import type { Snapshot } from "../../../target/snapshot.ts";
import type { Target } from "../../../target/target.ts";
import { at, fromToml, stringsAt } from "../../manifests/data.ts";
import type { ReadText } from "../../manifests/declared.ts";
import { ecosystemOf, manifestsOf, textReader } from "../../manifests/index.ts";
import { projectNameIn } from "../../manifests/project-name.ts";
import { pythonRequirements, requirementsFile } from "../../manifests/python.ts";
import type { Requirement } from "../../manifests/requirements.ts";
import { notFromRegistry } from "../failure.ts";
import type { Entry } from "../installer.ts";
import { packagingFiles } from "./backend.ts";
import { nameIn, requirementsIn } from "./metadata.ts";
import { type Built, buildProject } from "./project.ts";
import type { Order } from "./resolver.ts";
import { distinct, forTests, inGroups } from "./selection.ts";
import { usageIn } from "./usage.ts";
import type { PythonTools } from "./uv.ts";

export interface Plan {
  readonly order: Order;
  /** The project's own packages. */
  readonly projects: readonly Entry<Built>[];
  readonly inputs: readonly string[];
  /** Test dependencies from git, a URL or a folder outside. */
  readonly foreign: readonly string[];
}

const pytest: Requirement = { name: "pytest", version: ">=7" };
/** By these dates each major was out. Each one drops things that older suites lean on. */
const pytestMajors = [
  [8, "2024-02"],
  [9, "2025-12"],
] as const;

/** Those of the project itself, and not of an example or of its documentation. */
export function manifestsIn(files: Snapshot): string[] {
  const isOwn = (path: string): boolean =>
    !path.includes("/") ||
    (requirementsFile.test(path) && /^(requirements[^/]*|reqs|requires|tests?|testing|ci)\/[^/]+$/.test(path));
  return manifestsOf(files).filter((path) => ecosystemOf(path) === "python" && isOwn(path));
}

export async function planFor(tools: PythonTools, files: Snapshot): Promise<Plan> {
  const [read, manifests] = [textReader(files), manifestsIn(files)];
  const inputs = new Set(manifests);
  const noting: ReadText = (path) => {
    if (files.has(path)) inputs.add(path);
    return read(path);
  };
  const projects: Entry<Built>[] = [];
  const own: string[] = [];
  /** A build's word replaces our reading of `setup.py`. The tables of `pyproject.toml` say more, such as sources. */
  const open = async (folder: string): Promise<Requirement[]> => {
    const project = isPackage(folder, read) ? await buildProject(tools, files, folder) : undefined;
    if (project) projects.push(project);
    own.push(project ? nameIn(project.facts.metadata) : projectNameIn(folder, read));
    const [toml = [], ...legacy] = packagingFiles.map((name) => pythonRequirements(join(folder, name), noting));
    if (!project || project.facts.failure) return [...toml, ...legacy.flat()];
    const built = requirementsIn(project.facts.metadata).filter(
      ({ name }) => !toml.some((one) => one.name === name && one.source),
    );
    return [
      ...toml.filter(({ group, source }) => group || source),
      ...legacy.flat().filter(({ group }) => group === "test"),
      ...built,
    ];
  };

  const packaged = await open(".");
  const others = manifests.filter((path) => !packagingFiles.some((name) => name === path));
  const listed = others.flatMap((path) => pythonRequirements(path, noting).map((one) => ({ ...one, file: path })));
  // Beside a package's own list, `requirements.txt` is only how its authors set up their work.
  const hasOwnList = projects.some(({ facts }) => !facts.failure) || packaged.some(({ group }) => !group);
  const all = [...packaged, ...listed.map((one) => (hasOwnList ? { ...one, group: one.group ?? "dev" } : one))].filter(
    ({ name, locked, group }) => name !== "*" && !locked && group !== "build-system",
  );
  const main = inGroups(
    all.map((one) => ({ ...one, group: one.group ?? "" })),
    [""],
    own[0] ?? "",
  );
  const required = main.filter(({ name }) => !name.startsWith("pytest"));
  const wanted = [
    ...main.filter((one) => !required.includes(one)),
    ...forTests(all, own[0] ?? "", usageIn(tools.depot.base)),
  ];

  const folders = unique(manifestsOf(files).map(dirname)).filter((folder) => isPackage(folder, read));
  const isMember = picomatch(
    stringsAt(fromToml(read("pyproject.toml")), "tool", "uv", "workspace", "members").filter(Boolean),
  );
  const folderOf = ({ name, source }: Requirement): string | undefined =>
    folders.find(
      (folder) => source === `path:${folder}` || (source === "workspace" && projectNameIn(folder, read) === name),
    );
  const members = folders
    .filter((folder) => isMember(folder))
    .map((folder) => ({ name: "", version: "", source: `path:${folder}` }));
  const queue: Requirement[] = [...required, ...wanted, ...members];
  const opened = new Set(["."]);
  for (const one of queue) {
    const folder = folderOf(one);
    if (!folder || opened.has(folder)) continue;
    opened.add(folder);
    const theirs = await open(folder);
    const needed = [
      ...theirs.filter(({ group, name, locked }) => !group && !locked && name !== "*"),
      ...inGroups(theirs, one.extras ?? [], own.at(-1) ?? ""),
    ];
    required.push(...needed);
    queue.push(...needed);
  }

  const isOutside = (one: Requirement): boolean => !own.includes(one.name) && !folderOf(one) && one.source !== "path:.";
  const isForeign = ({ source }: Requirement): boolean => source !== undefined && !source.startsWith("index:");
  const fromRegistry = (list: readonly Requirement[]): Requirement[] =>
    distinct(list.filter((one) => isOutside(one) && !isForeign(one)).map((one) => ({ ...one, source: undefined })));
  const foreignIn = (list: readonly Requirement[]): string[] =>
    unique(list.filter((one) => isOutside(one) && isForeign(one)).map(({ name }) => name));
  if (foreignIn(required).length > 0) throw notFromRegistry(foreignIn(required));
  const pins = [...packaged, ...listed].filter(({ locked }) => locked);
  const isLock = (one: Requirement): boolean => "file" in one && String(one.file).endsWith(".lock");
  const locked = fromRegistry(pins.filter((one) => one.version.startsWith("==") && (isLock(one) || !one.group)));
  const isPytestFree = ![...wanted, ...locked].some(
    ({ name, version }) => name === "pytest" && /==|>=?(8|9|\d\d)/.test(version),
  );
  const order = {
    required: fromRegistry([...required, pytest]),
    wanted: fromRegistry([...wanted, ...(isPytestFree ? pytestOfItsDay(tools.depot.target) : [])]),
    locked,
    constraints: fromRegistry(pins.filter(({ group }) => group === "constraint")),
    overrides: fromRegistry(pins.filter(({ group }) => group === "override")),
    own: own.filter(Boolean),
  };
  return { order, projects, inputs: [...inputs].sort(), foreign: foreignIn(wanted) };
}

function pytestOfItsDay({ repository }: Target): Requirement[] {
  const day = repository.git.ask(["log", "-1", "--no-show-signature", "--format=%cs"]);
  const [major] = pytestMajors.find(([, month]) => day !== undefined && day < month) ?? [];
  return major ? [{ name: "pytest", version: `<${major}` }] : [];
}

function isPackage(folder: string, read: ReadText): boolean {
  const toml = fromToml(read(join(folder, "pyproject.toml")));
  const [poetry, uv] = [at(toml, "tool", "poetry"), at(toml, "tool", "uv")];
  if (at(poetry, "package-mode") === false || at(uv, "package") === false) return false;
  return Boolean(toml.project ?? poetry ?? toml["build-system"]) || read(join(folder, "setup.py")) !== "";
}
