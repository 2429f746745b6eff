import { literalsIn, type Value } from "./literals.ts";
import { parseSource, type Syntax } from "./parse.ts";
import { fieldOf, replaceNodes } from "./walk.ts";

/** The file, an inline module, a trait or an `impl`, with the items in it that only a test build has. */
interface Container {
  readonly path: string;
  /** Where one more item could go. */
  readonly end: number;
  readonly tests: readonly Syntax[];
}

/** A doc comment, by the item that it documents. */
export interface Doc extends Pick<Syntax, "start" | "end" | "line" | "text"> {
  readonly owner: string;
  /** The blocks that rustdoc would compile, each with its fence's words. */
  readonly examples: readonly string[];
}

export interface RustFile {
  readonly containers: readonly Container[];
  readonly docs: readonly Doc[];
}

interface Item {
  readonly node: Syntax;
  readonly path: string;
  readonly isTest: boolean;
}

export const testAttribute = /#\[\s*(\w+::)*(test|bench|rstest|test_case|quickcheck|proptest)\b/;
export const testOnlyAttribute = /#!?\[\s*cfg\(\s*(all\((?:(?!not\(|any\()[^\]])*?)?(?<![\w"-])(doc)?test\s*[,)]/;
const docComment = /(?:^[ \t]*\/\/\/(?!\/).*\r?\n?)+|(?:^[ \t]*\/\/!.*\r?\n?)+|^[ \t]*\/\*[*!](?![*/])[\s\S]*?\*\//gm;
const rustFence = /^(rust|should_panic|no_run|ignore\S*|compile_fail|edition\d+|test_harness|standalone_crate|E\d+)?$/;

/** Finds the tests that live inside a source file. */
export async function readRust(text: string): Promise<RustFile> {
  const containers: Container[] = [];
  const items: Item[] = [];
  const namesakes = new Map<string, number>();
  const testMacros = new Set<string>();
  const visit = (holder: Syntax, path: string, end: number): void => {
    const tests: Syntax[] = [];
    containers.push({ path, end, tests });
    for (const node of holder.children) {
      const isTest = isTestItem(node, testMacros);
      const body = fieldOf(itemOf(node), "body");
      const own = `${path}/${labelOf(node)}`;
      const twins = namesakes.get(own) ?? 0;
      namesakes.set(own, twins + 1);
      items.push({ node, path: twins > 0 ? `${own}#${twins}` : own, isTest });
      if (isTest) tests.push(node);
      else if (body?.type === "declaration_list") visit(body, items.at(-1)?.path ?? own, body.end - 1);
    }
  };
  const tree = await parseSource("file.rs", text);
  if (tree) visit(tree, "", text.length);

  return { containers, docs: docsIn(text, items) };
}

/** One pass over both, since the items come in the order of their starts. */
function docsIn(text: string, items: readonly Item[]): Doc[] {
  let around: Item[] = [];
  let [passed, line, counted] = [0, 1, 0];
  // Each comment that is never closed would be read to the end of the text.
  const closed = text.lastIndexOf("*/") + 1;
  const searched = text.slice(0, closed) + text.slice(closed).replace(/^([ \t]*)\/\*/gm, "$1/ ");
  return [...searched.matchAll(docComment)].flatMap(({ 0: comment, index: start }): Doc[] => {
    const end = start + comment.length;
    for (let item = items[passed]; item && item.node.start <= start; item = items[++passed]) around.push(item);
    around = around.filter(({ node }) => end <= node.end);
    line += text.slice(counted, start).split("\n").length - 1;
    counted = start;
    const [inner, following] = [around.at(-1), items[passed]];
    const isAmongAttributes = inner && end <= itemOf(inner.node).start;
    const isBeside = following && following.node.end <= (inner?.node.end ?? Infinity);
    const next = isAmongAttributes ? inner : isBeside ? following : undefined;
    const owner = /^\s*\/[/*]!/.test(comment) ? `${inner?.path ?? ""}/!` : (next ?? inner)?.path;
    if (owner === undefined || next?.isTest || around.some(({ isTest }) => isTest)) return [];
    return [{ owner, start, end, line, text: comment, examples: examplesInDoc(comment) }];
  });
}

/** An item without its attributes. */
export function itemOf(node: Syntax): Syntax {
  const item = node.type === "decorated_definition" ? (node.children.at(-1) ?? node) : node;
  return item.type === "expression_statement" ? (item.children[0] ?? item) : item;
}

/** Tells an item from its siblings, and survives a change to its body. */
export function labelOf(node: Syntax): string {
  const item = itemOf(node);
  const name = fieldOf(item, "name")?.text ?? item.text.split("{")[0]?.replace(/\s+/g, " ").trim();
  return `${item.type} ${name}`;
}

/** A macro that makes nothing but tests is one of them, and so is each use of it. */
function isTestItem(node: Syntax, testMacros: Set<string>): boolean {
  const item = itemOf(node);
  const attributes = node.text.slice(0, item.start - node.start);
  const makesTests =
    item.type.startsWith("macro_") && testAttribute.test(item.text) && !/\b(pub|impl)\b/.test(item.text);
  if (makesTests && item.type === "macro_definition") testMacros.add(fieldOf(item, "name")?.text ?? "");
  return (
    makesTests ||
    testMacros.has(fieldOf(item, "macro")?.text ?? "") ||
    [testAttribute, testOnlyAttribute].some((pattern) => pattern.test(attributes))
  );
}

function examplesInDoc(comment: string): string[] {
  const prose = comment
    .replaceAll("\r\n", "\n")
    .replace(/^[ \t]*(\/\/[/!]|\/\*[*!]|\*(?= |$))? ?|(?<![ \t])[ \t]+\*\/$|\*\/$/gm, "");
  const fence = /^[ \t]*(`{3,}(?!`)|~{3,}(?!~))(.*)\n([\s\S]*?)(?:^[ \t]*\1|$(?![\s\S]))/gm;
  const fenced = [...prose.matchAll(fence)]
    .filter(([, , words = ""]) => words.split(/[\s,]+/).every((word) => rustFence.test(word)))
    .map(([, , words = "", code]) => `${words.replace(/\brust\b|[\s,]+/g, "")}\n${code}`);
  const indented = prose.replace(fence, "").match(/(?<=\n\n)( {4}.*\n?)+/g) ?? [];
  return [...fenced, ...indented.map((code) => `\n${code}`)].map((example) =>
    example.replace(/[ \t]+/g, " ").trimEnd(),
  );
}

export async function valuesOfRustTests(text: string): Promise<Value[]> {
  const { containers, docs } = await readRust(text);
  const examples = await parseSource("examples.rs", docs.flatMap((doc) => doc.examples).join(";\n"));
  const trees = [...containers.flatMap(({ tests }) => tests), ...(examples ? [examples] : [])];
  return trees.flatMap(literalsIn).map(({ value }) => value);
}

export async function withoutRustTests(text: string): Promise<string> {
  if (!/test|```/.test(text)) return text;
  const { containers, docs } = await readRust(text);
  const prose = docs.map((doc) => ({ node: doc, text: doc.text.replace(/```[\s\S]*?```/g, "") }));
  return replaceNodes(text, [
    ...containers.flatMap(({ tests }) => tests.map((node) => ({ node, text: "" }))),
    ...prose,
  ]);
}
