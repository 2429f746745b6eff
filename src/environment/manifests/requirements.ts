import { dirname, join } from "node:path";
import { linesOf } from "./data.ts";
import type { Package, ReadText } from "./declared.ts";

/** A Python package as PEP 508 has it. The `source` of one in the project's own tree is `path:FOLDER`. */
export interface Requirement extends Package {
  readonly extras?: readonly string[];
  readonly marker?: string;
  /** The group that stands for it: `name` is then empty. */
  readonly includes?: string;
}

export function normalName(name: string): string {
  return name.toLowerCase().replace(/[-_.]+/g, "-");
}

const named = /^([A-Za-z0-9][\w.-]*)\s*(?:\[([^\]]*)\])?\s*(?:@\s*(\S+)|\(?([<>=!~][\w\s.,*+!<>=~-]*)?\)?)$/;

/** One requirement, or none. Paths are taken from `folder`. */
export function parseRequirement(text: string, folder = "."): Requirement[] {
  const [, wanted = "", marker] = /^(.*?)(?:;\s*([("']|\w+\s*(?:[<>=!~]|in\b|not\b)).*)?$/s.exec(text.trim()) ?? [];
  const common = marker
    ? {
        marker: text
          .trim()
          .slice(wanted.length + 1)
          .trim()
          .replace(/\s+/g, " "),
      }
    : {};
  const [, name, extras, url, version = ""] = named.exec(wanted.trim()) ?? [];
  if (name && !/\.(whl|zip|tar\.gz)$/.test(name)) {
    const source = url && { source: sourceOf(url, folder) };
    return [
      { name: normalName(name), version: version.replace(/\s/g, ""), extras: namesIn(extras), ...source, ...common },
    ];
  }
  const [, place, ownExtras] = /^([^\s[]*[./][^\s[]*)\s*(?:\[([^\]]*)\])?$/.exec(wanted.trim()) ?? [];
  if (!place) return [];
  const egg = /[#&]egg=([\w.-]+)/.exec(place)?.[1] ?? /([^/]+?)-\d[^/]*\.(whl|zip|tar\.gz)$/.exec(place)?.[1];
  const source = sourceOf(place, folder);
  return [{ name: egg ? normalName(egg) : source, version: "", extras: namesIn(ownExtras), source, ...common }];
}

export function pathSource(folder: string, path: string): string {
  return `path:${path.startsWith("/") ? path : join(folder, path, ".")}`;
}

function sourceOf(place: string, folder: string): string {
  const local = place.replace(/^(file:\/*)?(\$\{PROJECT_ROOT\}|\{root:uri\}|\{tox_?(inidir|root)\})/, ".");
  return /^(?!file:)[a-z][\w+.-]*:/i.test(local) ? local : pathSource(folder, local.replace(/^file:(\/\/)?|#.*/g, ""));
}

function namesIn(list = ""): string[] {
  return (list.match(/[\w.-]+/g) ?? []).map(normalName);
}

export function formatRequirement({ name, extras = [], version, source, marker }: Requirement): string {
  const wanted = `${name}${extras.length > 0 ? `[${extras.join(",")}]` : ""}${source ? ` @ ${source}` : version}`;
  return marker ? `${wanted} ; ${marker}` : wanted;
}

export interface RequirementsFile {
  /** Those of a constraints file are `locked`. */
  readonly requirements: Requirement[];
  readonly included: string[];
}

/** pip's format, with the files that it takes in. */
export function parseRequirements(text: string, path: string, read: ReadText): RequirementsFile {
  const found: RequirementsFile = { requirements: [], included: [] };
  const visit = (content: string, folder: string, locked: boolean): void => {
    for (const raw of linesOf(content.replace(/\\\r?\n/g, " "))) {
      const line = raw.replace(/(^|\s)#.*|(?<=\S)\s+--[a-z].*/, "").trim();
      const [, option, value = ""] = /^(--[\w-]+|-\w)[\s=]*(.*)$/.exec(line) ?? [];
      const isInclude = /^(-[rc]|--requirement|--constraint)$/.test(option ?? "");
      if (/^(-[if]|--(extra-)?index-url|--find-links)$/.test(option ?? "") || (isInclude && value.includes("://"))) {
        found.requirements.push({ name: "*", version: "", source: value });
      } else if (isInclude) {
        const file = join(folder, value);
        if (file === path || found.included.includes(file)) continue;
        found.included.push(file);
        visit(read(file), dirname(file), locked || /^--?c/.test(option ?? ""));
      } else if (!option || /^(-e|--editable)$/.test(option)) {
        // pip takes a package's path from where it is run, which is the project's folder.
        const parsed = parseRequirement(option ? value : line);
        found.requirements.push(...parsed.map((one) => (locked ? { ...one, locked: true as const } : one)));
      }
    }
  };
  visit(text, dirname(path), false);
  return found;
}
