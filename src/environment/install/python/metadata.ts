import { join } from "node:path";
import { at, entriesAt, fromToml, stringAt } from "../../manifests/data.ts";
import type { ReadText } from "../../manifests/declared.ts";
import { projectNameIn } from "../../manifests/project-name.ts";
import { normalName, parseRequirement, type Requirement } from "../../manifests/requirements.ts";

export function nameIn(metadata: string): string {
  return normalName(/^Name: *(\S+)/m.exec(metadata)?.[1] ?? "");
}

/** Those of an extra have it as their group. */
export function requirementsIn(metadata: string): Requirement[] {
  const ofExtra = /extra\s*==\s*["']([^"']+)["']/g;
  const all = [...metadata.matchAll(/^Requires-Dist: *(.*)/gm)].flatMap(([, line = ""]) => parseRequirement(line));
  return all.flatMap((one) => {
    const extras = [...(one.marker ?? "").matchAll(ofExtra)].map(([, extra = ""]) => normalName(extra));
    const marker = one.marker?.replace(ofExtra, "python_version >= '3'");
    return extras.length > 0 ? extras.map((group) => ({ ...one, marker, group })) : [one];
  });
}

/** For a project that does not build: enough that it can ask for its own version and find its plugins. */
export function staticMetadata(
  folder: string,
  read: ReadText,
  fallback: string,
): { metadata: string; texts: Record<string, string> } {
  const toml = fromToml(read(join(folder, "pyproject.toml")));
  const project = toml.project ?? at(toml, "tool", "poetry");
  const [name, version] = [projectNameIn(folder, read), stringAt(project, "version") ?? fallback];
  const metadata = `Metadata-Version: 2.1\nName: ${name}\nVersion: ${version}\n`;
  const groups = [...entriesAt(project, "entry-points"), ...entriesAt(project, "plugins")];
  const entryPoints = groups.flatMap(([group, table]) => [
    `[${group}]`,
    ...entriesAt(table).map(([key, value]) => `${key} = ${stringAt(value)}`),
  ]);
  const info = `${name.replace(/\W/g, "_")}-${version.replace(/[^\w.]/g, "_")}.dist-info`;
  return { metadata, texts: { [`${info}/METADATA`]: metadata, [`${info}/entry_points.txt`]: entryPoints.join("\n") } };
}
