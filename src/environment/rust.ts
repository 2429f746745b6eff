import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { stringify } from "smol-toml";
import { findProgram, foldersAbove, isFile } from "../support/places.ts";
import type { Snapshot } from "../target/snapshot.ts";
import type { Toolchain } from "./environment.ts";
import { entriesAt, fromToml, stringAt, type Table } from "./manifests/data.ts";

export function cargoHome(): string {
  return process.env.CARGO_HOME || join(homedir(), ".cargo");
}

/** The folders in which a person would run `cargo test`: those with a manifest and none above them. */
export function cargoRootsOf(files: Snapshot): string[] {
  const isAside = (path: string): boolean =>
    /(^|\/)(vendor|node_modules|target|fixtures?|testdata|examples?|fuzz|tests?|\.[^/]*)\//.test(path);
  const folders = [...files.paths]
    .filter((path) => basename(path) === "Cargo.toml" && !isAside(path))
    .map((path) => dirname(path));
  return folders.includes(".")
    ? ["."]
    : folders.filter((folder) => !foldersAbove(folder).some((above) => folders.includes(above))).sort();
}

/** The toolchain that the project names if rustup has it, and else the default. It works offline, on the crates in `home`. */
export function rustToolchain(files: Snapshot, home = cargoHome()): Toolchain | undefined {
  const rustc = findProgram("rustc", [join(cargoHome(), "bin")]);
  const pinned = ["rust-toolchain", "rust-toolchain.toml"].map((path) => files.text(path).trim()).find(Boolean) ?? "";
  // A path would let the project supply the compiler, and that would run outside the sandbox.
  const channel = /^\w[\w.-]*$/.exec(stringAt(fromToml(pinned), "toolchain", "channel") ?? pinned)?.[0];
  const isInstalled =
    channel &&
    ask(findProgram("rustup", [join(cargoHome(), "bin")]), ["toolchain", "list"])
      ?.split("\n")
      .some((line) => line.startsWith(`${channel}-`));
  const sysroot = ask(rustc, ["--print", "sysroot"], isInstalled ? { RUSTUP_TOOLCHAIN: channel } : {});
  const cargo = sysroot && [join(sysroot, "bin/cargo"), findProgram("cargo") ?? ""].find(isFile);
  if (!sysroot || !cargo) return undefined;
  const folders = [
    ...["bin", "lib", "libexec"].map((name) => join(sysroot, name)),
    join(home, "registry"),
    join(home, "git"),
  ];
  return {
    executable: cargo,
    description: ask(join(sysroot, "bin/rustc"), ["--version"]) ?? "rustc",
    binFolders: [join(sysroot, "bin"), dirname(cargo)],
    readable: [cargo, ...folders.filter((path) => existsSync(path))],
    concealed: [],
    variables: {
      CRATES: home,
      // The tests of a procedural macro load the standard library when they start.
      LD_LIBRARY_PATH: ask(join(sysroot, "bin/rustc"), ["--print", "target-libdir"]) ?? "",
      CRATE_SOURCES: crateSources(),
      CARGO_NET_OFFLINE: "true",
      CARGO_TERM_COLOR: "never",
    },
  };
}

function cargoSettingsFile(): string | undefined {
  return ["config", "config.toml"].map((name) => join(cargoHome(), name)).find(isFile);
}

/** Cargo files its downloads by where they came from, so it must know the user's mirrors. It needs no way into them. */
function crateSources(): string {
  const file = cargoSettingsFile();
  const settings = fromToml(file ? readFileSync(file, "utf8") : "");
  const isPlace = ([key, value]: [string, unknown]): boolean =>
    /^(index|registry|replace-with|git|branch|tag|rev|protocol)$/.test(key) &&
    !/:\/\/[^/]*@/.test(String(value).replace("ssh://git@", ""));
  const placesIn = (section: string): Table =>
    Object.fromEntries(
      entriesAt(settings, section).map(([name, table]) => [name, Object.fromEntries(entriesAt(table).filter(isPlace))]),
    );
  return stringify({ source: placesIn("source"), registries: placesIn("registries") });
}

/** Outside the project, whose files could choose or download another toolchain. */
function ask(program: string | undefined, args: string[], variables: Record<string, string> = {}): string | undefined {
  const env = { ...process.env, RUSTUP_AUTO_INSTALL: "0", ...variables };
  try {
    return program && execFileSync(program, args, { cwd: "/", env, encoding: "utf8", stdio: "pipe" }).trim();
  } catch {
    return undefined;
  }
}
