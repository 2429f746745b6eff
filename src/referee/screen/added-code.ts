import type { FileChange } from "../../patch/change.ts";
import { addedLines } from "../../patch/hunks.ts";
import { parseSource, type Syntax } from "../../syntax/parse.ts";
import { readRust } from "../../syntax/rust-tests.ts";
import { descendants } from "../../syntax/walk.ts";
import { textOf } from "../../target/snapshot.ts";

/** One changed source file, read as code. */
export interface AddedCode {
  readonly file: string;
  readonly text: string;
  readonly before: Syntax | undefined;
  readonly after: Syntax;
  readonly lines: ReadonlySet<number>;
  /** The nodes that begin on a line that the patch adds. */
  readonly nodes: readonly Syntax[];
}

const largestReadBytes = 2 * 1024 * 1024;

/** Lockfiles and bundles would cost seconds to parse, and no reviewer reads them either. */
function isMachineWritten({ path, after }: FileChange): boolean {
  return /(^|\/)package(-lock)?\.json$/.test(path) || (after?.content.length ?? 0) > largestReadBytes;
}

const read = new WeakMap<FileChange, Promise<AddedCode[]>>();

export async function readAddedCode(source: readonly FileChange[]): Promise<AddedCode[]> {
  for (const change of source) if (!read.has(change)) read.set(change, readChange(change));
  return (await Promise.all(source.map((change) => read.get(change) ?? []))).flat();
}

async function readChange(change: FileChange): Promise<AddedCode[]> {
  const { path: file } = change;
  const text = textOf(change.after);
  const after = change.after && !isMachineWritten(change) ? await parseSource(file, text) : undefined;
  if (!after) return [];
  const before = change.before && (await parseSource(file, textOf(change.before)));
  // Rust's inline tests are no part of the fix.
  const tests = file.endsWith(".rs") ? (await readRust(text)).containers.flatMap((one) => one.tests) : [];
  const lines = new Set(
    [...addedLines(change)].filter((at) => !tests.some(({ line, endLine }) => line <= at && at <= endLine)),
  );
  const nodes = descendants(after).filter((node) => node !== after && lines.has(node.line));
  return [{ file, text, before, after, lines, nodes }];
}
