import { basename, extname } from "node:path";
import { at, entriesAt, fromJson, fromToml, linesOf, listAt, stringAt } from "../../environment/manifests/data.ts";
import { iniSection } from "../../runners/pytest/settings.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import type { EntryPoint } from "./result.ts";

type Declared = Omit<EntryPoint, "file">;

const inManifests: Readonly<Record<string, (text: string) => Declared[]>> = {
  "package.json"(text) {
    const manifest = fromJson(text);
    const name = stringAt(manifest, "name");
    const exported = at(manifest, "exports", ".") ?? at(manifest, "exports");
    const conditions = [[], ["default"], ["import"], ["import", "default"], ["require"]];
    const main = conditions.map((keys) => stringAt(exported, ...keys)).find(Boolean) ?? stringAt(manifest, "main");
    return [
      ...commands(entriesAt(manifest, "bin")),
      ...one("command", name?.replace(/^@.*\//, ""), stringAt(manifest, "bin")),
      ...one("library", name, main),
      ...one("start", "npm start", stringAt(manifest, "scripts", "start")),
    ];
  },
  "pyproject.toml"(text) {
    const manifest = fromToml(text);
    const tables = ["project.scripts", "project.gui-scripts", "tool.poetry.scripts"];
    return commands(tables.flatMap((table) => entriesAt(manifest, ...table.split("."))));
  },
  "setup.cfg": (text) => consoleScripts(stringAt(iniSection(text, "options.entry_points"), "console_scripts")),
  "setup.py": (text) => consoleScripts(/console_scripts["']?\s{0,9}[:=\]]\s*\[?([^\][]*)/.exec(text)?.[1]),
  "Cargo.toml": (text) =>
    listAt(fromToml(text), "bin").flatMap((bin) => one("command", stringAt(bin, "name"), stringAt(bin, "path"))),
  "pom.xml": (text) =>
    [...text.matchAll(/<(?:\w+\.)?mainClass>\s*([\w.]+)\s*</g)].flatMap(([, name]) => one("start", undefined, name)),
};

const inSource: Readonly<Record<string, (text: string, path: string) => boolean>> = {
  ".py": (text, path) => basename(path) === "__main__.py" || /^if __name__ *== *["']__main__["']/m.test(text),
  ".go": (text) => /^package main\b/m.test(text) && /^func main\(/m.test(text),
  ".rs": (_, path) => /(^|\/)src\/(main|bin\/[^/]+(\/main)?)\.rs$/.test(path),
  ".java": (text) => /\bstatic (final )?void main ?\(/.test(text),
};

const forTests = /(^|\/)(tests?|testdata|_*fixtures?_*|vendor)\/|(^|\/)(test_[^/]*|setup\.py)$|_test\.\w+$/;

/** Where the project's programs start, as its manifests and its source say. */
export function entryPointsOf(base: Snapshot, manifests: readonly string[]): EntryPoint[] {
  const declared = manifests.flatMap((file) =>
    (inManifests[basename(file)]?.(base.text(file)) ?? []).map((point) => ({ ...point, file })),
  );
  const programs = [...base.paths].filter(
    (path) => !forTests.test(path) && inSource[extname(path)]?.(base.text(path), path),
  );
  return [...declared, ...deployed(base), ...programs.map((file): EntryPoint => ({ kind: "program", file }))];
}

function deployed(base: Snapshot): EntryPoint[] {
  const forms = { Procfile: /^([\w-]+): *(.+)/, Dockerfile: /^(CMD|ENTRYPOINT) +(.+)/ };
  return Object.entries(forms).flatMap(([file, form]) =>
    linesOf(base.has(file) ? base.text(file) : "").flatMap((line) => {
      const [, name, starts] = form.exec(line) ?? [];
      return one("start", name, starts?.trim()).map((point) => ({ ...point, file }));
    }),
  );
}

function one(kind: EntryPoint["kind"], name: string | undefined, starts: string | undefined): Declared[] {
  return starts ? [{ kind, name, starts }] : [];
}

function commands(entries: readonly (readonly [string, unknown])[]): Declared[] {
  return entries.flatMap(([name, starts]) => one("command", name, stringAt(starts)));
}

/** As `name = module:function`. */
function consoleScripts(text = ""): Declared[] {
  const found = text.matchAll(/(?<![\w.-])([\w.-]+) *= *([\w.]+:[\w.]+)/g);
  return commands([...found].map(([, name = "", starts]) => [name, starts]));
}
