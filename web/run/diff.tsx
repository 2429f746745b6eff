import type { VNode } from "preact";
import type { Diff, DiffFile, DiffLine } from "../../src/evidence/page/schema.ts";
import { changedSpans } from "./changed-words.ts";
import { Tokens } from "./code.tsx";
import { Findings } from "./findings.tsx";
import { highlight, type Token } from "./highlight.ts";

const signs = { added: "+", removed: "−", context: "" } as const;

export function DiffView({ diff: { files, omission } }: { diff: Diff }): VNode {
  return (
    <>
      {files.map((file) => (
        <FileView file={file} />
      ))}
      {omission && <p class="muted">{omission}</p>}
    </>
  );
}

export function DiffSize({ files }: { files: readonly DiffFile[] }): VNode {
  const total = (side: "added" | "removed"): number => files.reduce((sum, file) => sum + file[side], 0);
  return (
    <span class="diff-size">
      <span class="plus">+{total("added")}</span> <span class="minus">−{total("removed")}</span>
    </span>
  );
}

function FileView({ file }: { file: DiffFile }): VNode {
  return (
    <figure class="diff">
      <figcaption>
        <code>{file.path}</code>
        {file.remark && <span class="tag">{file.remark}</span>}
        <DiffSize files={[file]} />
      </figcaption>
      <Findings findings={file.findings} />
      <table>
        {file.hunks.map((hunk) => (
          <Hunk path={file.path} hunk={hunk} />
        ))}
      </table>
    </figure>
  );
}

function Hunk({ path, hunk }: { path: string; hunk: readonly DiffLine[] }): VNode {
  const tokens = new Map<DiffLine, Token[]>();
  // Each side is read as a text of its own: mixed, they would be no program.
  for (const other of ["added", "removed"]) {
    const side = hunk.filter(({ kind }) => kind !== other);
    const highlighted = highlight(
      path,
      side.map(({ text }) => text),
    );
    for (const [at, line] of side.entries()) tokens.set(line, highlighted[at] ?? []);
  }
  const spans = changedSpans(hunk);
  return (
    <tbody>
      {hunk.map((line) => (
        <>
          <tr class={line.kind}>
            <td class="number before">{line.before}</td>
            <td class="number">{line.after}</td>
            <td class="sign">{signs[line.kind]}</td>
            <td class="source">
              <Tokens tokens={tokens.get(line) ?? []} marked={spans.get(line)} />
            </td>
          </tr>
          {line.findings && (
            <tr class="on-line">
              <td colSpan={4}>
                <Findings findings={line.findings} />
              </td>
            </tr>
          )}
        </>
      ))}
    </tbody>
  );
}
