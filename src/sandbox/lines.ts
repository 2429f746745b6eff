import type { Readable } from "node:stream";

/** Only `\n` ends a line. `readline` also breaks at `\r`, and in newer Nodes at U+2028, which JSON leaves unescaped. */
export function onLines(stream: Readable, take: (line: string) => void): void {
  let pending = "";
  stream.setEncoding("utf8").on("data", (text: string) => {
    const lines = text.split("\n");
    lines[0] = pending + lines[0];
    pending = lines.pop() ?? "";
    for (const line of lines) take(line);
  });
}
