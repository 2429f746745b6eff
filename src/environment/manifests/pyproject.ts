import { dirname } from "node:path";
import { at, entriesAt, fromToml, listAt, stringAt, stringsAt, type Table } from "./data.ts";
import { normalName, parseRequirement, pathSource, type Requirement } from "./requirements.ts";

export function inGroup(group: string | undefined, requirements: readonly Requirement[]): Requirement[] {
  return requirements.map((one) => ({ ...one, group: group && normalName(group) }));
}

/** The standard tables, and those of uv, Poetry, PDM, Hatch, Flit and tox. */
export function pyprojectRequirements(text: string, path: string): Requirement[] {
  const [toml, folder] = [fromToml(text), dirname(path)];
  const tool = at(toml, "tool");
  const parse = (item: unknown): Requirement[] => {
    const includes = stringAt(item, "include-group");
    if (includes) return [{ name: "", version: "", includes: normalName(includes) }];
    return typeof item === "string" ? parseRequirement(item.replace(/^-e\s+/, ""), folder) : [];
  };
  const list = (group: string | undefined, items: unknown): Requirement[] =>
    inGroup(group, listAt(items).flatMap(parse));
  const groups = (table: unknown): Requirement[] => entriesAt(table).flatMap(([group, items]) => list(group, items));
  const environment = (group: string, table: unknown): Requirement[] => [
    ...["dependencies", "extra-dependencies", "deps"].flatMap((key) => list(group, at(table, key))),
    ...["features", "extras", "dependency_groups", "dependency-groups"]
      .flatMap((key) => stringsAt(table, key))
      .map((name) => ({ name: "", version: "", group, includes: normalName(name) })),
  ];
  const all = [
    ...list(undefined, at(toml, "project", "dependencies")),
    ...groups(at(toml, "project", "optional-dependencies")),
    ...groups(at(toml, "dependency-groups")),
    ...list("build-system", at(toml, "build-system", "requires")),
    ...list("dev", at(tool, "uv", "dev-dependencies")),
    ...["override", "constraint"]
      .flatMap((kind) => list(kind, at(tool, "uv", `${kind}-dependencies`)))
      .map((one) => ({ ...one, locked: true as const })),
    ...groups(at(tool, "pdm", "dev-dependencies")),
    ...list(undefined, at(tool, "flit", "metadata", "requires")),
    ...groups(at(tool, "flit", "metadata", "requires-extra")),
    ...entriesAt(tool, "hatch", "envs").flatMap(([name, env]) => environment(name === "default" ? "dev" : name, env)),
    ...environment("tox", at(tool, "tox", "env_run_base") ?? at(toml, "env_run_base")),
    ...poetryRequirements(at(tool, "poetry"), folder),
  ];
  const sources = new Map(
    entriesAt(tool, "uv", "sources").map(([name, source]) => [normalName(name), sourceIn(source, folder)]),
  );
  return [...all.map((one) => ({ ...one, source: sources.get(one.name) ?? one.source })), ...indexesIn(toml)];
}

function indexesIn(toml: Table): Requirement[] {
  const uv = at(toml, "tool", "uv") ?? toml;
  const tables = [
    at(uv, "index"),
    at(toml, "tool", "poetry", "source"),
    at(toml, "tool", "pdm", "source"),
    toml.source,
  ];
  const urls = [
    ...tables.flatMap((table) => listAt(table)).flatMap((index) => stringAt(index, "url") ?? []),
    ...["index-url", "extra-index-url", "find-links"].flatMap((key) => [
      ...stringsAt(uv, key),
      ...stringsAt(uv, "pip", key),
    ]),
  ];
  return urls.map((source) => ({ name: "*", version: "", source }));
}

/** uv, Poetry and Pipenv say this in much the same words. */
export function sourceIn(tables: unknown, folder: string): string | undefined {
  const sources = listAt(tables).flatMap((table) => {
    const [path, git, url, index] = [
      ["path", "editable", "directory", "virtual"],
      ["git"],
      ["url", "file"],
      ["index", "source"],
    ].map((keys) => keys.map((key) => stringAt(table, key)).find(Boolean));
    if (at(table, "workspace") === true) return "workspace";
    if (git) return `git+${git}`;
    return path ? pathSource(folder, path) : (url ?? (index && index.toLowerCase() !== "pypi" ? `index:${index}` : []));
  });
  return sources.join(" ") || undefined;
}

function poetryRequirements(poetry: unknown, folder: string): Requirement[] {
  const main = tableRequirements(at(poetry, "dependencies"), folder);
  const isOptional = new Set(
    entriesAt(poetry, "dependencies").flatMap(([name, wanted]) => (at(wanted, "optional") ? normalName(name) : [])),
  );
  return [
    ...main.map((one) => (isOptional.has(one.name) ? { ...one, group: "optional" } : one)),
    ...entriesAt(poetry, "extras").flatMap(([extra, names]) =>
      inGroup(
        extra,
        main.filter(({ name }) => stringsAt(names).map(normalName).includes(name)),
      ),
    ),
    ...inGroup("dev", tableRequirements(at(poetry, "dev-dependencies"), folder)),
    ...entriesAt(poetry, "group").flatMap(([group, table]) =>
      inGroup(group, tableRequirements(at(table, "dependencies"), folder)),
    ),
  ];
}

/** Poetry's and Pipenv's `name = "range"` and `name = { version = … }`. */
export function tableRequirements(table: unknown, folder: string): Requirement[] {
  return entriesAt(table)
    .filter(([name]) => name !== "python")
    .flatMap(([name, choices]) =>
      listAt(choices).map((wanted): Requirement => {
        const pythons = (stringAt(wanted, "python") ?? "").split(/\|\|?/).map((range) => markerFor(fromPoetry(range)));
        const platform = stringAt(wanted, "platform");
        const markers = [
          stringAt(wanted, "markers"),
          pythons.join(" or "),
          platform && `sys_platform == '${platform}'`,
        ];
        return {
          name: normalName(name),
          version: fromPoetry(stringAt(wanted) ?? stringAt(wanted, "version") ?? ""),
          extras: stringsAt(wanted, "extras"),
          source: sourceIn(wanted, folder),
          marker: markers.flatMap((marker) => (marker ? `(${marker})` : [])).join(" and ") || undefined,
        };
      }),
    );
}

function markerFor(range: string): string {
  const parts = [...range.matchAll(/([<>=!~]+)([^,]+)/g)];
  const variable = (version: string): string => (/^\d+\.\d+$/.test(version) ? "python_version" : "python_full_version");
  return parts.map(([, sign, version = ""]) => `${variable(version)} ${sign} '${version}'`).join(" and ");
}

/** Poetry's range in PEP 440's terms. Those have no "or", so the last of several choices is taken. */
export function fromPoetry(range: string): string {
  const parts = (range.split(/\|\|?/).at(-1) ?? "").matchAll(/(\^|[<>=!~]*)\s*(\d[\w.*+!-]*)/g);
  const converted = [...parts].map(([, sign, version = ""]) => {
    if (sign !== "^" && sign !== "~") return `${!sign || sign === "=" ? "==" : sign}${version}`;
    const numbers = (/^[\d.]*\d/.exec(version)?.[0] ?? "").split(".").map(Number);
    const firstNonZero = numbers.findIndex((number) => number > 0);
    const last = numbers.length - 1;
    const raised = sign === "~" ? Math.min(1, last) : firstNonZero < 0 ? last : firstNonZero;
    return `>=${version.replace(/\.\*$/, "")},<${[...numbers.slice(0, raised), (numbers[raised] ?? 0) + 1].join(".")}`;
  });
  return converted.join(",");
}
