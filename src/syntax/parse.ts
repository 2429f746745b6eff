import { extname, join } from "node:path";
import type { Parser, Tree, TreeCursor } from "web-tree-sitter";
import { once, remembered, unique } from "../support/collections.ts";
import { packageRoot } from "../support/places.ts";
import { withoutNewerSyntax } from "./newer-syntax.ts";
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
/** The type of a node that lies deeper still, or that was too broken to parse in time. It has its text, but none of its children. */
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

const parserFor = remembered(loadParser);

async function loadParser(grammar: string): Promise<Parser> {
  const { Language, Parser } = await treeSitter();
  return new Parser().setLanguage(await Language.load(join(grammarFolder, `${grammar}.wasm`)));
}

/** JSON reads as a JavaScript value. `undefined` where the file is in no language that we read. */
export async function parseSource(path: string, source: string): Promise<Syntax | undefined> {
  const grammar = path.endsWith(".json") ? "javascript" : grammars[extname(path)];
  if (!grammar) return undefined;
  const parser = await parserFor(grammar);
  const tree = parseInTime(parser, withoutNewerSyntax(grammar, source));
  if (!tree) return unreadTree(source);
  const cursor = tree.walk();
  try {
    const root = copyTree(cursor, source);
    const language = compiledLanguageOf(path);
    if (language) compiledRoots.set(regularise(root, source), language);
    return root;
  } finally {
    cursor.delete();
    tree.delete();
  }
}

/** Over ten times what code needs. Recovering from errors takes quadratic time, and nothing else could interrupt it. */
const patience = { baseMs: 2000, msPerCharacter: 0.01 };

function parseInTime(parser: Parser, source: string): Tree | null {
  const mostMs = patience.baseMs + patience.msPerCharacter * source.length;
  const [startedAt, used] = [performance.now(), process.cpuUsage()];
  // A busy machine stretches the first clock, and other threads the second.
  const isOverdue = (): boolean =>
    performance.now() - startedAt > mostMs && process.cpuUsage(used).user / 1000 > mostMs;
  // Otherwise it would take up a cancelled parse again.
  parser.reset();
  return parser.parse(source, null, { progressCallback: isOverdue });
}

function unreadTree(text: string): Syntax {
  const whole = { field: null, text, start: 0, end: text.length, line: 1, endLine: text.split("\n").length };
  const root: Draft = { ...whole, type: "program", parent: undefined, children: [] };
  root.children = [{ ...whole, type: unread, parent: root, children: [] }];
  return root;
}

const noChildren: readonly Syntax[] = [];

/** A megabyte makes some 300,000 nodes, so each asks little of the cursor, whose calls are slow, and keeps no spare room. */
function copyTree(cursor: TreeCursor, source: string): Draft {
  const lines = new Uint32Array(source.length + 1);
  for (let at = 0, line = 1; at <= source.length; at += 1) lines[at] = source[at] === "\n" ? line++ : line;

  /** Copies the node under the cursor, and leaves the cursor there. */
  const copy = (type: string, field: string | null, parent: Syntax | undefined, depth: number): Draft => {
    const [start, end] = [cursor.startIndex, cursor.endIndex];
    const [text, line, endLine] = [source.slice(start, end), lines[start] ?? 0, lines[end] ?? 0];
    const syntax = { type, field, text, start, end, line, endLine, parent, children: noChildren };
    if (depth > deepestNesting) return { ...syntax, type: unread };
    if (!cursor.gotoFirstChild()) return syntax;
    const children: Draft[] = [];
    do {
      const childType = cursor.nodeType;
      if (!noise.has(childType) || (childType === ";" && countsSemicolons.test(type)))
        children.push(copy(childType, cursor.currentFieldName, syntax, depth + 1));
    } while (cursor.gotoNextSibling());
    cursor.gotoParent();
    syntax.children = children.slice();
    const [only] = children;
    return type === "parenthesized_expression" && only && children.length === 1
      ? Object.assign(only, { field, parent })
      : syntax;
  };
  return copy(cursor.nodeType, null, undefined, 0);
}
