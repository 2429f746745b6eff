/** A piece of Python. For a string, the text and the span are those of its content. */
export interface Token {
  readonly kind: "name" | "number" | "string" | "mark";
  readonly text: string;
  readonly start: number;
}

const piece =
  /(?<skip>\s+|#.*)|(?<prefix>[rbuft]{0,2})(?<quote>"""|'''|"|')|(?<number>0[xob][\da-f_]+|(?:\d[\d_]*\.?\d*|\.\d+)(?:e[+-]?\d+)?)|(?<name>[\p{L}_][\p{L}\p{N}_]*)|[=!<>]=|./iuy;

/** Reads any text, since the original of a snippet may be too broken to have a syntax tree. */
export function tokensOf(source: string, offset = 0): Token[] {
  const tokens: Token[] = [];
  for (let at = 0; at < source.length;) {
    piece.lastIndex = at;
    const { 0: text = "", groups = {} } = piece.exec(source) ?? {};
    const start = at;
    at += text.length;
    if (groups.quote) {
      const [content, length] = contentAt(source, at, groups.quote);
      tokens.push(...partsOf(content, offset + at, /[ft]/i.test(groups.prefix ?? "")));
      at += length;
    } else if (!groups.skip)
      tokens.push({ kind: groups.number ? "number" : groups.name ? "name" : "mark", text, start: offset + start });
  }
  return tokens;
}

/** A string's content, and how much of the source it takes with its closing quote. */
function contentAt(source: string, start: number, quote: string): [string, number] {
  let end = start;
  while (end < source.length && (quote.length === 3 || source[end] !== "\n")) {
    if (source.startsWith(quote, end)) return [source.slice(start, end), end - start + quote.length];
    end += source[end] === "\\" ? 2 : 1;
  }
  // It was never closed, and most likely should have been before the line's last brackets.
  while (end > start && /[\s)"']/.test(source[end - 1] ?? " ")) end -= 1;
  return [source.slice(start, end), end - start];
}

function partsOf(content: string, start: number, isFormatted: boolean): Token[] {
  const parts: Token[] = [];
  let done = 0;
  const textUpTo = (end: number): Token => ({ kind: "string", text: content.slice(done, end), start: start + done });
  for (const { 0: field, 1: code, index } of isFormatted ? content.matchAll(/\{\{|\{([^{}]*)\}/g) : []) {
    if (code === undefined) continue;
    if (index > done) parts.push(textUpTo(index));
    done = index + field.length;
    const inner = tokensOf(code.replace(/[:!][^:!=\])]{0,20}$/, ""), start + index + 1);
    parts.push({ kind: "mark", text: "{", start: start + index }, ...inner);
    parts.push({ kind: "mark", text: "}", start: start + done - 1 });
  }
  return done < content.length || parts.length === 0 ? [...parts, textUpTo(content.length)] : parts;
}

export function isLiteral({ kind, text }: Token): boolean {
  return kind === "number" || kind === "string" || (kind === "name" && /^(True|False)$/.test(text));
}

/** The numbers and the words in a text. */
export function atomsIn(text: string): string[] {
  return text.replace(/\\[nrt]/g, " ").match(/\d+(?:\.\d+)?|\p{L}+/gu) ?? [];
}

export function isNumeric(atom: string): boolean {
  return /^\d/.test(atom);
}

/** What guards, counters and base cases are made of. It gives nothing away. */
export function isNeutral(text: string): boolean {
  return /^([01](\.0*)?|True|False|None|\s*)$/.test(text);
}
