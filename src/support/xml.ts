import { createRequire } from "node:module";
import type { ParserOptions } from "xmlbuilder2/lib/interfaces.js";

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
const mostAttributes = 200;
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
  const sizes = new WeakMap<object, { depth: number; attributes: number }>();
  // The library takes quadratic time over both, so they are counted as it reads.
  const parser: ParserOptions = {
    element(parent, namespace, tag) {
      const depth = (sizes.get(parent.node)?.depth ?? 0) + 1;
      if (depth > deepest) throw new Error(`it is nested over ${deepest} deep`);
      const element = namespace ? parent.ele(namespace, tag) : parent.ele(tag);
      sizes.set(element.node, { depth, attributes: 0 });
      return element;
    },
    attribute(element, namespace, key, value) {
      const size = sizes.get(element.node);
      if (size && ++size.attributes > mostAttributes) throw new Error(`a tag has over ${mostAttributes} attributes`);
      return namespace ? element.att(namespace, key, value) : element.att(key, value);
    },
  };
  return elementOf(create({ parser }, body).root().node as unknown as DomNode);
}

function elementOf({ nodeName, childNodes, attributes = [] }: DomNode): XmlElement {
  const nodes = [...childNodes];
  return {
    name: nodeName,
    attributes: Object.fromEntries([...attributes].map(({ name, value }) => [name, value])),
    children: nodes.filter(({ nodeType }) => nodeType === elementNode).map(elementOf),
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
