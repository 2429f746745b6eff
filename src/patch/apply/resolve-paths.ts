import { excerpt } from "../excerpt.ts";
import type { Section } from "../parse/section.ts";
import { checkName, unsafePath, withoutLeadingDot } from "../paths/names.ts";
import { indexOf } from "../paths/path-index.ts";

/** A section with its paths in the project. They differ only in a rename or a copy. */
export interface Edit extends Section {
  readonly source: string;
  readonly path: string;
}

type Pair = readonly [from: string, to: string];

/** Works out which of the project's files each section means, from the names alone: nothing is read. */
export function resolvePaths(series: readonly Section[][], paths: ReadonlySet<string>, prefix: string): Edit[][] {
  const sections = series.flat();
  const unlabelled = sections.some(({ oldName, newName }) => oldName === newName);
  const written = sections.flatMap((section) => withoutSideLabels(section, unlabelled));
  for (const name of written) checkName(name);
  const projectFolder = startsAtRepositoryTop(written, paths, prefix) ? prefix : "";

  const inProject = (name: string): string => {
    if (name.startsWith(projectFolder)) return name.slice(projectFolder.length);
    throw unsafePath(name, `is outside the project in ${excerpt(prefix)}. Leave that file out of the patch.`);
  };
  const resolve = (section: Section): Edit => {
    const [from, to] = withoutSideLabels(section, unlabelled);
    const source = inProject(from);
    const path = inProject(to);
    if (isMove(section)) return { ...section, source, path };
    const meant = meantPath(section, [source, path], paths);
    return { ...section, source: meant, path: meant };
  };
  return respelt(
    series.map((diff) => diff.map(resolve)),
    paths,
  );
}

/** macOS spells an accent as two characters where others use one, so a patch from there may miss a file by that alone. */
function respelt(series: readonly Edit[][], paths: ReadonlySet<string>): Edit[][] {
  const made = new Set(series.flat().flatMap((edit) => (edit.kind === "create" || isMove(edit) ? edit.path : [])));
  const respell = (edit: Edit): Edit => {
    if (paths.has(edit.source) || made.has(edit.source)) return edit;
    const source = ["NFC", "NFD"].map((form) => edit.source.normalize(form)).find((name) => paths.has(name));
    return source === undefined ? edit : { ...edit, source, path: isMove(edit) ? edit.path : source };
  };
  return series.map((diff) => diff.map(respell));
}

function isMove({ kind }: Section): boolean {
  return kind === "rename" || kind === "copy";
}

/** Drops the first folder where it only labels a side: `a/` and `b/`, `i/` and `w/`, `old/` and `new/`. */
function withoutSideLabels(section: Section, patchIsUnlabelled: boolean): Pair {
  const { oldName, newName } = section;
  const from = oldName ?? newName ?? "";
  const to = newName ?? from;
  if (isMove(section)) return [from, to];
  const hasOneName = oldName === undefined || newName === undefined;
  const labelled = hasOneName ? !patchIsUnlabelled && /^[ab]\//.test(from) : areLabelled(from, to);
  return labelled ? [afterFirstFolder(from), afterFirstFolder(to)] : [withoutLeadingDot(from), withoutLeadingDot(to)];
}

function areLabelled(from: string, to: string): boolean {
  if (from.startsWith("a/") && to.startsWith("b/")) return true;
  const inFolders = [from, to].every((name) => name.indexOf("/") > 0 && !name.startsWith("../"));
  return inFolders && from !== to && afterFirstFolder(from) === afterFirstFolder(to);
}

function afterFirstFolder(name: string): string {
  return withoutLeadingDot(name.slice(name.indexOf("/") + 1));
}

/** `diff -u a.py.orig a.py` and `diff -u a.py a.py.new` both mean `a.py`. */
function meantPath({ kind }: Section, [from, to]: Pair, paths: ReadonlySet<string>): string {
  if (kind !== "modify") return kind === "delete" ? from : to;
  return paths.has(from) && (to.startsWith(from) || !paths.has(to)) ? from : to;
}

function startsAtRepositoryTop(names: readonly string[], paths: ReadonlySet<string>, prefix: string): boolean {
  if (prefix === "") return false;
  const hasFolder = (folder: string): boolean => indexOf(paths).filesUnder(folder.slice(0, -1)) > 0;
  const inside = names.filter((name) => name.startsWith(prefix));
  const foundFromProject = names.filter((name) => paths.has(name)).length;

  if (inside.length === 0) {
    // `packages/b/x.js` means a neighbour of `packages/a/`, unless something ties the patch to the project.
    const top = prefix.slice(0, prefix.indexOf("/") + 1);
    return foundFromProject === 0 && names.some((name) => name.startsWith(top)) && !hasFolder(top);
  }
  if (!hasFolder(prefix)) return true;

  // The project `app/` has an `app/` of its own, so take the reading that finds more files.
  const foundFromTop = inside.filter((name) => paths.has(name.slice(prefix.length))).length;
  return foundFromTop === foundFromProject ? inside.length === names.length : foundFromTop > foundFromProject;
}
