import { basename, join } from "node:path";
import { parse as parseShell } from "shell-quote";
import { parse as parseToml } from "smol-toml";
import type { Snapshot } from "../../target/snapshot.ts";

type Table = Readonly<Record<string, unknown>>;

/** Each file that pytest takes settings from, in its order of preference, with the part of it that is pytest's. */
const readers: Readonly<Record<string, (text: string) => Table | undefined>> = {
  "pytest.toml": (text) => tomlTable(text, "pytest") ?? {},
  ".pytest.toml": (text) => tomlTable(text, "pytest") ?? {},
  "pytest.ini": (text) => iniSection(text, "pytest") ?? {},
  ".pytest.ini": (text) => iniSection(text, "pytest") ?? {},
  "pyproject.toml": (text) => tomlTable(text, "tool", "pytest", "ini_options") ?? tomlTable(text, "tool", "pytest"),
  "tox.ini": (text) => iniSection(text, "pytest"),
  "setup.cfg": (text) => iniSection(text, "tool:pytest"),
};

/** pytest's settings in this file; `undefined` where it holds none. */
export function settingsIn(path: string, text: string): Table | undefined {
  const name = basename(path);
  return Object.hasOwn(readers, name) ? readers[name]?.(text) : undefined;
}

export function projectSettings(files: Snapshot): Table | undefined {
  const present = Object.keys(readers).filter((name) => files.paths.has(name));
  return present.map((name) => settingsIn(name, files.text(name))).find(Boolean);
}

export function wordsOf(setting: unknown): string[] {
  if (Array.isArray(setting)) return setting.map(String);
  const words = parseShell(String(setting ?? "").replaceAll("\n", " "), (name) => `$${name}`);
  return words.flatMap((word) => (typeof word === "string" ? word : "pattern" in word ? word.pattern : []));
}

/** Folders that hold the project's packages, for a project that is not installed. */
export function importRoots(files: Snapshot): string[] {
  const pyproject = files.text("pyproject.toml");
  const declared = [
    tomlTable(pyproject, "tool", "setuptools", "package-dir")?.[""],
    tomlTable(pyproject, "tool", "setuptools", "packages", "find")?.where,
    iniSection(files.text("setup.cfg"), "options.packages.find")?.where,
    /package_dir\s*=\s*\{\s*(?:''|"")\s*:\s*['"]([^'"]+)/.exec(files.text("setup.py"))?.[1],
  ];
  const folders = new Set([...declared.flatMap(wordsOf), "src"].map((folder) => join(folder, ".")));
  const holdsPython = (folder: string): boolean =>
    [...files.paths].some((path) => path.endsWith(".py") && path.startsWith(`${folder}/`));
  return [...folders].filter((folder) => holdsPython(folder) && !files.paths.has(`${folder}/__init__.py`));
}

export function tomlTable(text: string, ...keys: string[]): Table | undefined {
  try {
    const found = keys.reduce<unknown>((table, key) => (table as Table | undefined)?.[key], parseToml(text));
    return typeof found === "object" ? (found as Table) : undefined;
  } catch {
    // pytest itself reports a broken file, and better than we could.
    return undefined;
  }
}

/** Python's dialect, in which an indented line continues the value above. */
export function iniSection(text: string, name: string): Table | undefined {
  let section: Map<string, string[]> | undefined;
  let [inside, key] = [false, ""];
  for (const line of text.split(/\r\n|\r|\n/).filter((one) => !/^\s*([#;]|$)/.test(one))) {
    const header = /^\[(.*?)\]\s*([#;].*)?$/s.exec(line)?.[1];
    if (header !== undefined) {
      inside = header === name;
      if (inside) section ??= new Map();
    } else if (inside && /^\s/.test(line)) {
      section?.get(key)?.push(line.trim());
    } else if (inside) {
      const [, left = "", value = ""] = /^([^=:]*)[=:]?(.*)$/s.exec(line) ?? [];
      key = left.trim();
      section?.set(key, [value.trim()]);
    }
  }
  return section && Object.fromEntries([...section].map(([name, lines]) => [name, lines.join("\n").trim()]));
}
