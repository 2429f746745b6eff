import { rmSync } from "node:fs";
import { join } from "node:path";
import { major, satisfies, validRange } from "semver";
import type { Mount } from "../../../sandbox/sandbox.ts";
import { unique } from "../../../support/collections.ts";
import { sha256 } from "../../../support/digest.ts";
import { isRealFolder, liesInRealFolders } from "../../../support/places.ts";
import { listSome } from "../../../support/text.ts";
import type { Snapshot } from "../../../target/snapshot.ts";
import { fromJson, stringAt } from "../../manifests/data.ts";
import { declaredPackages } from "../../manifests/index.ts";
import { bareNode, otherNodeAdvice, projectNode } from "../../node.ts";
import { demand } from "../failure.ts";
import type { Installer } from "../installer.ts";
import { download } from "./download.ts";
import { inputsOf } from "./inputs.ts";
import { managerOf, nodeRegistry, npmProgram, npmSetting, programOf, scriptRunnerOf } from "./manager.ts";
import { prepareProject } from "./prepare.ts";
import { packagesIn, runInstallScripts } from "./scripts.ts";

/** These say where the packages came from, which may be with a password. */
const records = [".package-lock.json", ".modules.yaml", ".yarn-integrity", ".pnpm/lock.yaml"];

export const nodeInstaller: Installer = {
  ecosystem: "node",
  async install(files, depot) {
    if (!isTestedWithNode(files)) return undefined;
    const manager = managerOf(files);
    const inputs = inputsOf(files, manager);
    const { texts, members, foreign } = inputs;
    const manifests = members.map((folder) => join(folder, "package.json"));
    if (members.length === 1 && declaredPackages(files, manifests).length === 0) return undefined;
    const manifest = fromJson(files.text("package.json"));
    const isPatched = ["postinstall", "prepare"].some((event) =>
      stringAt(manifest, "scripts", event)?.includes("patch-package"),
    );
    const registry = npmSetting(nodeRegistry(), "registry")?.replace(/\/\/[^/]+@/, "//");
    const digests = Object.entries(texts).map(([path, text]) => [path, sha256(text)]);
    const { version } = projectNode();
    const key = [major(version), manager, digests, isPatched, registry];

    const [npm, program] = [npmProgram(depot), await programOf(manager, depot)];
    const node = {
      ...(await scriptRunnerOf(manager, depot)).toolchain,
      description: depot.image ? `Node in ${depot.image.name}` : bareNode().description,
    };
    const entry = await depot.obtain("node", key, async (site) => {
      const { lock, absent } = await download(site, manager, program, inputs);
      for (const path of [manager.lockfile, ...records.map((name) => `node_modules/${name}`)])
        rmSync(join(site.folder, path), { force: true });
      const folders = members.map((folder) => join(folder, "node_modules"));
      const packages = folders.flatMap((folder) => packagesIn(join(site.folder, folder)));
      if (isPatched) {
        const command = [node.executable, "node_modules/patch-package/index.js", "--error-on-fail"];
        demand(await site.build({ command, toolchains: [node] }), "apply the project's patches to its packages");
      }
      const failed = await runInstallScripts(site, npm, packages);
      const mounted = folders.filter(
        (folder) => liesInRealFolders(site.folder, folder) && isRealFolder(join(site.folder, folder)),
      );
      return {
        tool: program.toolchain.description,
        packages: unique(packages.map(({ id }) => id)).sort(),
        failed,
        mounted,
        lock,
        absent,
      };
    });

    const { tool, packages, failed, mounted, lock, absent } = entry.facts;
    const mounts = mounted.map(
      (folder): Mount => ({
        source: join(entry.folder, folder),
        path: join(depot.target.folder, folder),
        mode: "throwaway",
      }),
    );
    const toolchain = {
      ...node,
      binFolders: [join(depot.target.folder, "node_modules/.bin"), ...node.binFolders],
      mounts,
    };
    const prepared = await prepareProject(depot, files, members, toolchain, entry.digest);
    const engine = validRange(stringAt(manifest, "engines", "node") ?? "*") ?? "*";
    return {
      ecosystem: "node",
      toolchain: { ...toolchain, generated: prepared?.generated },
      tool,
      entries: [entry, ...(prepared ? [prepared.entry] : [])],
      inputs: Object.keys(texts).filter((path) => files.has(path)),
      packages,
      unmet: [...foreign, ...absent],
      notes: [
        ...(foreign.length > 0 ? [`Left out, since only your own registry is used: ${listSome(foreign)}.`] : []),
        ...(absent.length > 0 ? [`Left out, since your registry lacks what is asked for: ${listSome(absent)}.`] : []),
        ...(failed.length > 0
          ? [`The install scripts of ${listSome(failed)} failed, as any does that needs the network.`]
          : []),
        ...(depot.image || satisfies(version, engine)
          ? []
          : [`The project asks for Node ${engine}, and is tested with ${version}. ${otherNodeAdvice}`]),
        ...(prepared?.notes ?? []),
      ],
      lockfiles: lock && foreign.length === 0 ? { [manager.lockfile]: lock } : {},
      dependsOn: prepared?.dependsOn,
    };
  },
};

/** Projects in other languages often have a `package.json` for a formatter or for their documentation. */
function isTestedWithNode(files: Snapshot): boolean {
  if (!files.has("package.json")) return false;
  const script = stringAt(fromJson(files.text("package.json")), "scripts", "test");
  const isTest = (path: string): boolean => /(^|[/._-])(tests?|specs?|__tests__)([/._-].*)?\.[cm]?[jt]sx?$/.test(path);
  return (script !== undefined && !script.includes("no test specified")) || [...files.paths].some(isTest);
}
