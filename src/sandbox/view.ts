import { existsSync, lstatSync, readdirSync, readlinkSync, type Stats, statSync } from "node:fs";
import { join, relative } from "node:path";
import { once, unique } from "../support/collections.ts";
import { ifPresent } from "../support/errors.ts";
import { isFile, isWithin, packageRoot, realPath } from "../support/places.ts";
import { installedBehind } from "./installations.ts";
import type { Job, Mount } from "./sandbox.ts";

/** One thing that a job sees of the host, read-only. Later ones cover earlier ones. */
export interface Sight {
  /** A `cover` hides a secret. Its source is `empty` for a folder, and `blank` for a file. */
  readonly kind: "show" | "link" | "cover";
  readonly source: string;
  readonly path: string;
}

const systemFolders = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store"];
/** A machine's `cc` may be a link, or a script of one line, that leads to a compiler under `/opt`. */
const wholeSystem = once(() => [...systemFolders, ...installedBehind("/usr/local/bin", "/opt")]);

/** `/etc` also holds passwords, keys and registry tokens, so only these are shown. */
const harmlessSettings =
  /^(alternatives|fonts|gai\.conf|group|hosts|java.*|ld\.so\..*|locale\.alias|localtime|magic.*|mime\.types|nsswitch\.conf|os-release|debian_version|passwd|protocols|python[\d.]*|services|terminfo|timezone|crypto-policies)$/;
const certificates = [
  "ssl/certs",
  "ssl/cert.pem",
  "ssl/openssl.cnf",
  "pki/tls/certs",
  "pki/ca-trust",
  "ca-certificates",
];
const systemSecrets = ["/usr/etc", "/usr/local/etc"];

export const systemView: () => Sight[] = once(() => {
  const folders = wholeSystem().flatMap((path): Sight[] =>
    ifPresent(() => lstatSync(path))?.isSymbolicLink()
      ? [{ kind: "link", source: readlinkSync(path), path }]
      : show(path),
  );
  const settings = [...readdirSync("/etc").filter((name) => harmlessSettings.test(name)), ...certificates];
  return [...folders, ...settings.flatMap((name) => show(join("/etc", name)))];
});

/** What the job asks to read, and the covers over all that is shown. */
export function readableView(job: Job, showsSystem = true): Sight[] {
  const system = showsSystem ? wholeSystem() : [];
  // An image's system must not be covered by pieces of the host's. patchwarden itself may be installed there, though.
  const isSystem = (path: string): boolean =>
    (showsSystem ? system : systemFolders).some((top) => isWithin(path, top)) &&
    (showsSystem || !isWithin(path, packageRoot));
  const readable = outermost(job.readable.filter((path) => !isWithin(path, job.root) && !isSystem(path)));
  const shown = [...system, ...readable];
  return [...readable.flatMap((path) => showOrLink(path, shown)), ...conceal(secretsOf(job), shown, job.root)];
}

export function coversIn({ source, path }: Mount, job: Job): Sight[] {
  const within = outermost(secretsOf(job).filter((secret) => secret !== source && isWithin(secret, source)));
  return within.flatMap((secret) => cover(join(path, relative(source, secret)), () => lstatSync(secret)));
}

/** Under any other name, the root would show without its layer. */
function secretsOf(job: Job): string[] {
  return [...systemSecrets, ...job.concealed, job.root];
}

function show(path: string): Sight[] {
  return existsSync(path) ? [{ kind: "show", source: path, path }] : [];
}

/** An interpreter finds its library by following the symlink that it was started through, so that stays one. */
function showOrLink(path: string, shown: readonly string[]): Sight[] {
  const real = realPath(path);
  const leadsToShownFile = real !== path && isFile(real) && shown.some((other) => isWithin(real, other));
  return leadsToShownFile ? [{ kind: "link", source: real, path }] : show(path);
}

function outermost(paths: readonly string[]): string[] {
  return unique(paths).filter((path) => !paths.some((other) => other !== path && isWithin(path, other)));
}

/** Covers each secret wherever it would show, also by way of a symlink. The layer removes those within the root. */
function conceal(secrets: readonly string[], shown: readonly string[], root: string): Sight[] {
  const places = shown.flatMap((folder) => {
    const real = realPath(folder);
    return secrets.filter((secret) => isWithin(secret, real)).map((secret) => join(folder, relative(real, secret)));
  });
  return outermost(places.filter((place) => !isWithin(place, root))).flatMap((place) =>
    cover(place, () => (shown.includes(place) ? statSync(place) : lstatSync(place))),
  );
}

function cover(place: string, look: () => Stats): Sight[] {
  const found = ifPresent(look);
  // Nothing can be mounted on a symlink, and it holds only a name.
  if (!found || found.isSymbolicLink()) return [];
  return [{ kind: "cover", source: found.isDirectory() ? "empty" : "blank", path: place }];
}
