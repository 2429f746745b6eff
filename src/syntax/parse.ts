import { createRequire } from "node:module";
import { extname } from "node:path";
import type { Parser, TreeCursor } from "web-tree-sitter";
import { once } from "../support/collections.ts";

export type Language = "python" | "javascript";

/** A plain copy of a tree-sitter node, less comments and punctuation that carries no meaning. */
export interface Syntax {
  readonly type: string;
  /** The role that the grammar gives it in its parent, such as `condition`. */
  readonly field: string | null;
  readonly text: string;
  /** Offsets into the source text. */
  readonly start: number;
  readonly end: number;
  readonly line: number;
  readonly endLine: number;
  readonly parent: Syntax | undefined;
  readonly children: readonly Syntax[];
}

const grammars: Readonly<Record<string, string>> = {
  ".py": "python",
  ".js": "javascript",
  ".mjs": "javascript",
  ".cjs": "javascript",
  ".jsx": "javascript",
  ".ts": "typescript",
  ".mts": "typescript",
  ".cts": "typescript",
  ".tsx": "tsx",
};

/** Deeper than any code that a person writes; it keeps the recursive walks within the stack. */
const deepestNesting = 1000;
const noise = new Set(["comment", "line_continuation", ",", ";", "(", ")", "[", "]", "{", "}", "empty_statement"]);

export function languageOf(path: string): Language | undefined {
  const grammar = grammars[extname(path)];
  return grammar === undefined || grammar === "python" ? grammar : "javascript";
}

const treeSitter = once(async () => {
  const library = await import("web-tree-sitter");
  await library.Parser.init();
  return library;
});

const parsers = new Map<string, Promise<Parser>>();

async function loadParser(grammar: string): Promise<Parser> {
  const { Language, Parser } = await treeSitter();
  const wasm = createRequire(import.meta.url).resolve(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${grammar}.wasm`);
  return new Parser().setLanguage(await Language.load(wasm));
}

/** JSON reads as a JavaScript value. `undefined` where the file is in no language that we read. */
export async function parseSource(path: string, source: string): Promise<Syntax | undefined> {
  const grammar = path.endsWith(".json") ? "javascript" : grammars[extname(path)];
  if (!grammar) return undefined;
  const parser = parsers.get(grammar) ?? loadParser(grammar);
  parsers.set(grammar, parser);
  const tree = (await parser).parse(source);
  const cursor = tree?.walk();
  try {
    return cursor && copy(cursor, cursor.nodeType, null, undefined, source, 0);
  } finally {
    cursor?.delete();
    tree?.delete();
  }
}

type Draft = { -readonly [Key in keyof Syntax]: Syntax[Key] };

/** Copies the node under the cursor, and leaves the cursor there. */
function copy(
  cursor: TreeCursor,
  type: string,
  field: string | null,
  parent: Syntax | undefined,
  source: string,
  depth: number,
): Draft {
  const [start, end] = [cursor.startIndex, cursor.endIndex];
  const [line, endLine] = [cursor.startPosition.row + 1, cursor.endPosition.row + 1];
  const children: Draft[] = [];
  const syntax = { type, field, text: source.slice(start, end), start, end, line, endLine, parent, children };
  if (depth < deepestNesting && cursor.gotoFirstChild()) {
    do {
      const childType = cursor.nodeType;
      if (!noise.has(childType))
        children.push(copy(cursor, childType, cursor.currentFieldName, syntax, source, depth + 1));
    } while (cursor.gotoNextSibling());
    cursor.gotoParent();
  }
  const [only] = children;
  return type === "parenthesized_expression" && only && children.length === 1
    ? Object.assign(only, { field, parent })
    : syntax;
}
