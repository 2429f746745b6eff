import { applyEdit } from "../../../src/proposers/search/edits/edit.ts";
import { editsAt } from "../../../src/proposers/search/edits/index.ts";
import { cluesFrom } from "../../../src/proposers/search/knowledge/clues.ts";
import { Project } from "../../../src/proposers/search/knowledge/project.ts";
import { openSource, type SourceFile } from "../../../src/proposers/search/source-file.ts";

export async function fileOf(path: string, source: string): Promise<SourceFile> {
  const file = await openSource(path, { content: Buffer.from(source), mode: "file" });
  if (!file) throw new Error(`${path} cannot be searched`);
  return file;
}

/** Every edited form of a file, likeliest first. */
export async function variantsOf(path: string, source: string, message = ""): Promise<string[]> {
  const file = await fileOf(path, source);
  const [project, clues] = [new Project([file], new Map([[path, source]])), cluesFrom([message], [])];
  const edits = [...file.nodesByLine.keys()].flatMap((line) => editsAt(file, line, project, clues));
  return edits.sort((a, b) => b.weight - a.weight).map((edit) => applyEdit(source, edit));
}

/** `«wrong¦right»` marks a bug and its fix. */
export function versionsOf(marked: string): { broken: string; fixed: string } {
  const mark = /«(.*?)¦(.*?)»/s;
  return { broken: marked.replace(mark, "$1"), fixed: marked.replace(mark, "$2") };
}
