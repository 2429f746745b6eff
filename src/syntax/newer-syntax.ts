type Rewrite = readonly [pattern: RegExp, replace: (whole: string, kept: string) => string];

const rewrites: Readonly<Record<string, Rewrite>> = {
  // Python 3.15's lazy imports.
  python: [/(?<=^[ \t]*)lazy[ \t]+(import|from)\b/gm, (whole, keyword) => keyword.padEnd(whole.length)],
  // Go 1.27's generic methods, which would throw the parser off for the rest of the file.
  go: [/^(func \([^()\n]*\) \w+)\[.{1,500}?\](?=\()/gm, (whole, head) => head.padEnd(whole.length)],
};

/** The source as the grammar can read it. All else keeps its place, so that each node's text can be taken from the original. */
export function withoutNewerSyntax(grammar: string, source: string): string {
  const rewrite = rewrites[grammar];
  return rewrite ? source.replace(...rewrite) : source;
}
