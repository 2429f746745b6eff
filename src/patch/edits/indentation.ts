// Not `trim`: in a byte string it would take A0, the second half of "à", for a space.
export function indentOf(line: string): string {
  return /^[ \t]*/.exec(line)?.[0] ?? "";
}

export function withoutTail(line: string): string {
  return line.replace(/(?<![ \t\r\n])[ \t\r\n]+$/, "");
}

export function bare(line: string): string {
  return withoutTail(line.slice(indentOf(line).length));
}

type Reindent = (indent: string) => string | undefined;

const units = ["\t", "  ", "    ", "        "];
const rescalings: readonly Reindent[] = units.flatMap((from) =>
  units.map((to) => (indent: string) => indent.replaceAll(from, to)),
);

/** `lines`, indented by the rule that turns all of `typed` into `actual`. `undefined` where no one rule does. */
export function reindent(
  lines: readonly string[],
  typed: readonly string[],
  actual: readonly string[],
): string[] | undefined {
  const pairs = typed.flatMap((line, at) => (bare(line) ? [[indentOf(line), indentOf(actual[at] ?? "")]] : []));
  const [from = "", to = ""] = pairs[0] ?? [];
  const rule = [shift(from, to), ...rescalings].find((turn) => pairs.every(([was = "", is]) => turn(was) === is));
  const moved = lines.map((line) => {
    const indent = rule?.(indentOf(line));
    if (!bare(line)) return line;
    return indent === undefined ? undefined : indent + line.slice(indentOf(line).length);
  });
  return rule && moved.every((line) => line !== undefined) ? moved : undefined;
}

function shift(from: string, to: string): Reindent {
  if (to.endsWith(from)) return (indent) => to.slice(0, to.length - from.length) + indent;
  const surplus = from.slice(0, Math.max(0, from.length - to.length));
  return (indent) => (indent.startsWith(surplus) ? indent.slice(surplus.length) : undefined);
}
