import { at, entriesAt, fromXml, listAt, stringAt } from "./data.ts";
import type { ManifestReader, Package } from "./declared.ts";

/** An element's children. The library puts them under `#` where names alternate. */
function childrenOf(element: unknown): [string, unknown][] {
  return entriesAt(element).flatMap(([name, value]) =>
    listAt(value).flatMap((child): [string, unknown][] => (name === "#" ? childrenOf(child) : [[name, child]])),
  );
}

function childOf(element: unknown, name: string): unknown {
  return childrenOf(element).findLast(([other]) => other === name)?.[1];
}

function textIn(element: unknown): string {
  const parts = entriesAt(element).flatMap(([key, part]) => (/^[#$]/.test(key) ? listAt(part) : []));
  return (stringAt(element) ?? parts.map(textIn).join("")).trim();
}

function reader(text: string): { project: unknown; field: (element: unknown, name: string) => string } {
  const document = fromXml(text);
  const project = at(document, "project") ?? childOf(document, "project") ?? document;
  const property = (name: string): string =>
    textIn(name.startsWith("project.") ? childOf(project, name.slice("project.".length)) : undefined) ||
    textIn(childOf(childOf(project, "properties"), name));
  const filled = (value: string, depth: number): string =>
    value.replace(/\$\{([^}]+)\}/g, (whole, name) => (depth < 4 && filled(property(name), depth + 1)) || whole);
  return { project, field: (element, name) => filled(textIn(childOf(element, name)), 0) };
}

/** Wherever they stand: in profiles, in plugins' settings and in `dependencyManagement` too. */
function artifactsIn(text: string): Package[] {
  const { project, field } = reader(text);
  const visit = (parent: unknown): Package[] =>
    childrenOf(parent).flatMap(([kind, element]): Package[] => {
      if (kind === "exclusions" || kind === "distributionManagement") return [];
      if (/^(pluginR|r)epository$/.test(kind)) return [{ name: "*", version: "", source: field(element, "url") }];
      const artifact = field(element, "artifactId");
      if (!artifact) return visit(element);
      const name = `${field(element, "groupId") || "org.apache.maven.plugins"}:${artifact}`;
      const group = kind === "dependency" ? field(element, "scope") || undefined : kind;
      return [
        { name, version: field(element, "version"), group, source: field(element, "systemPath") || undefined },
        ...visit(element),
      ];
    });
  return visit(project);
}

export const mavenReaders: readonly ManifestReader[] = [
  {
    ecosystem: "maven",
    paths: /(^|\/)(pom|\.mvn\/extensions)\.xml$/,
    packages: artifactsIn,
    language(text) {
      const { project, field } = reader(text);
      const names = ["maven.compiler.release", "maven.compiler.source", "java.version"];
      return names.map((name) => field(childOf(project, "properties"), name)).find(Boolean);
    },
  },
];
