import { linesOf } from "./data.ts";
import type { ManifestReader, Package } from "./declared.ts";

function modulesIn(text: string): Package[] {
  let block = "";
  return linesOf(text).flatMap((line): Package[] => {
    const words: string[] =
      line
        .replace(/\/\/.*/, "")
        .replace(/["`]/g, "")
        .match(/=>|[()]|(?:(?!=>)[^\s()])+/g) ?? [];
    const [verb, name, ...rest] = block ? [block, ...words] : words;
    if (name === "(" || name === ")") block = name === "(" && rest[0] !== ")" ? (verb ?? "") : "";
    if (!name || name === "(" || name === ")") return [];
    if (verb === "require")
      return [{ name, version: rest[0] ?? "", group: /\/\/\s*indirect/.test(line) ? "indirect" : undefined }];
    const [source, version = ""] = rest.slice(rest.indexOf("=>") + 1);
    return verb === "replace"
      ? [{ name, version, source: source === name ? undefined : source, group: "replace" }]
      : [];
  });
}

export const goReaders: readonly ManifestReader[] = [
  {
    ecosystem: "go",
    paths: /(^|\/)go\.(mod|work)$/,
    packages: modulesIn,
    language: (text) => /^go\s+(\d\S*)/m.exec(text)?.[1],
  },
  {
    ecosystem: "go",
    paths: /(^|\/)go(\.work)?\.sum$/,
    // A line for a module's `go.mod` alone vouches for no code.
    packages: (text) =>
      [...text.matchAll(/^(\S+) (v[^\s/]+) /gm)].map(([, name = "", version = ""]) => ({
        name,
        version,
        locked: true,
      })),
  },
];
