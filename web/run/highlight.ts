import bash from "highlight.js/lib/languages/bash";
import go from "highlight.js/lib/languages/go";
import ini from "highlight.js/lib/languages/ini";
import java from "highlight.js/lib/languages/java";
import javascript from "highlight.js/lib/languages/javascript";
import json from "highlight.js/lib/languages/json";
import python from "highlight.js/lib/languages/python";
import rust from "highlight.js/lib/languages/rust";
import typescript from "highlight.js/lib/languages/typescript";
import xml from "highlight.js/lib/languages/xml";
import yaml from "highlight.js/lib/languages/yaml";
import { createLowlight } from "lowlight";

export interface Token {
  readonly text: string;
  readonly kind: string | undefined;
}

// It gives a tree and not HTML, so source text never passes through a parser of markup.
const lowlight = createLowlight({ bash, go, ini, java, javascript, json, python, rust, typescript, xml, yaml });

type Node = ReturnType<typeof lowlight.highlight>["children"][number];

/** The tokens of each line. They are read together, since a string or a comment may span several. */
export function highlight(path: string, lines: readonly string[]): Token[][] {
  const extension = path.split(".").at(-1) ?? "";
  if (!lowlight.registered(extension)) return lines.map((text) => [{ text, kind: undefined }]);
  const byLine: Token[][] = [[]];
  const visit = (node: Node, kind: string | undefined): void => {
    if (node.type === "element") {
      const [own] = [node.properties.className].flat();
      for (const child of node.children) visit(child, String(own));
    } else if (node.type === "text") {
      for (const [at, text] of node.value.split("\n").entries()) {
        if (at > 0) byLine.push([]);
        byLine.at(-1)?.push({ text, kind });
      }
    }
  };
  for (const node of lowlight.highlight(extension, lines.join("\n")).children) visit(node, undefined);
  return byLine;
}
