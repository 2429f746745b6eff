import { readdirSync, readFileSync } from "node:fs";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { gfm } from "micromark-extension-gfm";
import { remembered } from "../../src/support/collections.ts";

export const pages = [
  ...["README.md", "CONTRIBUTING.md", "CHANGELOG.md"],
  ...["docs", "skills"].flatMap((folder) =>
    readdirSync(folder, { recursive: true }).map((name) => `${folder}/${name}`),
  ),
].filter((path) => path.endsWith(".md"));

const flattened = (node) => [node, ...(node.children ?? []).flatMap(flattened)];

const nodesIn = remembered((page: string) =>
  flattened(fromMarkdown(readFileSync(page, "utf8"), { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] })),
);

/** The page's Markdown nodes of these types. */
export function nodesOf(page, ...types) {
  return nodesIn(page).filter(({ type }) => types.includes(type));
}

export function textOf(node) {
  return flattened(node)
    .map(({ value = "" }) => value)
    .join("");
}

/** Every page's fenced blocks in this language. */
export function blocksIn(language) {
  return pages.flatMap((page) =>
    nodesOf(page, "code")
      .filter(({ lang }) => lang === language)
      .map(({ value: code, position }) => ({ page, code, place: `${page}:${position.start.line}` })),
  );
}

/** The one block of the page that holds these words. */
export function blockWith(page, words) {
  const found = nodesOf(page, "code").filter(({ value }) => value.includes(words));
  if (found.length !== 1) throw new Error(`${page} has ${found.length} blocks with ${words}.`);
  return found[0].value;
}
