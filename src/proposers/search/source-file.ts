import { isUtf8 } from "node:buffer";
import type { FileState } from "../../patch/change.ts";
import { type Language, languageOf, parseSource, type Syntax } from "../../syntax/parse.ts";
import { descendants, isDocstring } from "../../syntax/walk.ts";

export interface SourceFile {
  readonly path: string;
  readonly language: Language;
  readonly state: FileState;
  /** With its byte order mark and line endings, so that it encodes to the same bytes. */
  readonly text: string;
  readonly root: Syntax;
  readonly newline: string;
  /** The nodes that matter at run time, in source order. */
  readonly nodes: readonly Syntax[];
  readonly nodesByLine: ReadonlyMap<number, readonly Syntax[]>;
}

/** Larger files are generated or bundled, and every edit to one would be slow to try. */
const mostBytes = 600_000;
/** A longer line is data or minified, and making its edits would take minutes. */
const longestLine = 2000;
const inert =
  /^(type|type_(annotation|arguments|parameters|alias_declaration)|interface_declaration|(future_)?import(_from)?_statement)$/;

/** `undefined` for a file that the search cannot edit safely. */
export async function openSource(path: string, state: FileState | undefined): Promise<SourceFile | undefined> {
  const language = languageOf(path);
  if (!language || !state || state.mode === "symlink") return undefined;
  if (state.content.length > mostBytes || !isUtf8(state.content)) return undefined;
  const text = state.content.toString();
  const root = await parseSource(path, text);
  if (!root) return undefined;
  const lines = text.split("\n");
  const isOnLongLine = ({ line }: Syntax): boolean => (lines[line - 1]?.length ?? 0) > longestLine;
  const nodes = descendants(root, (node) => !inert.test(node.type) && !isDocstring(node)).filter(
    (node) => !isOnLongLine(node),
  );
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  return { path, language, state, text, root, newline, nodes, nodesByLine: Map.groupBy(nodes, ({ line }) => line) };
}

/** The white space before a node, or `undefined` where the node does not begin its line. */
export function indentOf({ text }: SourceFile, node: Syntax): string | undefined {
  const before = text.slice(text.lastIndexOf("\n", node.start) + 1, node.start).replace("\ufeff", "");
  return /^[ \t]*$/.test(before) ? before : undefined;
}

/** The offset of the line break at or after this one. */
export function endOfLine({ text }: SourceFile, offset: number): number {
  const lineFeed = text.indexOf("\n", offset);
  if (lineFeed < 0) return text.length;
  return text[lineFeed - 1] === "\r" ? lineFeed - 1 : lineFeed;
}
