import { createRequire } from "node:module";

export interface XmlElement {
  readonly name: string;
  readonly attributes: Readonly<Record<string, string>>;
  readonly children: readonly XmlElement[];
  /** Its own text, without its children's, trimmed. */
  readonly text: string;
}

/** The library's own types for these are not exported. */
interface DomNode {
  readonly nodeType: number;
  readonly nodeName: string;
  readonly nodeValue: string | null;
  readonly childNodes: Iterable<DomNode>;
  readonly attributes?: Iterable<{ readonly name: string; readonly value: string }>;
}

const [elementNode, textNode, cdataNode] = [1, 3, 4];
const deepest = 200;
const prolog = /^(?:\s|<\?[\s\S]*?\?>|<!--[\s\S]*?-->)*/;

/** From the root's start tag on. */
export function withoutProlog(xml: string): string {
  return xml.replace(prolog, "");
}

/** Throws where the text is not one whole element. A DOCTYPE is refused, so no entity is ever defined. */
export function parseXml(xml: string): XmlElement {
  const body = withoutProlog(xml);
  if (/^<!DOCTYPE/i.test(body)) throw new Error("it has a DOCTYPE, which is not read");
  const name = /^<([\w:.-]+)/.exec(body)?.[1];
  if (!name) throw new Error("it is not XML");
  // The library closes what a killed writer left open, and would pass half a document for all of it.
  const end = body.lastIndexOf(`</${name}`);
  const isWhole = end < 0 ? /^<[^<]*\/>\s*$/.test(body) : withoutProlog(body.slice(end).replace(/^[^>]*>/, "")) === "";
  if (!isWhole) throw new Error("it is cut short");
  // It takes a tenth of a second to load, and most commands read no XML.
  const { create }: typeof import("xmlbuilder2") = createRequire(import.meta.url)("xmlbuilder2");
  return elementOf(create(body).root().node as unknown as DomNode, 0);
}

function elementOf({ nodeName, childNodes, attributes = [] }: DomNode, depth: number): XmlElement {
  if (depth > deepest) throw new Error(`it is nested over ${deepest} deep`);
  const nodes = [...childNodes];
  return {
    name: nodeName,
    attributes: Object.fromEntries([...attributes].map(({ name, value }) => [name, value])),
    children: nodes.filter(({ nodeType }) => nodeType === elementNode).map((node) => elementOf(node, depth + 1)),
    text: nodes
      .map(({ nodeType, nodeValue }) => (nodeType === textNode || nodeType === cdataNode ? nodeValue : ""))
      .join("")
      .trim(),
  };
}

/** The elements reached by these names, one for each level down. */
export function elementsAt(element: XmlElement, ...[name, ...rest]: string[]): XmlElement[] {
  if (name === undefined) return [element];
  return element.children.filter((child) => child.name === name).flatMap((child) => elementsAt(child, ...rest));
}
