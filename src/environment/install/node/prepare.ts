import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { FileChange, FileState } from "../../../patch/change.ts";
import type { Layer } from "../../../sandbox/sandbox.ts";
import { readState } from "../../../target/disk.ts";
import type { Snapshot } from "../../../target/snapshot.ts";
import { surveyFolder } from "../../../target/survey.ts";
import type { Toolchain } from "../../environment.ts";
import { fromJson, stringAt } from "../../manifests/data.ts";
import { succeeded } from "../failure.ts";
import type { Depot, Entry } from "../installer.ts";
import { writeTexts } from "../site.ts";
import { npmProgram } from "./manager.ts";
import { inOrder, needsBuild } from "./members.ts";

export interface Prepared {
  readonly entry: Entry<unknown>;
  readonly generated: Layer;
  readonly notes: readonly string[];
  dependsOn(change: FileChange): boolean;
}

/**
 * Builds those of the project's packages that are imported by way of a file that only a build makes. The products
 * belong to this very tree, so every candidate that changes the source has its own.
 */
export async function prepareProject(
  depot: Depot,
  files: Snapshot,
  folders: readonly string[],
  toolchain: Toolchain,
  packages: string,
): Promise<Prepared | undefined> {
  const members = folders.map((folder) => ({ folder, manifest: fromJson(files.text(join(folder, "package.json"))) }));
  const steps = inOrder(members).flatMap((member) => {
    const event = ["build", "prepare", "compile", "prepack", "prepublishOnly"].find((name) =>
      stringAt(member.manifest, "scripts", name),
    );
    return event && needsBuild(member, members, depot) ? [{ folder: member.folder, event }] : [];
  });
  if (steps.length === 0) return undefined;
  const { target } = depot;
  const { prefix } = target.repository;
  const entry = await depot.obtain("node-project", [packages, target.digestOf(files), steps], async (site) => {
    const npm = npmProgram(depot);
    const products = new Map<string, FileState>();
    const failed: string[] = [];
    for (const { folder, event } of steps) {
      const execution = await site.build({
        command: [...npm.command, "run-script", event],
        toolchains: [toolchain],
        cwd: join(target.folder, folder),
        over: files.with([...products].map(([path, after]) => ({ path, after }))),
        harvest({ written }) {
          for (const fromTop of surveyFolder(written).files.filter((path) => path.startsWith(prefix))) {
            const state = files.has(fromTop.slice(prefix.length)) ? undefined : readState(join(written, fromTop));
            if (state && state.mode !== "symlink") products.set(fromTop.slice(prefix.length), state);
          }
        },
      });
      if (!succeeded(execution))
        failed.push(`\`npm run ${event}\` failed in ${folder === "." ? "the project" : folder}.`);
    }
    // A build could have left a symlink where we write.
    for (const name of readdirSync(site.folder)) rmSync(join(site.folder, name), { recursive: true });
    writeTexts(site.folder, Object.fromEntries([...products].map(([path, { content }]) => [path, content])));
    return { failed, products: [...products].map(([path, { mode }]) => ({ path, mode })) };
  });
  const generated = entry.facts.products.map(
    ({ path, mode }) => [path, { mode, content: readFileSync(join(entry.folder, path)) }] as const,
  );
  return {
    entry,
    generated: new Map(generated),
    notes: entry.facts.failed,
    dependsOn: ({ path }) => !path.endsWith(".md"),
  };
}
