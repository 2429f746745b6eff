import { join } from "node:path";
import { iniSection } from "../../runners/pytest/settings.ts";
import { fromToml, stringAt } from "./data.ts";
import type { ReadText } from "./declared.ts";
import { normalName } from "./requirements.ts";

/** Of the Python package in this folder; empty where its files do not spell it out. */
export function projectNameIn(folder: string, read: ReadText): string {
  const toml = fromToml(read(join(folder, "pyproject.toml")));
  return normalName(
    stringAt(toml, "project", "name") ??
      stringAt(toml, "tool", "poetry", "name") ??
      stringAt(iniSection(read(join(folder, "setup.cfg")), "metadata"), "name") ??
      /\bname\s*=\s*["']([\w.-]+)["']/.exec(read(join(folder, "setup.py")))?.[1] ??
      "",
  );
}
