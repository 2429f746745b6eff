import { dirname } from "node:path";
import { iniSection } from "../../runners/pytest/settings.ts";
import { at, fromJson, fromToml, listAt, stringAt, stringsAt } from "./data.ts";
import type { ManifestReader, ReadText } from "./declared.ts";
import { inGroup, pyprojectRequirements, sourceIn, tableRequirements } from "./pyproject.ts";
import { normalName, parseRequirements, type Requirement } from "./requirements.ts";
import { legacyToxIn, setupCfgRequirements, setupPyRequirements, toxRequirements } from "./setuptools.ts";

interface PythonReader extends Omit<ManifestReader, "ecosystem"> {
  packages?(text: string, path: string, read: ReadText): Requirement[];
}

export const requirementsFile =
  /(^|\/)([^/]*(requirements|constraints)[^/]*|(requirements[^/]*|reqs|requires)\/[^/]+)\.(txt|in|pip)$/i;
const publicIndex = /^https:\/\/(pypi\.org|pypi\.python\.org|files\.pythonhosted\.org)\//;

/** `requirements-dev.txt` gives `dev`, `tests/requirements.txt` gives `tests`, and the main file nothing. */
function groupOfFile(path: string): string | undefined {
  const words = path
    .toLowerCase()
    .replace(/\.\w+$/, "")
    .split(/[^a-z0-9]+/);
  return (
    words
      .filter((word) => !/^(requirements|reqs|requires|base|main|prod|production|common|default|)$/.test(word))
      .join("-") || undefined
  );
}

/** The locks of uv, Poetry and PDM. A file from anywhere but the index is a source of its own. */
function lockedIn(text: string, path: string): Requirement[] {
  return listAt(fromToml(text), "package").flatMap((entry) => {
    const [name, version] = [normalName(stringAt(entry, "name") ?? ""), stringAt(entry, "version")];
    const origin = at(entry, "source") ?? entry;
    const urls = [...listAt(entry, "wheels"), at(entry, "sdist")].flatMap((file) => stringAt(file, "url") ?? []);
    const hosts = urls.map((url) => /^[^/]*\/\/[^/]*\//.exec(url)?.[0] ?? url);
    const own = stringAt(origin, "registry") ?? sourceIn(origin, dirname(path))?.replace(/[?#].*/, "");
    return [...new Set([own, ...hosts].map((source) => (publicIndex.test(source ?? "") ? undefined : source)))].map(
      (source): Requirement => ({ name, version: version ? `==${version}` : "", source, locked: true }),
    );
  });
}

const readers: readonly PythonReader[] = [
  {
    paths: /(^|\/)(pyproject|uv|tox)\.toml$/,
    packages: (text, path, read) => [
      ...pyprojectRequirements(text, path),
      ...toxRequirements(legacyToxIn(text), path, read),
      ...stringsAt(fromToml(text), "tool", "setuptools", "dynamic", "dependencies", "file").flatMap(
        (file) => parseRequirements(`-r ${file}`, path, read).requirements,
      ),
    ],
    language: (text) =>
      at(fromToml(text), "project", "requires-python") ??
      at(fromToml(text), "tool", "poetry", "dependencies", "python"),
  },
  {
    paths: /(^|\/)setup\.cfg$/,
    packages: (...file) => [...setupCfgRequirements(...file), ...toxRequirements(...file)],
    language: (text) => iniSection(text, "options")?.python_requires,
  },
  {
    paths: /(^|\/)setup\.py$/,
    packages: setupPyRequirements,
    language: (text) => /python_requires\s*=\s*["']([^"']+)/.exec(text)?.[1],
  },
  { paths: /(^|\/)tox\.ini$/, packages: toxRequirements },
  {
    paths: requirementsFile,
    packages: (text, path, read) =>
      inGroup(groupOfFile(path), parseRequirements(text, path, read).requirements).map((one) =>
        /constraints[^/]*$/.test(path) ? { ...one, locked: true } : one,
      ),
  },
  {
    paths: /(^|\/)Pipfile$/,
    packages: (text, path) => [
      ...tableRequirements(fromToml(text).packages, dirname(path)),
      ...inGroup("dev", tableRequirements(fromToml(text)["dev-packages"], dirname(path))),
      ...pyprojectRequirements(text, path),
    ],
    language: (text) => at(fromToml(text), "requires", "python_version"),
  },
  {
    paths: /(^|\/)Pipfile\.lock$/,
    packages: (text, path) =>
      ["default", "develop"]
        .flatMap((key) => tableRequirements(fromJson(text)[key], dirname(path)))
        .map((one) => ({ ...one, locked: true })),
  },
  { paths: /(^|\/)(uv|poetry|pdm)\.lock$/, packages: lockedIn },
  { paths: /(^|\/)\.python-version$/, language: (text) => /^\s*(\d[\d.]*)/m.exec(text)?.[1] },
];

/** With the entries that only stand for another group. */
export function pythonRequirements(path: string, read: ReadText): Requirement[] {
  const found = readers.find(({ paths }) => paths.test(path))?.packages?.(read(path), path, read) ?? [];
  return found.filter(({ name, source = "" }) => name !== "*" || !publicIndex.test(source));
}

export const pythonReaders: readonly ManifestReader[] = readers.map((reader) => ({
  ...reader,
  ecosystem: "python",
  packages: (_, path, read) =>
    pythonRequirements(path, read)
      .filter(({ name }) => name !== "")
      .map(({ name, version, group, locked, source }) => {
        // A git revision is a version.
        const [, repository, revision] = /^(git\+.*\/[^@#]*)(?:@([^#]*))?/.exec(source ?? "") ?? [];
        return { name, version: revision ?? version, group, locked, source: repository ?? source };
      }),
}));
