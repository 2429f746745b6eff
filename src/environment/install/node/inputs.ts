import { basename, dirname, join } from "node:path";
import picomatch from "picomatch";
import { unique } from "../../../support/collections.ts";
import type { Snapshot } from "../../../target/snapshot.ts";
import {
  at,
  entriesAt,
  fromJson,
  fromYaml,
  linesOf,
  stringAt,
  stringsAt,
  type Table,
  toYaml,
} from "../../manifests/data.ts";
import { textReader } from "../../manifests/index.ts";
import { dependencyFields, packageOf } from "../../manifests/node.ts";
import { InstallError, notFromRegistry } from "../failure.ts";
import type { Manager } from "./manager.ts";

/** All of the project that a download is shown. */
export interface Inputs {
  readonly texts: Readonly<Record<string, string | Buffer>>;
  /** The folders of the project's own packages. */
  readonly members: readonly string[];
  /** Development dependencies that are not to come from a registry. */
  readonly foreign: readonly string[];
  /** Those that the registry turned out to lack. */
  readonly absent: readonly string[];
}

/** Settings that shape the tree. Any other could name a registry, a program or a place to write. */
const shaping =
  /^(packages|catalogs?|overrides|patcheddependencies|packageextensions|peerdependencyrules|allow(nonapplied|unused)patches|legacypeerdeps|autoinstallpeers|dedupepeerdependents|resolvepeersfromworkspaceroot|shamefullyhoist|(public)?hoistpattern|hoist|hoistworkspacepackages|(link|prefer)workspacepackages|excludelinksfromlockfile|resolutionmode|ignoredoptionaldependencies|nmhoistinglimits|packagelock)$/;
const manifestFields = [
  "name",
  "version",
  "private",
  "license",
  "bin",
  "engines",
  "workspaces",
  "overrides",
  "resolutions",
  "peerDependenciesMeta",
];

function shapingIn(settings: unknown): Table {
  return Object.fromEntries(entriesAt(settings).filter(([key, value]) => isShaping(key, JSON.stringify(value))));
}

/** A package manager puts the user's variables, such as tokens, in the place of `${NAME}`. */
function isShaping(key: string, value: string): boolean {
  return shaping.test(key.toLowerCase().replace(/[^a-z]/g, "")) && !value.includes("${");
}

export function inputsOf(files: Snapshot, manager: Manager): Inputs {
  const read = textReader(files);
  const texts: Record<string, string | Buffer> = {};
  const foreign: string[] = [];
  const carry = (path: string): boolean => {
    const content = read(path) ? files.read(path)?.content : undefined;
    if (content) texts[path] = content;
    return content !== undefined;
  };
  const members = new Set([".", ...workspacesIn(files)]);
  for (const folder of members) {
    const path = join(folder, "package.json");
    const manifest = fromJson(read(path));
    if (Object.keys(manifest).length === 0 && read(path).trim() !== "{}")
      throw new InstallError(`${path} is not a JSON object. Correct it.`, true);
    const usable = (field: string, name: string, wanted: string): string | undefined => {
      const { source } = packageOf(name, wanted);
      if (!source || /^(npm:|jsr:|workspace|patch:[^#]*@npm)/.test(source)) return wanted;
      const place = /^(?:(?:file|link|portal):(?!\/)|(?=\.))(.*)/.exec(source)?.[1];
      const local = place === undefined ? undefined : join(folder, place, ".");
      if (local && /\.(tgz|tar\.gz)$/.test(local) && carry(local)) return wanted;
      if (local && files.has(join(local, "package.json"))) {
        members.add(local);
        // All but npm would copy the folder, and the tests would then import that copy.
        return manager.name === "npm" ? `file:${place}` : wanted.replace(/^(file:|(?=\.))/, "link:");
      }
      if (field === "dependencies") throw notFromRegistry([name]);
      foreign.push(name);
      return undefined;
    };
    const lists = dependencyFields
      .filter((field) => field in manifest)
      .map((field) => [
        field,
        Object.fromEntries(
          entriesAt(manifest, field).map(([name, wanted]) => [name, usable(field, name, String(stringAt(wanted)))]),
        ),
      ]);
    const kept = manifestFields.map((field) => [field, manifest[field]]);
    texts[path] =
      `${JSON.stringify(Object.fromEntries([...kept, ...lists, ["pnpm", manifest.pnpm && shapingIn(manifest.pnpm)]]), undefined, 2)}\n`;
  }
  carry(manager.lockfile);
  const settings = linesOf(read(".npmrc")).filter((line) => isShaping(line.split("=", 1)[0] ?? "", line));
  texts[".npmrc"] = `${settings.join("\n")}\n`;
  if (manager.name === "pnpm" && files.has("pnpm-workspace.yaml"))
    texts["pnpm-workspace.yaml"] = toYaml(shapingIn(fromYaml(read("pnpm-workspace.yaml"))));
  if (manager.name === "berry") texts[".yarnrc.yml"] = toYaml(shapingIn(fromYaml(read(".yarnrc.yml"))));
  for (const path of files.paths) if (/^(\.yarn\/)?patches\/.*\.(patch|diff)$/.test(path)) carry(path);
  // Yarn runs the script that such an entry names in order to fetch it.
  if (Object.values(texts).some((text) => /["@]exec:/.test(text.toString()))) throw notFromRegistry(["a package"]);
  return { texts, members: [...members], foreign: unique(foreign), absent: [] };
}

function workspacesIn(files: Snapshot): string[] {
  const { workspaces } = fromJson(files.text("package.json"));
  const ofPnpm = files.has("pnpm-workspace.yaml")
    ? stringsAt(fromYaml(files.text("pnpm-workspace.yaml")), "packages")
    : [];
  const patterns = [...stringsAt(at(workspaces, "packages") ?? workspaces), ...ofPnpm].map((pattern) =>
    pattern.replace(/(?<=^!?)\.\/|\/$/g, ""),
  );
  const ignore = patterns.filter((pattern) => pattern.startsWith("!")).map((pattern) => pattern.slice(1));
  const isMember = picomatch(
    patterns.filter((pattern) => /^[^!]/.test(pattern)),
    { ignore: ignore.filter(Boolean) },
  );
  const folders = [...files.paths].filter((path) => basename(path) === "package.json").map(dirname);
  return folders.filter((folder) => isMember(folder) && !folder.includes("node_modules")).sort();
}
