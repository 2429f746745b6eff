import { fromJson, stringAt } from "../../environment/manifests/data.ts";
import type { Declared } from "../../environment/manifests/declared.ts";
import { declaredPackages, ecosystemOf, manifestsOf } from "../../environment/manifests/index.ts";
import { projectNameIn } from "../../environment/manifests/project-name.ts";
import { normalName } from "../../environment/manifests/requirements.ts";
import type { FileChange } from "../../patch/change.ts";
import { unique } from "../../support/collections.ts";
import { languageOf } from "../../syntax/parse.ts";
import { type Snapshot, textOf } from "../../target/snapshot.ts";
import type { Reason } from "../reasons.ts";

/** The manifests whose meaning these changes could alter. `inputs` are what an installer is known to read. */
function manifestsTouchedBy(changes: readonly FileChange[], base: Snapshot, inputs: readonly string[]): string[] {
  const paths = changes.map(({ path }) => path);
  const own = paths.filter((path) => ecosystemOf(path) || inputs.includes(path));
  // A list of requirements can take in a file of any name.
  const mayBeIncluded = paths.some((path) => !ecosystemOf(path) && !languageOf(path));
  const including = mayBeIncluded
    ? manifestsOf(base).filter((path) => ecosystemOf(path) === "python" && !path.endsWith(".lock"))
    : [];
  return unique([...own, ...including]);
}

/** Whether the patch changes which packages are asked for, or at which versions. */
export function changesDependencies(changes: readonly FileChange[], base: Snapshot): boolean {
  const paths = manifestsTouchedBy(changes, base, []);
  const [before, after] = [base, base.with(changes)].map((files) => JSON.stringify(declaredPackages(files, paths)));
  return before !== after;
}

/** A patch may change the version of a package that the project has. It may bring in no other, and none from elsewhere. */
export function screenDependencies(
  changes: readonly FileChange[],
  base: Snapshot,
  allowed: readonly string[],
  inputs: readonly string[] = [],
): Reason[] {
  const paths = manifestsTouchedBy(changes, base, inputs);
  if (paths.length === 0) return [];
  const keyOf = ({ ecosystem, name }: Declared): string => `${ecosystem} ${name}`;
  const known = Map.groupBy(declaredPackages(base, unique([...manifestsOf(base), ...paths])), keyOf);
  const ownName = projectNameIn(".", (path) => base.text(path));
  const isOwn = ({ ecosystem, name, source, locked }: Declared): boolean =>
    (ecosystem === "python" &&
      (source === "path:." ? name === source || name === ownName : name === ownName && !source)) ||
    (locked === true && source === "workspace");
  const refused = declaredPackages(base.with(changes), paths).filter((one) => {
    const isKnown = known
      .get(keyOf(one))
      ?.some(({ source }) => source === one.source || (isLocal(source) && isLocal(one.source)));
    return !isKnown && !isOwn(one) && !isAllowed(one, allowed);
  });
  const usurpers = changes.flatMap((change): Declared[] => {
    const [was, name] = [change.before, change.after].map(
      (state) => paths.includes(change.path) && packageNameIn(change.path, state),
    );
    const isTaken =
      name && name !== was && known.has(`node ${name}`) && !isAllowed({ ecosystem: "node", name }, allowed);
    const hasMoved = changes.some(({ path, before }) => packageNameIn(path, before) === name);
    return isTaken && !hasMoved
      ? [{ ecosystem: "node", name, version: "", source: "the workspace", file: change.path }]
      : [];
  });
  refused.push(...usurpers);
  return [...changes.flatMap(unreadable), ...refused.map((one) => refusalOf(one, known.has(keyOf(one))))];
}

/** A workspace's package is linked in the place of the registry's of that name. */
function packageNameIn(path: string, state: FileChange["after"]): string | undefined {
  return path.endsWith("/package.json") ? stringAt(fromJson(textOf(state)), "name") : undefined;
}

/** One package of a workspace is reached by many paths. */
function isLocal(source: string | undefined): boolean {
  return /^(workspace$|(path|link|file):(?!\/)|\.\.?\/)/.test(source ?? "");
}

export function isAllowed(
  { ecosystem, name, source }: Pick<Declared, "ecosystem" | "name" | "source">,
  allowed: readonly string[],
): boolean {
  if (name === "*") return allowed.includes(source ?? "");
  return allowed.some((other) => (ecosystem === "python" ? normalName(other) : other) === name);
}

export function refusalOf(
  { name, source = "", file, locked }: Pick<Declared, "name" | "source" | "file" | "locked">,
  isOld: boolean,
): Reason {
  const place = source.replace(/(?<=:\/\/)[^/@]+@/, "") || "the registry";
  const advice = `If that is meant, pass --allow-dependency ${name === "*" ? place : name}, or list it under allowed_dependencies in the policy.`;
  if (name === "*")
    return { code: "new_dependency_source", file, message: `${file} adds the package source ${place}. ${advice}` };
  if (isOld)
    return { code: "new_dependency_source", file, message: `${file} now takes ${name} from ${place}. ${advice}` };
  const hint = locked
    ? " If a new version needs it, leave the lockfile out of the patch: with --install it follows."
    : "";
  return { code: "new_dependency", file, message: `${file} adds the package ${name}. ${advice}${hint}` };
}

/** A package manager follows a symlink and reads UTF-16, where we would see nothing. */
function unreadable({ path: file, before, after }: FileChange): Reason[] {
  const isOpaque = (state: FileChange["after"]): boolean =>
    state?.mode === "symlink" || state?.content.includes(0) === true;
  if (!ecosystemOf(file) || !isOpaque(after) || (after?.mode !== "symlink" && isOpaque(before))) return [];
  return [
    {
      code: "new_dependency_source",
      file,
      message: `The patch makes ${file} a symlink or other than UTF-8, so what it asks for cannot be checked.`,
    },
  ];
}
