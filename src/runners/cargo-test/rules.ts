import { basename, dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { at, entriesAt, fromToml, listAt, stringAt, stringsAt, type Table } from "../../environment/manifests/data.ts";
import { once } from "../../support/collections.ts";
import { foldersAbove, isWithin } from "../../support/places.ts";
import { testAttribute, testOnlyAttribute } from "../../syntax/rust-tests.ts";
import { type Snapshot, textOf } from "../../target/snapshot.ts";
import type { HarnessRules } from "../runner.ts";

const moduleDeclaration = /((?:#\[[^\]]{0,500}\]\s*){0,12})(?:pub(?:\([^()]*\))?\s+)?mod\s+(?:r#)?(\w+)\s*;/g;

export function manifestOf(files: Snapshot, crate: string): Table {
  return fromToml(files.text(join(crate, "Cargo.toml")));
}

export function crateOf(files: Snapshot, path: string): string | undefined {
  return [...foldersAbove(path), "."].find((folder) => files.has(join(folder, "Cargo.toml")));
}

export function cargoRules(base: Snapshot): HarnessRules {
  /** Files and folders that only a test build has: `#[cfg(test)] mod tests;`, and a README whose examples are run. */
  const testOnly = once(() =>
    [...base.paths]
      .filter((path) => path.endsWith(".rs"))
      .flatMap((path) => {
        const [folder, text] = [dirname(path), base.text(path)];
        const modules = [...text.matchAll(moduleDeclaration)].filter(([, marks = ""]) => testOnlyAttribute.test(marks));
        const files = modules.flatMap(([, marks = "", name = ""]) => {
          const named = /\bpath\s*=\s*"([^"]+)"/.exec(marks)?.[1];
          const stem = join(/^(lib|main|mod)\.rs$/.test(basename(path)) ? folder : path.slice(0, -3), name);
          return named ? [join(folder, named)] : [stem, `${stem}.rs`];
        });
        const readmes = [...text.matchAll(/\bdoc\s*=\s*include_str!\(\s*"(?=[^"]*README)([^"]*)/g)].map(
          ([, name = ""]) => join(folder, name),
        );
        return [...(/^#!\[cfg\(test\)\]/m.test(text) ? [path] : []), ...files, ...readmes];
      }),
  );
  const isInTestFolder = (path: string): boolean => {
    const crate = crateOf(base, path);
    const declared =
      crate === undefined
        ? []
        : listAt(manifestOf(base, crate), "test").flatMap((target) => stringAt(target, "path") ?? []);
    return (
      crate !== undefined &&
      (isWithin(path, join(crate, "tests")) || declared.some((file) => join(crate, file) === path))
    );
  };
  const isTestCode = (path: string): boolean =>
    isInTestFolder(path) || testOnly().some((place) => isWithin(path, place));
  const isUnderSrc = (path: string): boolean => isWithin(path, join(crateOf(base, path) ?? ".", "src"));

  return {
    holdsTests: (path, text) =>
      path.endsWith(".rs") &&
      (isTestCode(path)
        ? testAttribute.test(text()) || /\bfn main\b/.test(text())
        : !base.has(path) && /(^|[/_])tests?\.rs$/.test(path) && testAttribute.test(text())),
    isSupport: (path) => /\.(rs|md|snap)$/.test(path) && (path.endsWith(".snap") || isTestCode(path)),
    isSource: (path) => path.endsWith(".rs") && isUnderSrc(path) && !isTestCode(path) && !/^tests?\//.test(path),
    reconfigures({ path, before, after }) {
      const [was, now] = [before, after].map((state) => (path.endsWith(".rs") ? {} : fromToml(textOf(state))));
      if (/(^|\/)\.cargo\/config(\.toml)?$/.test(path))
        return isDeepStrictEqual(was, now) ? undefined : "Cargo takes its compiler, flags and variables from it";
      if (/^rust-toolchain(\.toml)?$/.test(path)) return "it chooses the compiler";
      if (basename(path) === "build.rs" && !before && base.has(join(dirname(path), "Cargo.toml")))
        return "Cargo would run it before the tests are compiled";
      if (basename(path) !== "Cargo.toml" || !before) return undefined;
      const [old, next] = [steeringOf(was ?? {}), steeringOf(now ?? {})];
      const changed = Object.keys({ ...next, ...old }).find(
        (key) => !isDeepStrictEqual(old[key], next[key]) && (key in old || !isWelcome(key, base, path, now)),
      );
      return changed && `its ${changed} decides which tests are built, and how`;
    },
  };
}

/** The settings of a manifest that bear on the tests, each under its name. */
function steeringOf(manifest: Table): Record<string, unknown> {
  const plain = [
    ...["autotests", "autolib", "autobins", "build", "workspace"].map((key) => ["package", key]),
    ...["path", "test", "doctest", "harness"].map((key) => ["lib", key]),
    ...["dev", "test"].flatMap((name) =>
      ["debug-assertions", "overflow-checks", "package"].map((key) => ["profile", name, key]),
    ),
    ["workspace", "default-members"],
    ["workspace", "exclude"],
    ["patch"],
    ["replace"],
  ].map((keys) => [keys.join("."), at(manifest, ...keys)]);
  const targets = ["test", "bin", "example", "bench"].flatMap((kind) =>
    listAt(manifest, kind).map((target) => [
      `${kind} target ${stringAt(target, "name")}`,
      Object.fromEntries(entriesAt(target)),
    ]),
  );
  const members = stringsAt(manifest, "workspace", "members").map((member) => [`member ${member}`, true]);
  return Object.fromEntries([...plain, ...targets, ...members].filter(([, value]) => value !== undefined));
}

/** A new member, or a new target that is made of a new file, takes nothing from the tests that there were. */
function isWelcome(key: string, base: Snapshot, path: string, manifest: Table | undefined): boolean {
  const [, kind = "", name] = /^(\w+) target (.*)/.exec(key) ?? [];
  const target = listAt(manifest, kind).find((one) => stringAt(one, "name") === name);
  const folder = { bin: "src/bin", bench: "benches" }[kind] ?? `${kind}s`;
  const places = [stringAt(target, "path") ?? [], `${folder}/${name}.rs`, `${folder}/${name}/main.rs`].flat();
  return (
    key.startsWith("member ") || (target !== undefined && !places.some((file) => base.has(join(dirname(path), file))))
  );
}
