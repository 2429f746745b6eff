import { join } from "node:path";
import { isWithin } from "../../../support/places.ts";
import { entriesAt, stringAt, type Table } from "../../manifests/data.ts";
import { dependencyFields } from "../../manifests/node.ts";
import type { Depot } from "../installer.ts";

/** One of the project's own packages. The root comes first. */
export interface Member {
  readonly folder: string;
  readonly manifest: Table;
}

const amongTests = /(^|[/._-])(tests?|specs?|__tests__)[/._-]/;
const endings = ["", ".js", ".ts", ".tsx", ".jsx", ".json", "/index.js", "/index.ts", "/index.tsx"];

/** Whether another package, a test or its own source imports a file of it that only a build makes. */
export function needsBuild({ folder, manifest }: Member, members: readonly Member[], { base, target }: Depot): boolean {
  const exists = (path: string): boolean =>
    endings.some((ending) => base.has(path + ending)) || base.has(path.replace(/\.([cm]?)js$/, ".$1ts"));
  const entries = JSON.stringify([manifest.main, manifest.exports]).match(/[\w./-]+(?=")(?!":)/g) ?? [];
  const lacksEntry = entries.some(
    (path) => /\w\/\w|\.[cm]?js$/.test(path) && !/\.d\.[cm]?ts$/.test(path) && !exists(join(folder, path)),
  );
  if (lacksEntry && members.some((other) => dependenciesOf(other).includes(String(manifest.name)))) return true;
  // The runner repeats a test script's own build steps.
  const testing = ["pretest", "test"].map((name) => stringAt(manifest, "scripts", name)).join(" ");
  if (/\b(build|compile)\b/.test(testing)) return false;

  const isOwn = (path: string): boolean => folder === "." || isWithin(path, folder);
  const isRun = (path: string): boolean => amongTests.test(path) || /(^|\/)(src|lib)\//.test(path);
  const scripts = [...base.paths].filter(
    (path) => /(?<![.-]d)\.[cm]?[jt]sx?$/.test(path) && isOwn(path) && isRun(path),
  );
  const imports = scripts.flatMap((path) =>
    [...base.text(path).matchAll(/^(?![ \t]*(?:\*|\/\/)).*?(?:from|require\(|import\()\s*["']([^"']+)/gm)].flatMap(
      ([, name = ""]) =>
        name.startsWith(".") ? join(path, "..", name).replace(/\/$/, "") : name === manifest.name ? folder : [],
    ),
  );
  if (lacksEntry && imports.includes(folder)) return true;
  const missing = imports.filter(
    (path) => path !== "." && !path.startsWith("..") && !path.includes("node_modules") && !exists(path),
  );
  return (
    missing.length > 0 &&
    target.ignoredAmong(missing.flatMap((path) => [`${path}.js`, `${path}/index.js`, path])).size > 0
  );
}

function dependenciesOf({ manifest }: Member): string[] {
  return dependencyFields.flatMap((field) => entriesAt(manifest, field).map(([name]) => name));
}

/** Each after those that it depends on. */
export function inOrder(members: readonly Member[]): Member[] {
  const seen = new Set<Member>();
  const visit = (member: Member): Member[] => {
    if (seen.has(member)) return [];
    seen.add(member);
    const needed = members.filter(({ manifest }) => dependenciesOf(member).includes(String(manifest.name)));
    return [...needed.flatMap(visit), member];
  };
  return members.flatMap(visit);
}
