import { isAbsolute } from "node:path";
import { foldersAbove } from "../../support/places.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import { cargoReaders } from "./cargo.ts";
import type { Declared, Ecosystem, LanguageVersion, ManifestReader, ReadText } from "./declared.ts";
import { goReaders } from "./go.ts";
import { mavenReaders } from "./maven.ts";
import { nodeReaders } from "./node.ts";
import { pythonReaders } from "./python.ts";

const readers: readonly ManifestReader[] = [
  ...pythonReaders,
  ...nodeReaders,
  ...goReaders,
  ...cargoReaders,
  ...mavenReaders,
];
const ofOthers = /(^|\/)(_*fixtures?_*|testdata|node_modules|vendor|src\/test\/resources)\//;

/** Manifests name other files, which must not lead out of the project or to an ignored one. */
export function textReader(files: Snapshot): ReadText {
  const isPlain = (path: string): boolean =>
    !isAbsolute(path) && files.has(path) && !foldersAbove(path).includes("..") && files.read(path)?.mode !== "symlink";
  return (path) => (isPlain(path) ? (asUtf16(files.read(path)?.content) ?? files.text(path)) : "");
}

/** PowerShell's `pip freeze >` writes this, and pip reads it. */
function asUtf16(content: Buffer | undefined): string | undefined {
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[content?.toString("hex", 0, 2) ?? ""];
  return encoding && new TextDecoder(encoding).decode(content);
}

/** For a manifest, a lockfile or a package manager's settings. Those of fixtures and vendored code are not the project's. */
export function ecosystemOf(path: string): Ecosystem | undefined {
  return ofOthers.test(path) ? undefined : readerOf(path)?.ecosystem;
}

export function manifestsOf(files: Snapshot): string[] {
  return [...files.paths].filter(ecosystemOf).sort();
}

/** The packages that these files ask for. Nothing is run. */
export function declaredPackages(files: Snapshot, paths: readonly string[] = manifestsOf(files)): Declared[] {
  const read = textReader(files);
  return paths.flatMap((file) => {
    const reader = readerOf(file);
    return (
      reader?.packages?.(read(file), file, read).map((one) => ({ ecosystem: reader.ecosystem, ...one, file })) ?? []
    );
  });
}

export function languageVersions(files: Snapshot, paths: readonly string[] = manifestsOf(files)): LanguageVersion[] {
  const read = textReader(files);
  return paths.flatMap((file) => {
    const reader = readerOf(file);
    const version = reader?.language?.(read(file));
    return reader && typeof version === "string" && version ? [{ ecosystem: reader.ecosystem, version, file }] : [];
  });
}

function readerOf(path: string): ManifestReader | undefined {
  return readers.find(({ paths }) => paths.test(path));
}
