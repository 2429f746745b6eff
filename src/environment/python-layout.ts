import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { ifPresent } from "../support/errors.ts";
import { isFile, realPath } from "../support/places.ts";

export function prefixOf(executable: string): string {
  return dirname(dirname(executable));
}

/** Each hop must be visible inside the sandbox under the name that the hop before uses for it. */
export function symlinkChain(path: string): string[] {
  if (!lstatSync(path).isSymbolicLink()) return [path, realPath(path)];
  return [path, ...symlinkChain(resolve(realPath(dirname(path)), readlinkSync(path)))];
}

function versionFolders(prefix: string): string[] {
  const names = ifPresent(() => readdirSync(join(prefix, "lib"))) ?? [];
  return names.filter((name) => /^(python|pypy)3/.test(name)).map((name) => join(prefix, "lib", name));
}

export function hasStandardLibrary(prefix: string): boolean {
  return versionFolders(prefix).some((folder) => existsSync(join(folder, "os.py")));
}

export function sitesOf(prefix: string): string[] {
  return versionFolders(prefix)
    .flatMap((folder) => [join(folder, "site-packages"), join(folder, "dist-packages")])
    .filter((site) => existsSync(site));
}

/** What a site folder adds to the import path, by `.pth` files, `.egg-link` files or an editable install's finder. */
export function pathsAddedBy(site: string): string[] {
  const pointers = readdirSync(site).filter((name) => /\.(pth|egg-link)$|^_+editable.*\.py$/.test(name));
  const lines = pointers
    .map((name) => join(site, name))
    .filter(isFile)
    .flatMap((file) => readFileSync(file, "utf8").split(/\r?\n/));
  const quoted = lines.flatMap((line) => line.split(/['"]/)).filter((text) => text.startsWith("/"));
  const plain = lines.filter((line) => /^\.{0,2}\//.test(line)).map((line) => resolve(site, line));
  // A finder names a lone module without its ending.
  return [...plain, ...quoted, ...quoted.map((path) => `${path}.py`)].filter((path) => existsSync(path));
}
