import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { gfm } from "micromark-extension-gfm";

/** Every node that a parser of GitHub's Markdown finds, in order. */
export function nodesOf(markdown) {
  const within = (node) => [node, ...(node.children ?? []).flatMap(within)];
  return within(fromMarkdown(markdown, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] })).slice(1);
}

export const textOf = (node) => node.value ?? node.children.map(textOf).join("");

const plain = ["heading", "paragraph", "list", "listItem", "table", "tableRow", "tableCell", "code", "inlineCode"];
/** What GitHub goes on to find in the text outside code: mentions, references, emoji and mathematics. */
const active = /@\w|#\d|GH-\d|:[\w+-]+:|\$/i;

/** Links, images, HTML, emphasis, and all else that is more than text. */
export function liveIn(markdown) {
  return nodesOf(markdown).filter(({ type, value }) => (type === "text" ? active.test(value) : !plain.includes(type)));
}
