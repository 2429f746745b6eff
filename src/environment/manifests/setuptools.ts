import { iniSection, tomlTable } from "../../runners/pytest/settings.ts";
import { entriesAt, linesOf, stringAt } from "./data.ts";
import type { ReadText } from "./declared.ts";
import { inGroup } from "./pyproject.ts";
import { normalName, parseRequirement, parseRequirements, type Requirement } from "./requirements.ts";

const groupsOfKeys = { install_requires: undefined, tests_require: "test", setup_requires: "build-system" } as const;

export function setupCfgRequirements(text: string, path: string, read: ReadText): Requirement[] {
  const list = (value = ""): Requirement[] =>
    parseRequirements(value.replace(/^file:\s*/, "-r ").replace(/;(?=\s*[\w.-]+\s*(;|$))/g, "\n"), path, read)
      .requirements;
  const options = iniSection(text, "options");
  return [
    ...Object.entries(groupsOfKeys).flatMap(([key, group]) => inGroup(group, list(stringAt(options, key)))),
    ...entriesAt(iniSection(text, "options.extras_require")).flatMap(([group, value]) =>
      inGroup(group, list(stringAt(value))),
    ),
  ];
}

const token = /#.*|"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\w+|\S/g;

/** What is written out in lists, directly or by way of a variable. Only running the file shows the rest. */
export function setupPyRequirements(text: string): Requirement[] {
  const tokens = (text.match(token) ?? []).filter((word) => !word.startsWith("#"));
  const unquoted = (word = ""): string => word.replace(/^("""|'''|["'])([\s\S]*)\1$/, "$2");
  const valuesOf = (name: string, group: string | undefined, seen: ReadonlySet<string>): Requirement[] =>
    tokens.flatMap((word, start) => {
      if (unquoted(word) !== name || !/^[=:]$/.test(tokens[start + 1] ?? "") || tokens[start + 2] === "=") return [];
      const first = tokens[start + 2] ?? "";
      if (/^\w+$/.test(first) && first !== "dict")
        return seen.has(first) || tokens[start + 3] === "(" ? [] : valuesOf(first, group, new Set([...seen, first]));
      return literalAt(start + (first === "dict" ? 3 : 2), group);
    });
  const literalAt = (start: number, outer: string | undefined): Requirement[] => {
    const found: Requirement[] = [];
    let [depth, group] = [0, outer];
    for (let place = start; place < tokens.length && (depth > 0 || place === start); place++) {
      const word = tokens[place] ?? "";
      if ("[({".includes(word)) depth++;
      else if ("])}".includes(word)) depth--;
      else if (depth === 1 && /^[=:]$/.test(tokens[place + 1] ?? "")) group = unquoted(word);
      else if (
        /^["']/.test(word) &&
        /^[,\])}]$/.test(tokens[place + 1] ?? ",") &&
        !/^[<>=(%]$/.test(tokens[place - 1] ?? "")
      )
        found.push(
          ...inGroup(
            group,
            linesOf(unquoted(word)).flatMap((line) => parseRequirement(line)),
          ),
        );
    }
    return found;
  };
  const keys = { ...groupsOfKeys, extras_require: "optional" };
  return Object.entries(keys).flatMap(([key, group]) => valuesOf(key, group, new Set([key])));
}

/** The environment that tox runs the tests in. A line for some factors alone is in the group `tox-factor`. */
export function toxRequirements(text: string, path: string, read: ReadText): Requirement[] {
  const setting = (section: string, key: string): string => stringAt(iniSection(text, section), key) ?? "";
  const lines = linesOf(
    setting("testenv", "deps").replace(/\{\[([^\]]+)\](\w+)\}/g, (_, section, key) => setting(section, key)),
  );
  const factors = /^[\w!{},. -]+:\s+/;
  const parse = (some: readonly string[]): Requirement[] =>
    parseRequirements(some.join("\n").replace(/\{tox_?(inidir|root)\}/g, "."), path, read).requirements;
  const groups = ["extras", "dependency_groups"].flatMap((key) =>
    linesOf(setting("testenv", key)).flatMap((line) => (factors.test(line) ? [] : (line.match(/[\w.-]+/g) ?? []))),
  );
  return [
    ...inGroup("tox", parse(lines.filter((line) => !factors.test(line)))),
    ...inGroup(
      "tox-factor",
      parse(lines.filter((line) => factors.test(line)).map((line) => line.replace(factors, ""))),
    ),
    ...groups.map((name) => ({ name: "", version: "", group: "tox", includes: normalName(name) })),
  ];
}

/** tox's INI settings, where they are kept in `pyproject.toml`. */
export function legacyToxIn(pyproject: string): string {
  return stringAt(tomlTable(pyproject, "tool", "tox"), "legacy_tox_ini")?.replace(/^ {1,4}/gm, "") ?? "";
}
