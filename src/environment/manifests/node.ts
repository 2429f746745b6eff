import { at, entriesAt, fromJson, fromYaml, linesOf, stringAt, type Table } from "./data.ts";
import type { ManifestReader, Package } from "./declared.ts";

export const dependencyFields = [
  "dependencies",
  "devDependencies",
  "optionalDependencies",
  "peerDependencies",
] as const;
const publicRegistry = /^https?:\/\/registry\.(npmjs\.org|yarnpkg\.com)\//;

/** `@scope/name@range` gives the name and the range. */
function splitSpecifier(text: string): [string, string] {
  const split = text.indexOf("@", 1);
  return split < 0 ? [text, ""] : [text.slice(0, split), text.slice(split + 1)];
}

/** A range or a tag is the registry's; anything else names a source. */
export function packageOf(name: string, wanted: string): Package {
  const plain = wanted.replace(/^npm:(?=[\d^~<>=*][^@]*$)/, "");
  if (/^(catalog:|\$)/.test(plain) || !/[:/]|^\.|\.(tgz|tar|tar\.gz)$/.test(plain)) return { name, version: plain };
  if (plain.startsWith("npm:")) {
    const [real, version] = splitSpecifier(plain.slice("npm:".length));
    return { name, version, source: real === name ? undefined : `npm:${real}` };
  }
  if (/^workspace:[^@/]*$/.test(plain)) return { name, version: "", source: "workspace" };
  const [source, version = ""] = plain.startsWith("patch:") ? [plain] : plain.split("#");
  return { name, version, source };
}

/** npm nests its overrides; Yarn and pnpm write a path to the package. */
function overridden(table: unknown, group: string, parent = ""): Package[] {
  return entriesAt(table).flatMap(([key, wanted]) => {
    const name =
      key === "."
        ? parent
        : (/((?:@[\w.-]+\/)?[\w.-]+)(?:@[^/]*)?$/.exec(key.split(/(?<![@ ])>/).at(-1) ?? "")?.[1] ?? key);
    return typeof wanted === "string" ? [{ ...packageOf(name, wanted), group }] : overridden(wanted, group, name);
  });
}

function dependenciesIn(manifest: unknown): Package[] {
  return dependencyFields.flatMap((field) =>
    entriesAt(manifest, field).map(([name, wanted]) => ({
      ...packageOf(name, String(stringAt(wanted))),
      group: field === "dependencies" ? undefined : field,
    })),
  );
}

/** What pnpm takes from `package.json` or `pnpm-workspace.yaml`, and Yarn from `.yarnrc.yml`. */
function inSettings(settings: unknown): Package[] {
  return [
    ...["overrides", "catalog", "catalogs", "configDependencies"].flatMap((key) => overridden(at(settings, key), key)),
    ...entriesAt(settings, "packageExtensions").flatMap(([, extension]) => dependenciesIn(extension)),
    ...entriesAt(settings, "patchedDependencies").map(([key, path]) =>
      packageOf(splitSpecifier(key)[0], `patch:${stringAt(path)}`),
    ),
  ];
}

