import { readdirSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import type { FileChange, FileState } from "../../../patch/change.ts";
import type { Layer } from "../../../sandbox/sandbox.ts";
import { readState } from "../../../target/disk.ts";
import type { Snapshot } from "../../../target/snapshot.ts";
import { surveyFolder } from "../../../target/survey.ts";
import type { Toolchain } from "../../environment.ts";
import { entriesAt, fromJson, stringAt, type Table } from "../../manifests/data.ts";
import { dependencyFields } from "../../manifests/node.ts";
import { succeeded } from "../failure.ts";
import type { Depot, Entry } from "../installer.ts";
import { writeTexts } from "../site.ts";
import { npmProgram } from "./manager.ts";

export interface Prepared {
  readonly entry: Entry<unknown>;
  readonly generated: Layer;
  readonly notes: readonly string[];
  dependsOn(change: FileChange): boolean;
}

interface Member {
  readonly folder: string;
  readonly manifest: Table;
}

const script = /\.[cm]?[jt]sx?$/;
const amongTests = /(^|[/._-])(tests?|specs?|__tests__)[/._-]/;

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
    return event && needsBuild(member, members, depot.base) ? [{ folder: member.folder, event }] : [];
  });
  if (steps.length === 0) return undefined;
  const { target } = depot;
  const { prefix } = target.repository;
  const entry = await depot.obtain("node-project", [packages, target.digestOf(files), steps], async (site) => {
    const npm = npmProgram(toolchain);
    const products = new Map<string, FileState>();
    const failed: string[] = [];
    for (const { folder, event } of steps) {
      const execution = await site.build({
        command: [...npm.command, "run-script", event],
        toolchains: [npm.toolchain],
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

/** Whether its entry point is missing, and another package or a test imports it. A test script that builds needs no help. */
function needsBuild({ folder, manifest }: Member, members: readonly Member[], base: Snapshot): boolean {
  const entries = JSON.stringify([manifest.main, manifest.exports]).match(/[\w./-]+(?=")(?!":)/g) ?? [];
  const exists = (path: string): boolean =>
    ["", ".js", "/index.js"].some((ending) => base.has(join(folder, path + ending)));
  const missing = entries.filter((path) => /\/|\.[cm]?js$/.test(path) && !/\.d\.[cm]?ts$/.test(path) && !exists(path));
  const testing = ["pretest", "test"].map((name) => stringAt(members[0]?.manifest, "scripts", name)).join(" ");
  if (missing.length === 0 || /\b(build|compile|tsc(?! --noEmit))\b/.test(testing)) return false;
  if (members.some((other) => dependenciesOf(other).includes(String(manifest.name)))) return true;
  const outputs = missing
    .map((path) => join(path).split("/")[0] ?? "")
    .filter((top) => ![...base.paths].some((path) => path.startsWith(join(folder, top, "/"))));
  const isBuilt = (imported: string, test: string): boolean =>
    imported === manifest.name ||
    (imported.startsWith(".") &&
      [".", ...outputs].some((top) => {
        const place = join(test, "..", imported, ".");
        return top === "." ? place === folder : `${place}/`.startsWith(join(folder, top, "/"));
      }));
  const tests = [...base.paths].filter(
    (path) => script.test(path) && amongTests.test(path) && !/-d\.ts$/.test(basename(path)),
  );
  return tests.some((test) =>
    [...base.text(test).matchAll(/(?:from|require\(|import\()\s*["']([^"']+)/g)].some(([, imported = ""]) =>
      isBuilt(imported, test),
    ),
  );
}

function dependenciesOf({ manifest }: Member): string[] {
  return dependencyFields.flatMap((field) => entriesAt(manifest, field).map(([name]) => name));
}

/** Each after those that it depends on. */
function inOrder(members: readonly Member[]): Member[] {
  const seen = new Set<Member>();
  const visit = (member: Member): Member[] => {
    if (seen.has(member)) return [];
    seen.add(member);
    const needed = members.filter(({ manifest }) => dependenciesOf(member).includes(String(manifest.name)));
    return [...needed.flatMap(visit), member];
  };
  return members.flatMap(visit);
}
