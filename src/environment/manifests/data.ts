import { createRequire } from "node:module";
import { parse as parseToml } from "smol-toml";

export type Table = Readonly<Record<string, unknown>>;

/** What lies under these keys. Manifests come in any shape, so each of these readers takes anything. */
export function at(value: unknown, ...keys: string[]): unknown {
  return keys.reduce((table, key) => (Object.hasOwn(tableOf(table), key) ? tableOf(table)[key] : undefined), value);
}

function tableOf(value: unknown): Table {
  return typeof value === "object" && value !== null && !Array.isArray(value) ? (value as Table) : {};
}

export function entriesAt(value: unknown, ...keys: string[]): [string, unknown][] {
  return Object.entries(tableOf(at(value, ...keys)));
}

/** A lone value counts as a list of one. */
export function listAt(value: unknown, ...keys: string[]): unknown[] {
  return [at(value, ...keys) ?? []].flat();
}

export function stringsAt(value: unknown, ...keys: string[]): string[] {
  return listAt(value, ...keys).filter((item) => typeof item === "string");
}

export function stringAt(value: unknown, ...keys: string[]): string | undefined {
  const found = at(value, ...keys);
  return typeof found === "string" ? found : undefined;
}

export function linesOf(text: string): string[] {
  return text.split(/\r\n|\r|\n/);
}

function lenient(parse: (text: string) => unknown): (text: string) => Table {
  return (text) => {
    try {
      return tableOf(parse(text));
    } catch {
      return {};
    }
  };
}

/** Most runs read no YAML and no XML, and those libraries are slow to load. */
const load = createRequire(import.meta.url);

export const fromToml = lenient(parseToml);
export const fromJson = lenient(JSON.parse);
/** Of several documents, the last. */
export const fromYaml = lenient((text) =>
  (load("yaml") as typeof import("yaml"))
    .parseAllDocuments(text, { uniqueKeys: false, logLevel: "error" })
    .at(-1)
    ?.toJS(),
);
export const fromXml = lenient((text) =>
  (load("xmlbuilder2") as typeof import("xmlbuilder2")).convert(text.replace(/<!--[\s\S]*?-->/g, ""), {
    format: "object",
  }),
);

export function toYaml(value: unknown): string {
  return (load("yaml") as typeof import("yaml")).stringify(value);
}
