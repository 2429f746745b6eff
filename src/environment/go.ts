import { execFileSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { homeInside } from "../sandbox/sandbox.ts";
import { ifPresent } from "../support/errors.ts";
import { findProgram, foldersAbove, isWithin, realPath } from "../support/places.ts";
import type { Snapshot } from "../target/snapshot.ts";
import type { Toolchain } from "./environment.ts";
import { fromJson, stringAt } from "./manifests/data.ts";

export interface GoToolchain extends Toolchain {
  /** `GOROOT`, inside the sandbox and outside it. */
  readonly root: string;
  readonly rootOnHost: string;
}

export interface GoModule {
  /** "." for the project's own folder. */
  readonly folder: string;
  /** Its import path. */
  readonly name: string;
}

/** Go allows no overlay on a file in its module cache, which is where it keeps the toolchains that it downloads. */
const placeOfDownloadedGo = "/go-toolchain";

/** The folders that `./...` passes over, and other ecosystems' packages. */
export function isHiddenFromGo(path: string): boolean {
  return /(^|\/)(testdata|vendor|node_modules|[._][^/]*)\//.test(path) || /^[._]/.test(basename(path));
}

export function goModulesOf(files: Snapshot): GoModule[] {
  return [...files.paths]
    .filter((path) => basename(path) === "go.mod" && !isHiddenFromGo(path))
    .sort()
    .map((path) => ({
      folder: dirname(path),
      name: /^[ \t]*module[\s(]+"?([^\s"]+)/m.exec(files.text(path))?.[1] ?? "",
    }));
}

/** `GOWORK` for a module. Go refuses to work on one that lies below a `go.work` and is not listed in it. */
export function goWorkFor(files: Snapshot, module: string): "auto" | "off" {
  const top = [module, ...foldersAbove(module), "."].find((folder) => files.has(join(folder, "go.work")));
  if (top === undefined) return "auto";
  const uses =
    files
      .text(join(top, "go.work"))
      .replace(/\/\/.*/g, "")
      .match(/^[ \t]*use\b\s*(\([^)]*|.*)/gm) ?? [];
  const listed = uses.flatMap((use) => use.replace(/^\s*use/, "").match(/"[^"]*"|[^\s()]+/g) ?? []);
  return listed.some((path) => join(top, path.replaceAll('"', ""), ".") === module) ? "auto" : "off";
}

/** The user's own settings. They are asked for outside the project, which could name another Go to download and run. */
export function goSettings(...names: string[]): Record<string, string> | undefined {
  const go = findProgram("go", ["/usr/local/go/bin"]);
  try {
    const env = { ...process.env, GOTOOLCHAIN: "local" };
    const answer =
      go && fromJson(execFileSync(go, ["env", "-json", ...names], { cwd: "/", env, encoding: "utf8", stdio: "pipe" }));
    return answer ? Object.fromEntries(names.map((name) => [name, stringAt(answer, name) ?? ""])) : undefined;
  } catch {
    return undefined;
  }
}

/** This machine's Go, or a newer one from the module cache where the project needs that. It works offline. */
export function goToolchain(files: Snapshot, moduleCache?: string): GoToolchain | undefined {
  const settings = goSettings("GOROOT", "GOMODCACHE", "GOVERSION", "GOFLAGS", "CGO_ENABLED", "GOEXPERIMENT");
  if (!settings?.GOROOT) return undefined;
  const { GOROOT, GOMODCACHE = "", GOVERSION = "", GOFLAGS = "", ...variables } = settings;
  const modules = moduleCache ?? GOMODCACHE;
  const own = { version: GOVERSION.replace(/^go/, ""), folder: GOROOT };
  const wanted = goVersionWantedBy(files);
  const { version, folder } = [own, ...downloadedGos(modules)].find((one) => !isOlder(one.version, wanted)) ?? own;
  const root = isWithin(folder, modules) ? placeOfDownloadedGo : folder;
  const tags = GOFLAGS.split(/\s+/).filter((flag) => /^--?tags=/.test(flag));
  return {
    root,
    rootOnHost: folder,
    executable: join(root, "bin/go"),
    description: ["Go", version, ...tags].join(" "),
    binFolders: [join(root, "bin")],
    readable: [folder, realPath(folder), modules].filter((path) => existsSync(path)),
    // Clones of private modules, whose remotes may hold a token.
    concealed: [join(modules, "cache/vcs")],
    mounts: root === folder ? [] : [{ source: folder, path: root, mode: "read-only" }],
    variables: {
      ...variables,
      GOROOT: root,
      GOMODCACHE: existsSync(modules) ? modules : join(homeInside, "go"),
      GOFLAGS: tags.join(" "),
      GOPROXY: "off",
      GOSUMDB: "off",
      GOTOOLCHAIN: "local",
    },
  };
}

function goVersionWantedBy(files: Snapshot): string {
  const texts = ["go.work", "go.mod"].map((path) => files.text(path));
  return /^go\s+(\d[\d.]*)/m.exec(texts.join("\n"))?.[1] ?? "1";
}

function isOlder(version: string, other: string): boolean {
  return version.localeCompare(other, "en", { numeric: true }) < 0;
}

function downloadedGos(modules: string): { version: string; folder: string }[] {
  const parent = join(modules, "golang.org");
  return (ifPresent(() => readdirSync(parent)) ?? []).flatMap((name) => {
    const version = /^toolchain@v0\.0\.1-go(.+)\.linux-\w+$/.exec(name)?.[1];
    return version ? [{ version, folder: join(parent, name) }] : [];
  });
}
