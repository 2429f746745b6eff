import { join } from "node:path";
import { fromToml, stringAt } from "../../manifests/data.ts";
import type { ReadText } from "../../manifests/declared.ts";
import { pythonRequirements } from "../../manifests/python.ts";
import { parseRequirement, type Requirement } from "../../manifests/requirements.ts";

export const packagingFiles = ["pyproject.toml", "setup.cfg", "setup.py"] as const;

/** A backend asks for some of these only once it runs, and by then there is no network. */
export function buildRequirements(folder: string, read: ReadText): Requirement[] {
  const declared = packagingFiles
    .flatMap((name) => pythonRequirements(join(folder, name), read))
    .filter(({ group, source }) => group === "build-system" && !source);
  const backend =
    stringAt(fromToml(read(join(folder, "pyproject.toml"))), "build-system", "build-backend") ?? "setuptools";
  const setup = read(join(folder, "setup.py"));
  const unsaid = [
    ...(backend.startsWith("setuptools")
      ? [/pkg_resources/.test(setup) ? "setuptools<81" : "setuptools", "wheel"]
      : []),
    ...(/^(hatchling|pdm)/.test(backend) ? ["editables"] : []),
    ...(/^(from|import) Cython/m.test(setup) ? ["cython"] : []),
  ];
  return [...declared, ...unsaid.flatMap((text) => parseRequirement(text))];
}
