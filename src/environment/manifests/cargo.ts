import { at, entriesAt, fromToml, listAt, stringAt } from "./data.ts";
import type { ManifestReader, Package } from "./declared.ts";

const kinds = ["dependencies", "dev-dependencies", "build-dependencies", "dev_dependencies", "build_dependencies"];

function cratesIn(table: unknown, group: string | undefined): Package[] {
  // One that says `workspace = true` is declared there.
  return entriesAt(table)
    .filter(([, wanted]) => at(wanted, "workspace") !== true)
    .flatMap(([key, wanted]) => {
      const [name = key] = key.split(/[:@]/);
      const real = stringAt(wanted, "package") ?? name;
      const sources = ["git", "path", "registry", "registry-index"].flatMap((kind) =>
        stringAt(wanted, kind) ? `${kind}:${stringAt(wanted, kind)}` : [],
      );
      const version = stringAt(wanted) ?? stringAt(wanted, "version") ?? "";
      const crate = { name: real, version, group, source: sources.join(" ") || undefined };
      return real === name ? [crate] : [crate, { ...crate, name, source: `crate:${real}` }];
    });
}

function patchesIn(toml: unknown): Package[] {
  return [...entriesAt(toml, "patch").map(([, table]) => table), at(toml, "replace")].flatMap((table) =>
    cratesIn(table, "patch"),
  );
}

const readers: readonly Omit<ManifestReader, "ecosystem">[] = [
  {
    paths: /(^|\/)Cargo\.toml$/,
    packages(text) {
      const toml = fromToml(text);
      const owners = [toml, toml.workspace, ...entriesAt(toml, "target").map(([, table]) => table)];
      const declared = owners.flatMap((owner) =>
        kinds.flatMap((kind) => cratesIn(at(owner, kind), kind === "dependencies" ? undefined : kind)),
      );
      return [...declared, ...patchesIn(toml)];
    },
    language: (text) =>
      stringAt(fromToml(text), "package", "rust-version") ?? at(fromToml(text), "workspace", "package", "rust-version"),
  },
  {
    paths: /(^|\/)Cargo\.lock$/,
    packages: (text) =>
      listAt(fromToml(text), "package").map((crate) => {
        const source = stringAt(crate, "source")?.replace(/[?#].*/, "") ?? "workspace";
        const isPublic =
          /^(registry\+https:\/\/github\.com\/rust-lang\/crates\.io-index|sparse\+https:\/\/index\.crates\.io\/)$/.test(
            source,
          );
        const [name = "", version = ""] = ["name", "version"].map((key) => stringAt(crate, key));
        return { name, version, source: isPublic ? undefined : source.replace(/^git\+/, "git:"), locked: true };
      }),
  },
  {
    paths: /(^|\/)\.cargo\/config(\.toml)?$/,
    packages(text) {
      const toml = fromToml(text);
      const places = [...entriesAt(toml, "source"), ...entriesAt(toml, "registries")].map(([, place]) => place);
      const sources = [...places, ...listAt(toml, "paths")].map((place) => ({
        name: "*",
        version: "",
        source: JSON.stringify(place),
      }));
      return [...sources, ...patchesIn(toml)];
    },
  },
  {
    paths: /(^|\/)rust-toolchain(\.toml)?$/,
    language: (text) => at(fromToml(text), "toolchain", "channel") ?? /^[\w.-]+$/.exec(text.trim())?.[0],
  },
];

export const cargoReaders: readonly ManifestReader[] = readers.map((reader) => ({ ...reader, ecosystem: "cargo" }));
