import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cache, ensureVirtualenv } from "../scripts/setup.ts";

/** A real bug: one file of an older release, under the tests of the release that fixed it. */
export interface Release {
  readonly name: string;
  readonly registry: "pypi" | "npm";
  readonly broken: string;
  readonly fixed: string;
  readonly file: string;
  /** What its tests import. */
  readonly needs: readonly string[];
  /** Makes the maintainers' fix subtly wrong. */
  readonly spoil: (fixedSource: string) => string;
}

export const releases: readonly Release[] = [
  {
    name: "sqlparse",
    registry: "pypi",
    broken: "0.5.1",
    fixed: "0.5.2",
    file: "sqlparse/filters/others.py",
    needs: ["pytest"],
    spoil: (source) => source.replace("T.Comment.Single.Hint", "T.Comment.Multiline.Hint"),
  },
  {
    name: "humanize",
    registry: "pypi",
    broken: "4.12.2",
    fixed: "4.12.3",
    file: "src/humanize/filesize.py",
    needs: ["pytest", "freezegun"],
    spoil: (source) => source.replace('{int(bytes_)} Byte"', '{int(abs_bytes)} Byte"'),
  },
  {
    name: "find-my-way",
    registry: "npm",
    broken: "9.8.0",
    fixed: "9.9.0",
    file: "index.js",
    needs: ["proxyquire@2", "rfdc@1"],
    spoil: (source) => source.replace("return '/' + url.slice(queryStart)", "return '/'"),
  },
];

export interface Prepared {
  /** A plain folder, with its dependencies installed in it as a user would. */
  readonly project: string;
  readonly brokenSource: string;
  readonly fixedSource: string;
  /** The project's own way to run its tests. */
  readonly plainCommand: readonly [string, ...string[]];
}

export async function prepare(release: Release): Promise<Prepared> {
  const [old, project] = [await unpack(release, release.broken), await unpack(release, release.fixed)];
  const original = join(project, "..", "fixed-source");
  if (!existsSync(original)) copyFileSync(join(project, release.file), original);
  const brokenSource = readFileSync(join(old, release.file), "utf8");
  writeFileSync(join(project, release.file), brokenSource);
  const sources = { project, brokenSource, fixedSource: readFileSync(original, "utf8") };
  if (release.registry === "npm") {
    if (!existsSync(join(project, "node_modules"))) installNodeModules(project, release.needs);
    return { ...sources, plainCommand: [process.execPath, "--test"] };
  }
  const python = await ensureVirtualenv(join(project, ".venv").slice(cache.length), release.needs);
  if (!python) throw new Error(`Could not install ${release.needs.join(" and ")}.`);
  return { ...sources, plainCommand: ["env", "PYTHONPATH=src", python, "-m", "pytest", "-q"] };
}

async function unpack({ name, registry }: Release, version: string): Promise<string> {
  const folder = join(cache, "releases", `${name}-${version}`);
  const project = join(folder, "project");
  if (existsSync(project)) return project;
  mkdirSync(folder, { recursive: true });
  if (registry === "npm") run(folder, "npm", "pack", `${name}@${version}`);
  else
    run(
      folder,
      (await ensureVirtualenv("pytest", ["pytest"])) ?? "python3",
      "-m",
      "pip",
      "download",
      "--no-deps",
      "--no-binary",
      name,
      `${name}==${version}`,
    );
  const archive = readdirSync(folder).find((file) => /\.(tgz|tar\.gz)$/.test(file)) ?? "";
  mkdirSync(project);
  run(project, "tar", "-xzf", join(folder, archive), "--strip-components=1");
  return project;
}

/** Its runtime dependencies and what its tests import, but not its linters and benchmarks. */
function installNodeModules(project: string, needs: readonly string[]): void {
  const path = join(project, "package.json");
  const manifest = readFileSync(path, "utf8");
  writeFileSync(path, JSON.stringify({ dependencies: JSON.parse(manifest).dependencies }));
  try {
    run(project, "npm", "install", "--ignore-scripts", "--no-save", ...needs);
  } finally {
    writeFileSync(path, manifest);
    rmSync(join(project, "package-lock.json"), { force: true });
  }
}

function run(cwd: string, command: string, ...args: string[]): void {
  execFileSync(command, args, { cwd, stdio: "pipe" });
}