/** A registry's own tarball has the package's name in its address. Any other is a source. */
function locked(name: string, version: string, resolved: string | undefined): Package {
  const address = (resolved ?? "").replace(/#.*/, "").replace(/%2f/i, "/");
  const [home, file, ...more] = address.split(`/${name}/-/`);
  const isOwn = more.length === 0 && /^(@[\w.-]+\/)?[\w.+-]+\.tgz$/.test(file ?? "");
  const place = isOwn ? `${home}/` : address;
  const source = isOwn && place.replace(publicRegistry, "") === "" ? undefined : place || undefined;
  return { name, version, source, locked: true };
}

function npmLock(lock: Table): Package[] {
  const nested = (table: unknown): Package[] =>
    entriesAt(table, "dependencies").flatMap(([name, entry]) => {
      const own = packageOf(name, stringAt(entry, "version") ?? "");
      return [
        own.source ? { ...own, locked: true as const } : locked(name, own.version, stringAt(entry, "resolved")),
        ...nested(entry),
      ];
    });
  const flat = entriesAt(lock, "packages").flatMap(([path, entry]) => {
    if (!path.includes("node_modules/")) return [];
    const name = path.slice(path.lastIndexOf("node_modules/") + "node_modules/".length);
    const real = stringAt(entry, "name") ?? name;
    const found = locked(real, stringAt(entry, "version") ?? "", stringAt(entry, "resolved"));
    return real === name ? [found] : [found, { ...found, name, source: `npm:${real}` }];
  });
  return [...flat, ...nested(lock)];
}

/** A newer pnpm locks itself and its plugins in a document of their own, ahead of the project's. */
export function documentsOf(lock: string): string[] {
  return lock.split(/(?<=^---\r?\n)/m);
}

function pnpmLock(lock: Table): Package[] {
  const packages = entriesAt(lock, "packages").map(([key, entry]) => {
    const id = key.replace(/^\//, "").replace(/\(.*/, "");
    const [name, version] = splitSpecifier(id.replace(/^((?:@[^/]+\/)?[^/@]+)\/(\d[^_]*).*/, "$1@$2"));
    const address = ["tarball", "repo", "directory"].map((kind) => stringAt(entry, "resolution", kind)).find(Boolean);
    return locked(stringAt(entry, "name") ?? name, version, address);
  });
  // An edge that names a package, and not a version, puts that one in the place of another.
  const aliases = [["", lock], ...["importers", "snapshots", "packages"].flatMap((key) => entriesAt(lock, key))]
    .flatMap(([, entry]) => dependencyFields.slice(0, 3).flatMap((field) => entriesAt(entry, field)))
    .flatMap(([name, edge]): Package[] => {
      const real = /^\/?((?:@[\w.-]+\/)?(?!\d+\.\d)[\w.-]+)[@/]\d/.exec(
        stringAt(edge) ?? stringAt(edge, "version") ?? "",
      )?.[1];
      return real && real !== name ? [{ name, version: "", source: `npm:${real}`, locked: true }] : [];
    });
  return [...packages, ...aliases];
}

export function isBerryLock(text: string): boolean {
  return /^__metadata:/m.test(text);
}

/** Both of Yarn's formats have an unindented line of specifiers, and that entry's fields below it. */
function yarnLock(text: string): Package[] {
  const entries = linesOf(text)
    .join("\n")
    .split(/\n(?=[^\s#])/);
  return entries.flatMap((entry) => {
    const field = (key: string): string | undefined =>
      new RegExp(`^  "?${key}"?:? +"?([^"\\n]+)`, "m").exec(entry)?.[1];
    const [version, resolution] = [field("version"), field("resolution")];
    if (!version || entry.startsWith("__metadata")) return [];
    const specifiers = (entry.split("\n", 1)[0] ?? "").replace(/"|:$/g, "").split(/, */).map(splitSpecifier);
    return specifiers.flatMap(([name, wanted]): Package[] => {
      const real = /^npm:(@?[^@]+)@/.exec(wanted)?.[1] ?? name;
      if (!resolution) return [locked(real, version, field("resolved"))];
      const [resolved, reference] = splitSpecifier(resolution);
      if (/^patch:[^#]*#(optional!|~)?builtin</.test(reference)) return [];
      const source = resolved === real ? packageOf(real, reference).source : `npm:${resolved}`;
      return [{ name: real, version, source: /__archiveUrl=.*/.exec(reference)?.[0] ?? source, locked: true }];
    });
  });
}

function registriesIn(text: string): Package[] {
  const urls = [
    ...text.matchAll(/^\s*"?(?:--)?(?:@[\w.-]+:)?(?:registry|npmRegistryServer)"?[\s=:]+["']?([^\s"']+)/gm),
  ];
  return urls.flatMap(([, source = ""]) =>
    publicRegistry.test(`${source}/`) ? [] : [{ name: "*", version: "", source }],
  );
}

const readers: readonly Omit<ManifestReader, "ecosystem">[] = [
  {
    paths: /(^|\/)package\.json$/,
    packages(text) {
      const manifest = fromJson(text);
      const forced = ["overrides", "resolutions"].flatMap((key) => overridden(manifest[key], key));
      return [...dependenciesIn(manifest), ...forced, ...inSettings(manifest.pnpm)];
    },
    language: (text) => at(fromJson(text), "engines", "node"),
  },
  { paths: /(^|\/)(package-lock|npm-shrinkwrap)\.json$/, packages: (text) => npmLock(fromJson(text)) },
  {
    paths: /(^|\/)pnpm-lock\.yaml$/,
    packages: (text) => documentsOf(text).flatMap((one) => pnpmLock(fromYaml(one.replace(/^---\s*$/m, "")))),
  },
  { paths: /(^|\/)yarn\.lock$/, packages: yarnLock },
  {
    paths: /(^|\/)(pnpm-workspace\.yaml|\.yarnrc\.yml)$/,
    packages: (text) => [...inSettings(fromYaml(text)), ...registriesIn(text)],
  },
  { paths: /(^|\/)\.(npm|yarn)rc$/, packages: registriesIn },
  { paths: /(^|\/)\.(nvmrc|node-version)$/, language: (text) => text.trim() },
];

export const nodeReaders: readonly ManifestReader[] = readers.map((reader) => ({ ...reader, ecosystem: "node" }));
