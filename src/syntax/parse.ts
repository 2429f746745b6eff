import { extname, join } from "node:path";
import type { Parser, TreeCursor } from "web-tree-sitter";
import { once, unique } from "../support/collections.ts";
import { packageRoot } from "../support/places.ts";
import type { Draft, Syntax } from "./node.ts";
import { regularise } from "./regularise.ts";

/** The languages whose running code a shim can watch, and whose source the search can edit. */
export type Language = "python" | "javascript";
export type CompiledLanguage = "go" | "rust" | "java";

export type { Syntax };

const compiled: Readonly<Record<string, CompiledLanguage>> = { ".go": "go", ".rs": "rust", ".java": "java" };
const grammars: Readonly<Record<string, string>> = {
  ...compiled,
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

export const grammarNames: readonly string[] = unique(Object.values(grammars));
/** The build puts them here. */
export const grammarFolder: string = join(packageRoot, "dist", "grammars");

/** Deeper than any code that a person writes; it keeps the recursive walks within the stack. */
const deepestNesting = 1000;
/** The type of a node that lies deeper still. It has its text, but none of its children. */
export const unread = "UNREAD";
const noise = new Set([
  ...["comment", "line_comment", "block_comment", "line_continuation", "empty_statement"],
  ...",;()[]{}\n",
]);
/** In Rust, `[0; 3]` is not `[0, 3]`. */
const countsSemicolons = /^(token_tree|array_expression)$/;

export function languageOf(path: string): Language | undefined {
  const grammar = compiledLanguageOf(path) ? undefined : grammars[extname(path)];
  return grammar === undefined || grammar === "python" ? grammar : "javascript";
}

export function compiledLanguageOf(path: string): CompiledLanguage | undefined {
  return compiled[extname(path)];
}

/** Whether the file is in any language that we can parse. */
export function isCode(path: string): boolean {
  return extname(path) in grammars;
}

const compiledRoots = new WeakMap<Syntax, CompiledLanguage>();

/** Grammars share the names of some nodes, and mean other things by them. */
export function compiledLanguageAt(node: Syntax): CompiledLanguage | undefined {
  return node.parent ? compiledLanguageAt(node.parent) : compiledRoots.get(node);
}

const treeSitter = once(async () => {
  const library = await import("web-tree-sitter");
  await library.Parser.init();
  return library;
});

const parsers = new Map<string, Promise<Parser>>();

async function loadParser(grammar: string): Promise<Parser> {
  const { Language, Parser } = await treeSitter();
  return new Parser().setLanguage(await Language.load(join(grammarFolder, `${grammar}.wasm`)));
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
    const root = cursor && copy(cursor, cursor.nodeType, null, undefined, source, 0);
    const language = compiledLanguageOf(path);
    if (root && language) compiledRoots.set(regularise(root, source), language);
    return root;
  } finally {
    cursor?.delete();
    tree?.delete();
  }
}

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
  if (depth > deepestNesting) return { ...syntax, type: unread };
  if (cursor.gotoFirstChild()) {
    do {
      const childType = cursor.nodeType;
      if (!noise.has(childType) || (childType === ";" && countsSemicolons.test(type)))
        children.push(copy(cursor, childType, cursor.currentFieldName, syntax, source, depth + 1));
    } while (cursor.gotoNextSibling());
    cursor.gotoParent();
  }
  const [only] = children;
  return type === "parenthesized_expression" && only && children.length === 1
    ? Object.assign(only, { field, parent })
    : syntax;
}
