import type { VNode } from "preact";
import type { Span } from "./changed-words.ts";
import { highlight, type Token } from "./highlight.ts";

/** One line of source, with the part in `marked` picked out. */
export function Tokens({ tokens, marked }: { tokens: readonly Token[]; marked?: Span }): VNode {
  if (!marked || marked[0] === marked[1]) return <>{between(tokens, 0, Infinity)}</>;
  return (
    <>
      {between(tokens, 0, marked[0])}
      <mark>{between(tokens, ...marked)}</mark>
      {between(tokens, marked[1], Infinity)}
    </>
  );
}

function between(tokens: readonly Token[], start: number, end: number): (VNode | string)[] {
  let offset = 0;
  return tokens.map(({ text, kind }) => {
    const part = text.slice(Math.max(0, start - offset), Math.max(0, end - offset));
    offset += text.length;
    return kind && part ? <span class={kind}>{part}</span> : part;
  });
}

export function Source({ name, text }: { name: string; text: string }): VNode {
  return (
    <pre class="output">
      {highlight(name, text.trimEnd().split("\n")).map((tokens) => [<Tokens tokens={tokens} />, "\n"])}
    </pre>
  );
}
