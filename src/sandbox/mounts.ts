import { lstatSync, readdirSync, readlinkSync, type Stats, statSync } from "node:fs";
import { join, relative } from "node:path";
import { once, unique } from "../support/collections.ts";
import { ifPresent } from "../support/errors.ts";
import { isFile, isWithin, realPath } from "../support/places.ts";
import { mountsOf } from "./extra-mounts.ts";
import { homeInside, type Job } from "./sandbox.ts";

/**
 * Where a job's tmpfs is mounted, inside its private namespace. The folder exists on every Linux and no job
 * is shown it, so a run creates nothing on the host that a `kill -9` could leave behind.
 */
export const stage = "/sys";

/** Where a nursery has the project without its mounts: no overlay can be laid over a folder that has any. */
export const bareRoot = "/.project";

const systemFolders = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store"];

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

const systemMounts = once((): string[] => {
  const folders = systemFolders.flatMap((path) =>
    lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? ["--symlink", readlinkSync(path), path] : show(path),
  );
  const settings = [...readdirSync("/etc").filter((name) => harmlessSettings.test(name)), ...certificates];
  return [...folders, ...settings.flatMap((name) => show(join("/etc", name)))];
});

/** The file system that a job sees, as bubblewrap arguments. Later mounts cover earlier ones. */
export function mountArguments(job: Job): string[] {
  const shownAlready = (path: string): boolean => [job.root, ...systemFolders].some((top) => isWithin(path, top));
  const readable = outermost(job.readable.filter((path) => !shownAlready(path)));
  const shown = [...systemFolders, ...readable];
  const secrets = [...systemSecrets, ...job.concealed, job.root];
  const extras = (inProject: boolean): string[] =>
    mountsOf(job).flatMap(({ source, path, mode }, index) => {
      if (isWithin(path, job.root) !== inProject) return [];
      const from = mode === "throwaway" ? `${stage}/${index}/merged` : source;
      const within = outermost(secrets.filter((secret) => secret !== source && isWithin(secret, source)));
      return [
        ...[mode === "read-only" ? "--ro-bind" : "--bind", from, path],
        ...within.flatMap((secret) => cover(join(path, relative(source, secret)), () => lstatSync(secret))),
      ];
    });
  return [
    ...systemMounts(),
    ...(job.network ? show("/etc/resolv.conf") : []),
    ...["--proc", "/proc", "--dev", "/dev"],
    ...["--bind", `${stage}/shm`, "/dev/shm", "--bind", `${stage}/tmp`, "/tmp", "--bind", `${stage}/var`, "/var/tmp"],
    ...["--dir", homeInside],
    ...readable.flatMap((path) => showOrLink(path, shown)),
    // Under any other name, the root would show without its layer.
    ...conceal(secrets, shown, job.root),
    ...extras(false),
    ...["--bind", `${stage}/merged`, job.root],
    ...extras(true),
    // These two are memory that the disk limit would not count.
    ...["--remount-ro", "/dev", "--remount-ro", "/"],
  ];
}

function show(path: string): string[] {
  return ["--ro-bind-try", path, path];
}

/** An interpreter finds its library by following the symlink that it was started through, so that stays one. */
function showOrLink(path: string, shown: readonly string[]): string[] {
  const real = realPath(path);
  const leadsToShownFile = real !== path && isFile(real) && shown.some((other) => isWithin(real, other));
  return leadsToShownFile ? ["--symlink", real, path] : show(path);
}

function outermost(paths: readonly string[]): string[] {
  return unique(paths).filter((path) => !paths.some((other) => other !== path && isWithin(path, other)));
}

/** Covers each secret wherever it would show, also by way of a symlink. The layer removes those within the root. */
function conceal(secrets: readonly string[], shown: readonly string[], root: string): string[] {
  const places = shown.flatMap((folder) => {
    const real = realPath(folder);
    return secrets.filter((secret) => isWithin(secret, real)).map((secret) => join(folder, relative(real, secret)));
  });
  return outermost(places.filter((place) => !isWithin(place, root))).flatMap((place) =>
    cover(place, () => (shown.includes(place) ? statSync(place) : lstatSync(place))),
  );
}

function cover(place: string, look: () => Stats): string[] {
  const found = ifPresent(look);
  // Nothing can be mounted on a symlink, and it holds only a name.
  if (!found || found.isSymbolicLink()) return [];
  return ["--ro-bind", `${stage}/${found.isDirectory() ? "empty" : "blank"}`, place];
}
