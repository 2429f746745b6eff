import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { isFile } from "../../support/places.ts";
import { entriesAt, fromToml, listAt, stringAt } from "../manifests/data.ts";
import { cargoHome, cargoRootsOf, rustToolchain } from "../rust.ts";
import { demand } from "./failure.ts";
import type { Installer } from "./installer.ts";
import { variablesNamed } from "./settings.ts";
import { textsOf, writeTexts } from "./site.ts";
import { layerOfTexts } from "./texts.ts";

const oldestRust = /^\s*(package\.)?rust-version(\.workspace)?\s*=.*$/gm;

/** `cargo fetch` sees the manifests and empty sources. It never sees the project's `.cargo`, which can name programs. */
export const cargoInstaller: Installer = {
  ecosystem: "cargo",
  async install(files, depot) {
    const isVendored = (folder: string): boolean =>
      ["config", "config.toml"].some((name) =>
        entriesAt(fromToml(files.text(join(folder, ".cargo", name))), "source").some(([, source]) =>
          stringAt(source, "directory"),
        ),
      );
    const workspaces = cargoRootsOf(files).filter((folder) => !isVendored(folder));
    const rust = workspaces.length > 0 ? rustToolchain(files) : undefined;
    if (!rust) return undefined;
    const texts = textsOf(
      files,
      [...files.paths].filter((path) => /(^|\/)Cargo\.(toml|lock)$/.test(path)),
    );
    const entry = await depot.obtain(
      "crates",
      [rust.description, rust.variables.CRATE_SOURCES, texts],
      async (site) => {
        const [project, home] = [join(site.work, "project"), join(site.work, "home")];
        const sources = [...files.paths].filter((path) => path.endsWith(".rs")).map((path) => [path, ""]);
        // The crates are to suit the Rust that is here. Those for a project's oldest may be too old for its tests.
        const manifests = Object.entries(texts).map(([path, text]) => [path, text.replace(oldestRust, "")]);
        writeTexts(project, Object.fromEntries([...sources, ...manifests]));
        const settings = ["config", "config.toml", "credentials", "credentials.toml"]
          .map((name) => join(cargoHome(), name))
          .filter(isFile);
        const kept = ["registry", "git"].map((name) => join(site.folder, name));
        for (const folder of [home, ...kept]) mkdirSync(folder);
        for (const path of [...settings, ...kept]) symlinkSync(path, join(home, basename(path)));
        const locks: Record<string, string> = {};
        for (const folder of workspaces) {
          const step = {
            command: [rust.executable, "fetch"],
            toolchains: [{ ...rust, variables: {} }],
            env: { CARGO_HOME: home, CARGO_RESOLVER_INCOMPATIBLE_RUST_VERSIONS: "fallback" },
            cwd: join(project, folder),
          };
          const variables = variablesNamed(
            /^CARGO_(REGISTRIES_\w+|REGISTRY_\w+|HTTP_\w+|NET_(RETRY|GIT_FETCH_WITH_CLI))$/,
          );
          demand(await site.download(step, { variables, files: settings }), "download the crates");
          locks[join(folder, "Cargo.lock")] = readFileSync(join(project, folder, "Cargo.lock"), "utf8");
        }
        return locks;
      },
    );
    const changed = Object.entries(entry.facts).filter(([path, text]) => text !== texts[path]);
    const crates = Object.values(entry.facts).flatMap((text) => listAt(fromToml(text), "package"));
    return {
      ecosystem: "cargo",
      toolchain: {
        ...(rustToolchain(files, entry.folder) ?? rust),
        generated: layerOfTexts(Object.fromEntries(changed)),
      },
      tool: `Cargo of ${rust.description}`,
      entries: [entry],
      inputs: Object.keys(texts),
      packages: crates
        .filter((crate) => stringAt(crate, "source"))
        .map((crate) => `${stringAt(crate, "name")}@${stringAt(crate, "version")}`),
      notes: [],
      lockfiles: Object.fromEntries(changed.filter(([path]) => path in texts)),
    };
  },
};
